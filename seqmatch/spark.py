"""PySpark column functions. Every worker needs seqmatch installed; your own files travel along."""

# The extra is checked before its packages are imported.
# ruff: noqa: E402

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from seqmatch.errors import SeqmatchError, require

require("spark")

import pandas as pd
from pyspark.sql import Column
from pyspark.sql import functions as sql
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import DataType, StructType

import seqmatch
from seqmatch.files import flat
from seqmatch.jobs import sparing
from seqmatch.runtime.folder import open_model, shipped_models

__all__ = ["parse", "parse_flat", "score"]

_PLACE = ", ".join(f"{level} struct<name string, code string>" for level in flat.LEVELS)
_ADDRESS = f"""
    text string, standard string, spans array<array<int>>, score double,
    elements array<struct<label string, text string, start int, end int>>,
    {_PLACE}, candidates array<struct<{_PLACE}>>,
    former_names array<struct<name string, now array<string>>>, conflicts array<string>,
    name string, phone string, postcode string, other_phones array<string>, role string
"""
_PARSED = f"addresses array<struct<{_ADDRESS}>>, contacts array<struct<name string, phone string>>"
_FLAT = ", ".join(f"`{name}` {'double' if name == 'score' else 'string'}" for name in flat.COLUMNS)

_loaded: dict[str, Any] = {}  # lasts as long as the worker process


@dataclass(frozen=True)
class _Parcel:
    """A model as it travels in a task: a shipped name, or the bytes of a folder."""

    kind: str
    name: str | None
    names: str | None
    files: dict[str, bytes]
    digest: str

    def open(self) -> Any:
        if self.digest not in _loaded:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                folder = Path(scratch)
                for name, content in self.files.items():
                    (folder / name).write_bytes(content)
                options = {"names": folder / self.names} if self.names else {}
                model = getattr(seqmatch, self.kind).load(self.name or folder, **options)
            _loaded[self.digest] = model
        return _loaded[self.digest]


def parse(
    text: Column | str,
    *,
    model: str | PathLike[str] = "address",
    region: str | None = None,
    names: str | PathLike[str] | None = None,
) -> Column:
    """A struct of `addresses`, `contacts` and `error`, as in `seqmatch parse`'s JSON."""
    return _parsed(text, model, region, names, dict, _PARSED)


def parse_flat(
    text: Column | str,
    *,
    model: str | PathLike[str] = "address",
    region: str | None = None,
    names: str | PathLike[str] | None = None,
) -> Column:
    """A struct of `seqmatch parse`'s spreadsheet columns, the recipient's address first."""
    return _parsed(text, model, region, names, flat.flatten, _FLAT)


def score(a: Column | str, b: Column | str, *, model: str | PathLike[str] = "answer") -> Column:
    """A struct of `score` and `error`; null where either text is."""
    return _column(_pack("Matcher", "matcher", model), _scores, "score double", a, b)


def _parsed(
    text: Column | str,
    model: str | PathLike[str],
    region: str | None,
    names: str | PathLike[str] | None,
    shape: Callable[[Any], dict[str, Any]],
    fields: str,
) -> Column:
    parcel = _pack("AddressParser", "tagger", model, names)
    parcel.open().parse("", region=region)  # an unknown region fails here, not in every row
    return _column(parcel, partial(_parses, region, shape), fields, text)


def _parses(
    region: str | None, shape: Callable[[Any], Any], parser: Any, rows: list[tuple[str]]
) -> Iterable[dict[str, Any]]:
    texts = [text for (text,) in rows]
    return (shape(parsed.to_dict()) for parsed in parser.read_many(texts, region=region))


def _scores(matcher: Any, rows: list[tuple[str, str]]) -> Iterable[dict[str, Any]]:
    return ({"score": value} for value in matcher.score_many(rows))


def _pack(
    kind: str, task: str, model: str | PathLike[str], names: str | PathLike[str] | None = None
) -> _Parcel:
    folder = open_model(model, task)
    shipped = model if isinstance(model, str) and model in shipped_models() else None
    files = {}
    if shipped is None:
        files = {name: folder.read(name) for name in folder.config["files"] if "/" not in name}
        files["model.json"] = (folder.path / "model.json").read_bytes()
    own = None if names is None else f"own-names{Path(names).suffix}"
    if names is not None and own:
        try:
            files[own] = Path(names).read_bytes()
        except OSError as error:
            raise SeqmatchError(f"cannot read it: {error.strerror}", path=names) from None
    digest = hashlib.sha256(b"".join([f"{kind} {shipped}".encode(), *files.values()]))
    return _Parcel(kind, shipped, own, files, digest.hexdigest())


def _column(
    parcel: _Parcel, work: Callable[..., Iterable[Any]], fields: str, *given: Column | str
) -> Column:
    schema = DataType.fromDDL(f"{fields}, error string")
    assert isinstance(schema, StructType)
    names = schema.names

    def run(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        loaded = partial(work, parcel.open())
        for batch in batches:
            rows = list(batch.itertuples(index=False, name=None))
            results = sparing(loaded, [row for row in rows if None not in row])
            found: list[Any] = [{} if None in row else next(results) for row in rows]
            records = [{"error": str(r)} if isinstance(r, SeqmatchError) else r for r in found]
            columns = {name: [record.get(name) for record in records] for name in names}
            yield pd.DataFrame(columns, dtype=object)

    texts = [(sql.col(one) if isinstance(one, str) else one).cast("string") for one in given]
    present = sql.lit(True)
    for text in texts:
        present &= text.isNotNull()
    udf: Any = pandas_udf(run, schema)  # type: ignore[call-overload]
    return sql.when(present, udf(sql.struct(*(t.alias(f"t{n}") for n, t in enumerate(texts)))))
