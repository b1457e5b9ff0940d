import threading
import time

import pytest

from gaintree.show import progress


def test_quick_work_shows_nothing(capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 3600)
    threads = set(threading.enumerate())
    with progress.progress_bar("Learning", enabled=True) as report:
        report(0.5)
    assert capsys.readouterr() == ("", "")
    assert set(threading.enumerate()) <= threads


@pytest.mark.parametrize("enabled", [False, True])
def test_long_work_shows_a_bar_on_standard_error(capsys, monkeypatch, enabled):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    threads = set(threading.enumerate())
    with progress.progress_bar("[red]Learning", enabled=enabled) as report:
        report(0.25)
        while any(isinstance(each, threading.Timer) for each in {*threading.enumerate()} - threads):
            time.sleep(0.01)
        report(0.75)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert ("[red]Learning" in printed.err) == ("75%" in printed.err) == enabled
