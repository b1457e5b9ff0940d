"""Tasks give the same answers and errors on any number of threads."""

import threading

import pytest

from gaintree.threads import Threads


@pytest.mark.parametrize("count", [1, 2, 5])
def test_results_are_in_order_and_a_task_does_its_own_tasks(count):
    def work(task):
        inner = threads.map(lambda _: threading.get_ident(), range(3))
        return task, threads.count, set(inner) == {threading.get_ident()}

    with Threads(count) as threads:
        assert threads.map(work, range(50)) == [(task, 1, True) for task in range(50)]
        assert threads.count == count


def test_the_first_tasks_error_is_raised_though_it_comes_last():
    failed, begun = threading.Event(), []

    def work(task):
        begun.append(task)
        if task == 0:
            failed.wait(10)
        failed.set()
        raise KeyError(task)

    with Threads(2) as threads, pytest.raises(KeyError, match="0"):
        threads.map(work, range(50))
    assert sorted(begun) == [0, 1]
