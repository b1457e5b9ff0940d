"""Names for what an export adds, which must not hide a column or each other."""

from collections.abc import Callable, Iterable
from itertools import count


class Names:
    """Hands out names that a target, which compares them by `key`, can tell apart."""

    def __init__(self, taken: Iterable[str], key: Callable[[str], str] = str) -> None:
        self._key = key
        self._taken = set(map(key, taken))

    def fresh(self, wanted: str) -> str:
        """`wanted` if it is free, or else `wanted_2`, `wanted_3` and so on."""
        numbered = (f"{wanted}_{number}" for number in count(2))
        name = wanted
        while self._key(name) in self._taken:
            name = next(numbered)
        self._taken.add(self._key(name))
        return name
