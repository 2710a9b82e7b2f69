"""Saved folders (models and indexes): versioned, checksummed, written whole or not at all."""

import json
import os
import shutil
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, TypeVar

from seqmatch.errors import SeqmatchError
from seqmatch.runtime.settings import updated
from seqmatch.text.vocabulary import TextSettings, Vocabulary

FORMAT_VERSION = 1
CARD = "README.md"
VOCABULARY = "vocabulary.npz"

Kind = Literal["model", "index"]
S = TypeVar("S")


@dataclass(frozen=True)
class Folder:
    """An opened folder. `config` is its model.json or index.json."""

    path: Path
    kind: Kind
    config: dict[str, Any]
    source: Path | None = None  # the folder that holds the files, if this one shares them

    @property
    def fingerprint(self) -> str:
        """Changes whenever a file's content does."""
        return "".join(checksum for _, checksum in sorted(self.config["files"].items()))

    def read(self, name: str) -> bytes:
        path = (self.source or self.path) / name
        content = path.read_bytes() if path.is_file() else None
        if content is None or _checksum(content) != self.config["files"].get(name):
            raise SeqmatchError(
                f"missing or damaged; copy or build the {self.kind} again", path=path
            )
        return content

    def section(self, name: str, defaults: S) -> S:
        """The table `name` of the config, as a settings dataclass."""
        path = self.path / f"{self.kind}.json"
        return updated(defaults, self.config.get(name), name=name, path=path)

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.from_bytes(self.read(VOCABULARY), self.section("text", TextSettings()))


def shipped_models() -> dict[str, Path]:
    root = Path(str(files("seqmatch.models")))
    return {path.parent.name: path.parent for path in sorted(root.glob("*/model.json"))}


def open_model(model: str | os.PathLike[str], task: str | None = None) -> Folder:
    """Open a shipped model by name, or a folder. Write ./address for a folder of such a name."""
    shipped = shipped_models()
    path = shipped.get(model, Path(model)) if isinstance(model, str) else Path(model)
    if not path.exists():
        raise SeqmatchError(
            f"no such model folder; the shipped models are {', '.join(shipped)}", path=path
        )
    folder = open_folder(path, "model")
    if (name := str(folder.config.get("shares"))) in shipped:
        # Another use of a shipped matcher's weights: only its [matcher] settings differ.
        source = open_folder(shipped[name], "model")
        matcher = {**source.config.get("matcher", {}), **folder.config.get("matcher", {})}
        folder = Folder(path, "model", {**source.config, "matcher": matcher}, source.path)
    if task is not None and folder.config.get("task") != task:
        raise SeqmatchError(f"this is a {folder.config.get('task')}, not a {task}", path=model)
    return folder


def open_folder(path: Path, kind: Kind) -> Folder:
    manifest = path / f"{kind}.json"
    if not manifest.is_file():
        raise SeqmatchError(f"not a seqmatch {kind}: it has no {manifest.name}", path=path)
    try:
        config = json.loads(manifest.read_bytes())
        version = config["format_version"]
        if version > FORMAT_VERSION:
            raise SeqmatchError(
                f"format version {version} is newer than this seqmatch reads "
                f"({FORMAT_VERSION}); upgrade seqmatch",
                path=manifest,
            )
        config["files"] = {name: str(checksum) for name, checksum in config["files"].items()}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise SeqmatchError(f"damaged; copy or build the {kind} again", path=manifest) from None
    return Folder(path, kind, config)


def check_target(path: Path, kind: Kind, *, overwrite: bool) -> None:
    """Raise unless `write_folder` may write `path`. Call it before long work, too."""
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        if not (path / f"{kind}.json").is_file():
            raise SeqmatchError(f"exists and is not a seqmatch {kind}; choose another", path=path)
        if not overwrite:
            raise SeqmatchError("already exists; choose another, or use --overwrite", path=path)
    if Path.cwd().is_relative_to(path.resolve()):
        raise SeqmatchError(f"is the current folder; give the {kind} one of its own", path=path)
    nearest = next(parent for parent in path.resolve().parents if parent.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise SeqmatchError(f"cannot be written: {nearest} is no writable folder", path=path)


def write_folder(
    path: Path,
    kind: Kind,
    config: Mapping[str, Any],
    contents: Mapping[str, bytes],
    *,
    notes: Mapping[str, str] | None = None,
    overwrite: bool = False,
) -> None:
    """Write checksummed `contents`, free-text `notes` and the config, then swap the folder in."""
    check_target(path, kind, overwrite=overwrite)
    path = path.resolve()
    checksums = {name: _checksum(content) for name, content in contents.items()}
    manifest = {"format_version": FORMAT_VERSION, **config, "files": checksums}
    texts = {**(notes or {}), f"{kind}.json": json.dumps(manifest, ensure_ascii=False, indent=1)}
    everything = {name: text.encode("utf-8", "backslashreplace") for name, text in texts.items()}
    everything |= contents
    staged, previous = (path.with_name(f".{path.name}.{os.getpid()}.{s}") for s in ("new", "old"))
    try:
        if path.exists():
            shutil.copytree(path, staged)  # files that the user keeps in the folder stay in it
        staged.mkdir(parents=True, exist_ok=True)
        for name, content in everything.items():
            with (staged / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        if path.exists():
            path.rename(previous)
        staged.rename(path)
    except OSError as error:
        raise SeqmatchError(f"could not be saved: {error.strerror}", path=path) from None
    finally:
        if previous.exists() and not path.exists():
            previous.rename(path)
        shutil.rmtree(staged, ignore_errors=True)
        shutil.rmtree(previous, ignore_errors=True)


def _checksum(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"
