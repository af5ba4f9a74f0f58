"""What each edit costs."""

import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Self, TypeAlias, TypeVar

from . import _files, _native

T = TypeVar("T", bound=Hashable)
_Items: TypeAlias = list[tuple[Any, float]]
Entries: TypeAlias = tuple[Sequence[float], _Items, _Items, _Items]


class Costs:
    """Three default costs, and exceptions for single symbols and for pairs.

    Costs are finite and not negative. An entry holds one way: `("0", "O")` prices replacing "0"
    with "O" only. A table cannot be changed once it is made.

    >>> costs = sw.Costs(deletions={",": 0.5}, substitutions={("0", "O"): 0.25})
    >>> sw.distance("B0X,", "BOX", costs=costs)
    0.75
    """

    __slots__ = ("_defaults", "_deletions", "_insertions", "_substitutions", "_table")

    def __init__(
        self,
        insert: float = 1,
        delete: float = 1,
        substitute: float = 1,
        *,
        insertions: Mapping[Any, float] | None = None,
        deletions: Mapping[Any, float] | None = None,
        substitutions: Mapping[tuple[Any, Any], float] | None = None,
    ) -> None:
        self._defaults = (insert, delete, substitute)
        self._insertions = _copy("insertions", insertions)
        self._deletions = _copy("deletions", deletions)
        self._substitutions = _copy("substitutions", substitutions)
        for pair in self._substitutions:
            if not (isinstance(pair, tuple) and len(pair) == 2):
                raise TypeError(f"a key of substitutions must be a (from, to) tuple, not {pair!r}")
        listed = len(self._insertions) + len(self._deletions) + len(self._substitutions)
        _native.make_room(512 * listed, "the cost table")
        self._table = _native.CostTable(self._entries())

    @classmethod
    def from_functions(
        cls,
        symbols: Iterable[T],
        *,
        insert: float | Callable[[T], float] = 1,
        delete: float | Callable[[T], float] = 1,
        substitute: float | Callable[[T, T], float] = 1,
    ) -> Self:
        """Tabulates functions over `symbols`. Where one is given, other symbols cost 1.

        >>> turns = sw.Costs.from_functions(
        ...     range(8), insert=2, delete=2, substitute=lambda a, b: min((a - b) % 8, (b - a) % 8)
        ... )
        >>> sw.distance([0, 2], [7, 4], costs=turns)
        3.0
        """
        known = list(dict.fromkeys(symbols))
        pairs = ((a, b) for a in known for b in known if a is not b)
        return cls(
            *(1 if callable(cost) else cost for cost in (insert, delete, substitute)),
            insertions={a: insert(a) for a in known} if callable(insert) else None,
            deletions={a: delete(a) for a in known} if callable(delete) else None,
            substitutions={ab: substitute(*ab) for ab in pairs} if callable(substitute) else None,
        )

    @classmethod
    def load(cls, path: _files.FilePath) -> Self:
        """Reads a JSON table, as `save` writes it and the command's `--costs` takes it."""
        return cls._from_entries(_native.read_costs(_files.read(path)))

    def save(self, path: _files.FilePath) -> None:
        """Writes the table as JSON. Every symbol must be a `str`."""
        _files.write(path, self._table.to_json())

    @property
    def insert(self) -> float:
        """The cost of an insertion that is not listed."""
        return self._defaults[0]

    @property
    def delete(self) -> float:
        """The cost of a deletion that is not listed."""
        return self._defaults[1]

    @property
    def substitute(self) -> float:
        """The cost of a substitution that is not listed."""
        return self._defaults[2]

    @property
    def insertions(self) -> Mapping[Any, float]:
        """The listed insertions."""
        return MappingProxyType(self._insertions)

    @property
    def deletions(self) -> Mapping[Any, float]:
        """The listed deletions."""
        return MappingProxyType(self._deletions)

    @property
    def substitutions(self) -> Mapping[tuple[Any, Any], float]:
        """The listed substitutions."""
        return MappingProxyType(self._substitutions)

    def check_triangle(self) -> None:
        """Raises ValueError, naming the symbols, if an edit is dearer than two of equal effect."""
        self._table.check_triangle()

    def check_symmetry(self) -> None:
        """Raises ValueError, naming the symbols, if an edit and its reverse differ in cost."""
        self._table.check_symmetry()

    def closure(self) -> Self:
        """The table in which each edit costs as little as any chain of edits with its effect.

        >>> sw.Costs(deletions={"k": 9}).closure().deletions["k"]
        2.0
        """
        return self._from_entries(self._table.closure())

    def _entries(self) -> Entries:
        return (
            self._defaults,
            list(self._insertions.items()),
            list(self._deletions.items()),
            list(self._substitutions.items()),
        )

    @classmethod
    def _from_entries(cls, entries: Entries) -> Self:
        defaults, insertions, deletions, substitutions = entries
        return cls(
            *defaults,
            insertions=dict(insertions),
            deletions=dict(deletions),
            substitutions=dict(substitutions),
        )

    def _tables(self) -> dict[str, dict[Any, float]]:
        return {
            "insertions": self._insertions,
            "deletions": self._deletions,
            "substitutions": self._substitutions,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_entries, (self._entries(),)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Costs):
            return NotImplemented
        return (self._defaults, self._tables()) == (other._defaults, other._tables())

    def __hash__(self) -> int:
        return hash(self._defaults)

    def __repr__(self) -> str:
        parts = [f"insert={self.insert}, delete={self.delete}, substitute={self.substitute}"]
        parts += [f"{name}={reprlib.repr(each)}" for name, each in self._tables().items() if each]
        return f"Costs({', '.join(parts)})"


def _copy(name: str, table: Mapping[Any, float] | None) -> dict[Any, float]:
    if table is not None and not hasattr(table, "items"):
        raise TypeError(f"{name} must be a mapping, not {type(table).__name__}")
    return {} if table is None else dict(table.items())
