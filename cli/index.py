"""`seqmatch index`."""

from pathlib import Path
from typing import Any

import click

from . import options
from .terminal import note


def faq_columns(command: options.Command) -> options.Command:
    """The options `question_column` and `answer_column`, as `read_faq` takes them."""
    for name in ("answer", "question"):
        about = f"The FAQ's {name} column: its name, or its number from 1.  [default: detected]"
        command = click.option(f"--{name}-column", metavar="NAME", help=about)(command)
    return command


@click.command("index")
@click.argument("faq", metavar="FAQ")
@click.option("--output", "-o", required=True, metavar="FOLDER", help="Where to save the index.")
@click.option("--overwrite", is_flag=True, help="Replace an index that is already there.")
@options.model("answer")
@faq_columns
@options.encoding
@options.sheet
@options.header
def command(faq: str, output: str, overwrite: bool, model: str, **reading: Any) -> None:
    """Save a searchable FAQ.

    FAQ is plain lines, or a table or JSON Lines with question and answer columns.

    \b
    seqmatch index faq.xlsx --output faq-index
    seqmatch match questions.txt faq-index
    """
    from seqmatch.matching.index import Index
    from seqmatch.runtime.folder import check_target

    check_target(Path(output), "index", overwrite=overwrite)
    index = Index.open(faq, model, notify=note, **reading)
    index.save(output, overwrite=overwrite)
    note(f"indexed {len(index):,} entries in {output}")
