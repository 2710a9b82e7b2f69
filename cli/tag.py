"""`seqmatch tag`."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import click

from . import options, pipeline
from .formats import Result, View
from .terminal import Line, grid, highlight

_STYLES = ("green", "cyan", "magenta", "yellow", "blue", "red")


@click.command("tag")
@options.texts
@options.model("address")
@click.option("--pretokenized", is_flag=True, help="Keep every chunk between spaces whole.")
@options.reading
@options.writing
@options.jobs
def command(
    texts: tuple[str, ...],
    source: str | None,
    model: str,
    pretokenized: bool,
    output: str | None,
    form: str | None,
    jobs: int,
    **reading: Any,
) -> None:
    """Label every token: address or not, or a custom model's labels.

    \b
    seqmatch tag "我 住 在 朝阳区 苹果 社区"
    seqmatch tag --model my-tagger --input notes.txt --format json
    """
    records = options.given_records(texts, source, **reading)
    view = View(
        columns=("spans", "labels", "offsets", "score", "tokens"),
        flatten=_flatten,
        draw=partial(_draw, _is_address_model(model)),
        empty=_empty,
    )
    load = partial(_load, model, pretokenized)
    pipeline.run(records, load, view, output=output, form=form, jobs=jobs)


def _is_address_model(model: str) -> bool:
    """Whether the model finds addresses and nothing else, so that the rest is 非地址."""
    from seqmatch.runtime.folder import open_model

    config = open_model(model, "tagger").config
    show = config.get("show") or {}
    shown = {show.get(label, label) for label in config.get("labels", ())} - {"O"}
    return shown in ({"address"}, {"地址"})


def _load(model: str, pretokenized: bool) -> pipeline.Work:
    from seqmatch.tagging.tagger import Tagger

    tagger = Tagger.load(model)
    return lambda records: (
        tagged.to_dict()
        for tagged in tagger.tag_many([r.text for r in records], pretokenized=pretokenized)
    )


def _empty(text: str) -> Result:
    return {"text": text, "tokens": [], "spans": []}


def _flatten(result: Result) -> list[list[Any]]:
    spans = result["spans"]
    return [
        [
            " | ".join(span["text"] for span in spans),
            " | ".join(span["label"] for span in spans),
            " | ".join(f"[{span['start']}, {span['end']})" for span in spans),
            min((span["score"] for span in spans), default=None),
            " ".join(f"{token['text']}/{token['label']}" for token in result["tokens"]),
        ]
    ]


def _style(label: str) -> str:
    return "bold " + _STYLES[0 if label == "address" else sum(map(ord, label)) % len(_STYLES)]


def _draw(chinese: bool, result: Result) -> Iterator[Line]:
    names = {"address": "地址", "O": "非地址"} if chinese else {}
    spans = [(span["start"], span["end"], _style(span["label"])) for span in result["spans"]]
    yield highlight(result["text"], spans)
    rows = []
    for token in result["tokens"]:
        label = token["label"]
        style = "" if label == "O" else _style(label)
        shown = (names.get(label, label), style or "dim")
        rows.append([(token["text"], style), shown, (f"{token['score']:.2f}", "dim")])
    yield from grid(rows)
    yield []
