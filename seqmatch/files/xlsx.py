"""Rows out to xlsx, where text stays text."""

import datetime
import io
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from seqmatch.errors import SeqmatchError
from seqmatch.files.cells import as_text

MAX_XLSX_ROWS = 1_048_576
MAX_XLSX_COLUMNS = 16_384
MAX_XLSX_CELL = 32_767  # characters

_SURROGATE = re.compile("[\ud800-\udfff]")
_MOMENTS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def xlsx_fault(cells: Iterable[Any]) -> str | None:
    """Why a row cannot be written whole to xlsx, if it cannot."""
    if any(
        len(as_text(cell)) > MAX_XLSX_CELL for cell in cells if cell and type(cell) is not float
    ):
        return f"a cell was cut to xlsx's limit of {MAX_XLSX_CELL:,} characters; write CSV or JSON"
    return None


@contextmanager
def write_xlsx(
    stream: BinaryIO, header: Sequence[str]
) -> Iterator[Callable[[Sequence[Any]], None]]:
    """A function that adds one row to a workbook, which goes to `stream` when the block ends."""
    if len(header) > MAX_XLSX_COLUMNS:
        raise SeqmatchError(f"xlsx holds {MAX_XLSX_COLUMNS:,} columns at most; write CSV or JSON")
    # Its own folder, so that no rows stay behind in the shared one after a failure.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        packed = io.BytesIO()  # a zip left open on a full disk would complain again at exit
        book = xlsxwriter.Workbook(packed, options)
        sheet = book.add_worksheet()
        codes = {**_MOMENTS, str: "@", int: "0"}
        formats = {kind: book.add_format({"num_format": code}) for kind, code in codes.items()}
        count = 0

        def add(cells: Sequence[Any]) -> None:
            nonlocal count
            if count == MAX_XLSX_ROWS:
                raise SeqmatchError(f"xlsx holds {MAX_XLSX_ROWS:,} rows at most; write CSV or JSON")
            for column, cell in enumerate(cells):
                if cell is not None and cell != "":
                    _write_cell(sheet, count, column, cell, formats)
            count += 1

        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 16)
        add(header)
        yield add
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
        stream.write(packed.getvalue())


def _write_cell(sheet: Any, row: int, column: int, cell: Any, formats: dict[type, Any]) -> None:
    value = getattr(cell, "value", cell)  # what a workbook's cell held before it became text
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif type(value) in _MOMENTS:
        sheet.write_datetime(row, column, value, formats[type(value)])
    elif isinstance(value, int | float) and abs(value) < 1e15 and math.isfinite(value):
        # The general format would show a phone or order number as 1.38E+10.
        sheet.write_number(row, column, value, formats[int] if value == int(value) else None)
    else:
        text = _SURROGATE.sub("\ufffd", as_text(cell))[:MAX_XLSX_CELL]
        if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would take it for XML
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], formats[str])
        else:
            sheet.write_string(row, column, text, formats[str])
