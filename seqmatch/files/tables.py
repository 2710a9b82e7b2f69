"""CSV, TSV and workbooks as one kind of table."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from seqmatch.errors import SeqmatchError
from seqmatch.files import delimited
from seqmatch.files.columns import find
from seqmatch.files.rows import Row, named_header, unnamed_header, usual_width
from seqmatch.files.text import WORKBOOKS, Line, Source, is_stream, label, scan_lines, suffix

__all__ = ["SUFFIXES", "Row", "Table", "read_table", "table_of"]

SUFFIXES = (".csv", ".tsv", ".tab", *WORKBOOKS)

_HEAD = 100  # rows that decide the separator and the header


@dataclass(frozen=True)
class Table:
    """Columns, named "1", "2"... where there is no header, and rows to be read once.

    Every row has a cell for each column. Blank rows are skipped, except within a table of one
    column, where they are its empty cells.
    """

    columns: list[str]
    has_header: bool
    _rows: Iterator[Row] = field(repr=False)
    _separator: str = ","

    def find(self, *names: str) -> int | None:
        """The position of the first of `names` that heads a column, in any letter case."""
        return find(self.columns, names)

    def __iter__(self) -> Iterator[Row]:
        width = len(self.columns)
        gap: list[int] = []
        for row in self._rows:
            if row.blank:
                gap += [row.line] if width == 1 else []
                continue
            yield from (Row(line, [""]) for line in gap)
            gap.clear()
            yield row if len(row.cells) == width else self._fitted(row, width)

    def _fitted(self, row: Row, width: int) -> Row:
        if not any(map(str.strip, row.cells[width:])):
            return replace(row, cells=(row.cells + [""] * width)[:width])
        # The surplus stays in the last cell, so that nothing is lost.
        cells = [*row.cells[: width - 1], self._separator.join(row.cells[width - 1 :])]
        if width == 1:
            return replace(row, cells=cells)
        fault = (
            f"the row has {len(row.cells)} cells and the table has {width} columns; "
            f"put quotes around a cell that holds {self._separator!r}"
        )
        return Row(row.line, cells, row.error or fault)


def read_table(
    path: Source,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    expect: Collection[str] = (),
) -> Table:
    """Open a table. `expect` lists likely header names, to tell a header from a title or data.

    With `header` unset, a row is the header if it has one of those names, or words above a
    column of numbers.
    """
    if suffix(path) not in WORKBOOKS:
        return table_of(scan_lines(path, encoding=encoding), path, header=header, expect=expect)
    from seqmatch.files.workbook import read_sheet

    rows = read_sheet(path, sheet, expect)
    head = list(islice((row for row in rows if not row.blank), 1))
    head += islice(rows, _HEAD)
    at, columns = _header(head, header, expect)
    return Table(columns, at is not None, chain(head[0 if at is None else at + 1 :], rows))


def table_of(
    lines: Iterator[Line], path: Source, *, header: bool | None, expect: Collection[str]
) -> Table:
    """The table in lines of delimited text."""
    usual = "," if suffix(path) == ".csv" or is_stream(path) else "\t"
    # A pipe may be slow, so it is read no further than its header.
    head = _up_to_header(lines, usual, expect) if is_stream(path) else list(islice(lines, _HEAD))
    dialect = delimited.sniff(head, usual, expect)
    if head and delimited.declared(head[0][1]):
        del head[0]
    rows = list(delimited.split(head, dialect))
    at, columns = _header(rows, header, expect)
    if at is not None and "\ufffd" in "".join(columns) and (fault := rows[at].error):
        raise SeqmatchError(fault, path=label(path), line=rows[at].line)
    body = delimited.split(chain(head, lines), replace(dialect, width=len(columns)))
    start = 0 if at is None else rows[at].line
    return Table(columns, at is not None, (r for r in body if r.line > start), dialect.separator)


def _up_to_header(lines: Iterator[Line], usual: str, expect: Collection[str]) -> list[Line]:
    head: list[Line] = []
    for line in islice(lines, _HEAD):
        head.append(line)
        rows = list(delimited.split([line], delimited.sniff([line], usual, expect)))
        if named_header(rows, expect, sure=True) is not None:
            break
    return head


def _header(
    head: list[Row], header: bool | None, expect: Collection[str]
) -> tuple[int | None, list[str]]:
    """The header's place in `head`, if there is one, and the columns' names."""
    at = None
    if header is not False:
        at = named_header(head, expect, sure=bool(header))
        at = unnamed_header(head, sure=bool(header)) if at is None else at
    if at is None:
        return None, [str(number + 1) for number in range(usual_width(head) or bool(head))]
    names = [cell.strip() for cell in head[at].cells]
    # Spreadsheets pad every row to the widest that was ever formatted.
    while not names[-1] and not any("".join(r.cells[len(names) - 1 :]).strip() for r in head[at:]):
        if len(head) >= _HEAD:  # rows beyond the head may fill it
            break
        names.pop()
    return at, names
