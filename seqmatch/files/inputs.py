"""Tell whether an input is a table, JSON Lines or plain lines, and open it as that."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from seqmatch.files import jsonl, tables
from seqmatch.files.text import WORKBOOKS, Line, Source, scan_lines, suffix


class Objects(NamedTuple):
    rows: Iterator[tuple[int, Any, str | None]]  # line, value and fault


class Lines(NamedTuple):
    rows: Iterator[Line]  # with no line ends


def open_input(
    path: Source,
    columns: Sequence[str | None],
    likely: Collection[str],
    *,
    encoding: str | None,
    sheet: str | None,
    header: bool | None,
    is_header: Callable[[str], bool] = lambda line: False,
) -> tables.Table | Objects | Lines:
    """`columns` are the user's choices, and `likely` the names that a header may hold otherwise.

    A file with no telling suffix, or a pipe, is plain lines unless a column is chosen or its first
    line `is_header`.
    """
    named = [column for column in columns if column and not column.isdecimal()]
    header = True if named and header is None else header
    if suffix(path) in WORKBOOKS:
        return tables.read_table(path, sheet=sheet, header=header, expect=named or likely)
    lines = scan_lines(path, encoding=encoding)
    head = list(islice(lines, 1))  # now, so that a missing file fails before any work
    first, lines = head[0][1] if head else "", chain(head, lines)
    tabular = suffix(path) in tables.SUFFIXES
    if suffix(path) in jsonl.SUFFIXES or (named and not tabular and first.lstrip()[:1] == "{"):
        return Objects(jsonl.scan_objects(lines, path))
    if tabular or any(columns) or is_header(first):
        return tables.table_of(lines, path, header=header, expect=named or likely)
    return Lines((number, text.rstrip("\r\n"), fault) for number, text, fault in lines)
