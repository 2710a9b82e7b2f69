"""Readers for the public sets that several scripts and benchmarks use."""

import csv
import io
import os
import re
import zipfile
from pathlib import Path

from seqmatch.errors import SeqmatchError

ROOT = Path(__file__).parents[1]
BUILD = ROOT / "build"

_SENTENCE = re.compile(r"[^。！？!?\n]+[。！？!?]*")


def data(folder: str, file: str = "") -> Path:
    """A file of the catalogue, under $SEQMATCH_DATA."""
    path = Path(os.environ.get("SEQMATCH_DATA", "data"), folder, file)
    if not path.exists():
        raise SeqmatchError(f"set SEQMATCH_DATA, then: seqmatch corpora fetch {folder}", path=path)
    return path


def sentences(text: str) -> list[str]:
    return [found.strip() for found in _SENTENCE.findall(text) if found.strip()]


def reviews(*, test: bool) -> list[str]:
    """Shop reviews, hotels left out. Every fifth of those rows is the test set."""
    with zipfile.ZipFile(data("reviews", "online_shopping_10_cats.zip")) as archive:
        content = archive.read("online_shopping_10_cats.csv").decode("utf-8-sig")
    rows = [row["review"] for row in csv.DictReader(io.StringIO(content)) if row["cat"] != "酒店"]
    held = set(rows[::5])
    return rows[::5] if test else [row for row in rows if row not in held]


def news() -> list[str]:
    """The distinct sentences of zh-news, in order."""
    found: dict[str, None] = {}
    for path in sorted(data("zh-news").iterdir()):
        for article in path.read_text(encoding="utf-8").splitlines():
            found |= dict.fromkeys(sentences(article.partition("正文：")[2] or article))
    return list(found)
