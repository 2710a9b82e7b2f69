"""Columns by their names, as people spell them, or by their numbers."""

import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from typing import Any

_LONGEST = 200  # characters; a longer cell is no name


def key(name: str) -> str:
    """A column's name with case, width, spacing and marks such as `*` or `:` set aside."""
    folded = unicodedata.normalize("NFKC", name[:_LONGEST]).casefold()
    return re.sub(r"[\s_*#:\u200b\ufeff-]", "", folded) or folded.strip()


def find_all(names: Sequence[str], wanted: Iterable[str]) -> list[int]:
    """The places of the columns that have a `wanted` name, in the order of those."""
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(map(key, wanted)))}
    found = [(ranks[name], at) for at, name in enumerate(map(key, names)) if name in ranks]
    return [at for _, at in sorted(found)]


def find(names: Sequence[str], wanted: Iterable[str], but: int | None = None) -> int | None:
    return next((at for at in find_all(names, wanted) if at != but), None)


def given(names: Sequence[str], column: str) -> list[int]:
    """The places that a user's choice may mean: a name, or else a number from 1."""
    found = [at for at, name in enumerate(names) if name == column] or find_all(names, [column])
    if len(found) != 1 and column.isdecimal() and 1 <= float(column) <= len(names):
        return [int(column) - 1]
    return found


def others(
    names: Sequence[str], cells: Sequence[Any], used: Container[int | None]
) -> dict[str, Any]:
    """A row's cells by name, but for those `used`. A blank or repeated name gets its number."""
    found: dict[str, Any] = {}
    for at, (name, cell) in enumerate(zip(names, cells, strict=True)):
        if at not in used:
            found[name if name and name not in found else f"{name}#{at + 1}"] = cell
    return found
