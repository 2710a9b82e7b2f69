"""`seqmatch orders`."""

import io
import sys
from contextlib import closing, nullcontext
from typing import Any

import click

from seqmatch.files.jsonl import dumps
from seqmatch.files.output import write_whole
from seqmatch.files.text import label
from seqmatch.shipping import (
    COLUMNS,
    ShippingRow,
    ShippingSheet,
    open_orders,
    order_rows,
    sheet_columns,
    write_orders,
)
from seqmatch.shipping.sheet import CHECK, SOURCE

from .. import options, pipeline
from ..render.formats import byte_order_mark, choose_format, send
from ..render.terminal import Line, colours, grid, note, paint


@click.command("orders")
@click.argument("file", required=False)
@click.option("--input", "-i", "source", metavar="FILE", help="The same as FILE.")
@click.option("--template", "-t", metavar="FILE", help="A courier's blank upload sheet to fill.")
@options.region
@options.model("address")
@options.elements
@options.names
@options.reading
@options.writing
def command(
    file: str | None,
    source: str | None,
    template: str | None,
    region: str | None,
    model: str,
    elements: str | None,
    names: str | None,
    output: str | None,
    form: str | None,
    **reading: Any,
) -> None:
    """Turn a paste or a table into a shipping sheet, with a row for each parcel.

    A text file or a pipe is one paste, such as a group order or a chat. A table is read row by
    row. With no FILE, paste into the terminal. The column 核对 says what a person must look at.

    \b
    seqmatch orders paste.txt
    seqmatch orders orders.xlsx --output shipping.xlsx
    seqmatch orders paste.txt --template courier.xlsx --output upload.xlsx
    """
    from seqmatch.address.parser import AddressParser

    if file is not None and source is not None:
        raise click.UsageError("give FILE or --input, not both")
    if template is not None and output is None and form is None:
        raise click.UsageError("--template needs a file to write: add --output upload.xlsx")
    path = next(one for one in (file, source, "-") if one is not None)
    output = pipeline.destination(output, [path, template, names])
    form = choose_format(form, output)
    if template is not None and form in ("table", "json"):
        raise click.UsageError("--template is written as xlsx, csv or tsv")
    if template is not None:  # a wrong one is refused before the work
        from seqmatch.shipping.template import Template

        Template(template)
    if path == "-" and sys.stdin is not None and sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        note(f"paste the orders, then press {keys} on a new line")
    records = open_orders(path, **reading)
    parser = AddressParser.load(model, elements=elements, names=names)
    rows = []
    with closing(pipeline.Tally(records, output)) as tally:
        for row in order_rows(parser, records, region=region):
            rows.append(row)
            tally.add(1, [(row.cells[SOURCE], row.error)] if row.error else [])
    sheet = ShippingSheet(sheet_columns(records), [row.cells for row in rows])
    with nullcontext(sys.stdout.buffer) if output is None else write_whole(output) as stream:
        if form == "json":
            send(stream, "".join(map(_json_line, rows)))
        elif form == "table":
            send(stream, paint(_draw(sheet), colours() if output is None else None))
        elif output is not None:
            write_orders(stream, sheet, form, template=template)
        else:
            written = io.BytesIO()
            write_orders(written, sheet, form, template=template)
            send(
                stream, byte_order_mark(stream) + written.getvalue().decode("utf-8-sig"), guard=True
            )
    note(_summary(sheet) if rows else f"{label(path)}: found no order")
    tally.exit_if_failed()


def _json_line(row: ShippingRow) -> str:
    own = {name: cell for name, cell in row.cells.items() if name not in COLUMNS}
    extra = {"input": {name: cell for name, cell in own.items() if cell is not None}} if own else {}
    return dumps(row.order.to_dict() | extra | ({"error": row.error} if row.error else {})) + "\n"


def _draw(sheet: ShippingSheet) -> list[Line]:
    rows = [[(row[name], "yellow" if row[CHECK] else "") for name in COLUMNS] for row in sheet.rows]
    return grid([[(name, "dim") for name in COLUMNS], *rows], indent=0) if rows else []


def _summary(sheet: ShippingSheet) -> str:
    doubtful = [row[SOURCE] for row in sheet.rows if row[CHECK]]
    sources = [*dict.fromkeys(doubtful)]
    lines = ", ".join(sources[:10]) + (" and more" if len(sources) > 10 else "")
    summary = f"rows: {len(sheet.rows):,}; to check (核对): {len(doubtful):,}"
    return f"{summary}, from line {lines}" if doubtful else summary
