"""A table's row, and how to tell its header from a title or from data."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from seqmatch.files.columns import key

_NUMBER = re.compile(r"\s*[-+]?\d[\d.,:/ -]*")
_MAX_TITLES = 3


@dataclass(frozen=True, slots=True)
class Row:
    """One row's cells as text, the line that it starts on, and what is wrong with it, if any."""

    line: int
    cells: list[str]
    error: str | None = None

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def blank(self) -> bool:
        return not self.error and not any(map(str.strip, self.cells))


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells; the earliest breaks a tie."""
    widths = Counter(len(row.cells) for row in rows if not row.blank)
    return widths.most_common(1)[0][0] if widths else 0


def named_header(head: Sequence[Row], expect: Collection[str], *, sure: bool) -> int | None:
    """Where a row holds an expected name and has nothing but titles above it.

    Unless a header is `sure` to exist, one matching cell below full rows is taken for data.
    """
    keys = {key(name) for name in expect} - {""}
    hits = [len(keys & {key(cell) for cell in row.cells}) for row in head]
    found = None
    for at, row in enumerate(head):
        if not hits[at] or (found is not None and hits[at] <= hits[found]):
            continue
        above = [other.filled for other in head[:at] if not other.blank]
        if all(filled < row.filled for filled in above) or (
            found is None
            and (sure or hits[at] > 1 or row.filled == 1 == max(above))
            and len(above) <= _MAX_TITLES
        ):
            found = at
    return found


def unnamed_header(head: Sequence[Row], *, sure: bool) -> int | None:
    """The first row below the titles, if a header is `sure` or it has words above numbers."""
    rows = [(at, row) for at, row in enumerate(head) if not row.blank]
    if not rows:
        return None
    usual = Counter(row.filled for _, row in rows).most_common(1)[0][0]
    at, first = next((at, row) for at, row in rows if row.filled * 2 > usual)
    if sure:
        return at
    below = [row.cells for other, row in rows if other > at]
    if any(_NUMBER.fullmatch(cell) or len(cell) > 60 for cell in first.cells):
        return None
    for column, name in enumerate(first.cells):
        values = [cells[column] for cells in below if column < len(cells) and cells[column]]
        if name.strip() and values and all(map(_NUMBER.fullmatch, values)):
            return at
    return None
