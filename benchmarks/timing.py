"""How the benchmarks time things."""

import time


def best_time(function, *, seconds=1.5, most=200):
    """The least time of several calls: three or more, unless they take many seconds."""
    times = []
    while len(times) < most and sum(times) < (seconds if len(times) >= 3 else 4 * seconds):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)
