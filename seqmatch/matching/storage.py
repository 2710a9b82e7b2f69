"""A saved index: its entries as JSON Lines, one half-precision vector a text, and its model."""

import io
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from seqmatch.errors import SeqmatchError
from seqmatch.matching.entries import Entry
from seqmatch.matching.matcher import Matcher
from seqmatch.runtime.folder import open_folder, shipped_models, write_folder
from seqmatch.text.units import Floats

_ENTRIES, _VECTORS = "entries.jsonl", "vectors.f16"
_HALF = "<f2"


def fingerprint(matcher: Matcher) -> str:
    """Changes with anything that decides which texts have a vector, and what it is."""
    if matcher.folder is None:
        raise SeqmatchError("a saved index needs a model that has been saved too")
    settings = matcher.settings
    reading = (matcher.relation, *settings.relations, settings.answer_length, settings.long_texts)
    return " ".join(map(str, (matcher.folder.fingerprint, *reading)))


def save(
    path: Path, entries: Sequence[Entry], vectors: Floats, matcher: Matcher, *, overwrite: bool
) -> None:
    config = {"fingerprint": fingerprint(matcher), "model": _places(matcher, path)}
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    lines = io.BytesIO()
    for entry in entries:
        columns = {str(name): value for name, value in entry.columns.items()}
        row = encode([entry.text, entry.questions, entry.line, columns])
        lines.write(f"{row}\n".encode("utf-8", "surrogatepass"))
    halves = io.BytesIO()
    for at in range(0, len(vectors), 4096):
        halves.write(vectors[at : at + 4096].astype(_HALF).tobytes())
    contents = {_ENTRIES: lines.getvalue(), _VECTORS: halves.getvalue()}
    write_folder(path, "index", config, contents, overwrite=overwrite)


class Saved:
    """An index folder, read part by part."""

    def __init__(self, path: Path) -> None:
        self._folder = open_folder(path, "index")
        self.fingerprint = self._folder.config.get("fingerprint")

    def model(self) -> str | Path:
        path, places = self._folder.path, self._folder.config.get("model")
        if isinstance(places, str):
            return places
        if not isinstance(places, list) or not places:
            raise self._damaged()
        for place in places:
            if (path / str(place) / "model.json").is_file():
                return path / str(place)
        raise SeqmatchError(f"its model is no longer at {places[-1]}; give --model", path=path)

    def entries(self) -> list[Entry]:
        entries = []
        try:
            for row in io.BytesIO(self._folder.read(_ENTRIES)):
                text, questions, line, columns = json.loads(row.decode("utf-8", "surrogatepass"))
                entries.append(Entry(text, tuple(questions), int(line), dict(columns)))
        except (ValueError, TypeError, OverflowError, RecursionError):
            raise self._damaged() from None
        return entries

    def vectors(self, dim: int) -> Floats:
        content = self._folder.read(_VECTORS)
        if len(content) % (2 * dim):
            raise self._damaged()
        return np.frombuffer(content, _HALF).reshape(-1, dim).astype(np.float32)

    def _damaged(self) -> SeqmatchError:
        return SeqmatchError("damaged; copy or build the index again", path=self._folder.path)


def _places(matcher: Matcher, index: Path) -> str | list[str]:
    """A shipped model's name; or where to look, first as if the two folders had moved together."""
    assert matcher.folder is not None
    home = matcher.folder.path.resolve()
    for name, path in shipped_models().items():
        if path.resolve() == home:
            return name
    with suppress(ValueError):  # Windows has no relative path to another drive
        return [os.path.relpath(home, index.resolve()), str(home)]
    return [str(home)]
