"""Tagged corpora: CoNLL columns and JSON Lines spans in, and a dev split with no leak."""

import random
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from seqmatch.errors import SeqmatchError
from seqmatch.files.jsonl import SUFFIXES, read_objects
from seqmatch.files.text import read_lines, suffix
from seqmatch.tagging.scheme import OUTSIDE
from seqmatch.text.normalize import fold

Mark = tuple[int, int, str]
_Token = tuple[int, str, str]  # line, text, tag

_PREFIXED = re.compile(r"([BIMESLU])[-_](.+)|([BIMES])")
_LATIN_WORD = re.compile(r"[A-Za-zÀ-ɏ]{2}")
_IDEOGRAPH = re.compile(r"[\u2e80-\u9fff]")
_BARE_SPAN = "span"


@dataclass(frozen=True, slots=True)
class Example:
    """A text and its spans (start, end, label), in order. CoNLL also gives the tokens."""

    text: str
    spans: tuple[Mark, ...]
    tokens: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Corpus:
    """Examples, whether all came with bare labels, and what those call the outside."""

    examples: list[Example]
    bare: bool = False
    outside: str = OUTSIDE


def read_corpus(paths: Iterable[str | Path], *, encoding: str | None = None) -> Corpus:
    """Read CoNLL or JSON Lines files, or raise with the file and line of a malformed row."""
    parts = [_read_file(path, encoding) for path in paths]
    return Corpus(
        [example for part in parts for example in part.examples],
        bare=all(part.bare for part in parts),
        outside=next((part.outside for part in parts if part.outside != OUTSIDE), OUTSIDE),
    )


def in_labels_of(labels: Collection[str], examples: Sequence[Example]) -> list[Example]:
    """The examples as a saved model names things: the terminal shows `address` as 地址."""
    if "地址" in labels or "address" not in labels:
        return list(examples)
    return [
        replace(row, spans=tuple((a, b, "address" if x == "地址" else x) for a, b, x in row.spans))
        for row in examples
    ]


def split_dev(
    examples: Sequence[Example], *, share: float = 0.1, most: int = 3000, seed: int = 0
) -> tuple[list[Example], list[Example]]:
    """Split into training and dev. Texts alike but for digits, spacing or marks stay together."""
    groups: dict[str, list[Example]] = {}
    for example in examples:
        key = re.sub(r"[\W\d_]+", "", fold(example.text))
        groups.setdefault(key or example.text, []).append(example)
    shuffled = list(groups.values())
    random.Random(seed).shuffle(shuffled)
    room = min(int(len(examples) * share), most)
    train: list[Example] = []
    dev: list[Example] = []
    for group in shuffled:
        (dev if len(dev) + len(group) <= room else train).extend(group)
    return train, dev


def _read_file(path: str | Path, encoding: str | None) -> Corpus:
    first = next((line for _, line in read_lines(path, encoding=encoding) if line.strip()), "")
    is_json = suffix(path) in SUFFIXES or re.match(r'\s*\{\s*"', first)
    corpus = _read_json(path, encoding) if is_json else _read_conll(path, encoding)
    if not corpus.examples:
        raise SeqmatchError("there are no examples in this file", path=path)
    return corpus


def _read_json(path: str | Path, encoding: str | None) -> Corpus:
    examples = []
    for line, row in read_objects(path, encoding=encoding):
        try:
            examples.append(_from_object(row))
        except SeqmatchError as error:
            raise SeqmatchError(error.reason, path=path, line=line) from None
    return Corpus(examples)


def _from_object(row: Any) -> Example:
    if not isinstance(row, dict) or not isinstance(text := row.get("text"), str):
        raise SeqmatchError('expected {"text": "...", "spans": [[start, end, "label"], ...]}')
    key = next((key for key in ("spans", "entities", "label", "labels") if key in row), None)
    if key is None:
        raise SeqmatchError('no "spans" here; write "spans": [] for a text that has none')
    try:
        marks = {_checked(text, *mark) for mark in _marks(row[key])}
    except (TypeError, ValueError, KeyError, AttributeError):
        raise SeqmatchError(
            f'each of "{key}" must be [start, end, "label"] or {{"start", "end", "label"}}'
        ) from None
    spans: list[Mark] = []
    for span in sorted(marks, key=lambda mark: (mark[0], -mark[1], mark[2])):
        if not spans or span[0] >= spans[-1][1]:
            spans.append(span)
        elif not isinstance(row[key], dict):  # CLUENER's shape may nest spans; the outer one stays
            raise SeqmatchError(f"the spans {list(spans[-1])} and {list(span)} overlap")
    return Example(text, tuple(spans))


def _marks(given: Any) -> Iterator[tuple[Any, Any, Any, Any]]:
    """Start, end, label and, where the row repeats it, the text of each span."""
    if isinstance(given, dict):  # CLUENER: {label: {text: [[first, last], ...]}}
        for label, mentions in given.items():
            for mention, places in mentions.items():
                yield from ((first, last + 1, label, mention) for first, last in places)
        return
    for span in given:
        if isinstance(span, dict):
            yield span["start"], span["end"], span["label"], span.get("text")
        else:
            start, end, label = span
            yield start, end, label, None


def _checked(text: str, start: Any, end: Any, label: Any, quoted: Any) -> Mark:
    if type(start) is not int or type(end) is not int or not isinstance(label, str):
        raise TypeError
    if not 0 <= start < end <= len(text):
        raise SeqmatchError(f"the span {start} to {end} does not fit a text of length {len(text)}")
    if not label.strip() or label == OUTSIDE:
        raise SeqmatchError(f"{label!r} cannot be a span's label")
    piece = text[start:end]
    if quoted is not None and quoted != piece:
        raise SeqmatchError(f"{start} to {end} is {piece!r}, not {quoted!r}; ends are exclusive")
    if piece.isspace():
        raise SeqmatchError(f"the span {start} to {end} holds only whitespace")
    # Whitespace is never tagged, so it cannot be a span's edge.
    return end - len(piece.lstrip()), start + len(piece.rstrip()), label


def _read_conll(path: str | Path, encoding: str | None) -> Corpus:
    sentences = list(_sentences(path, encoding))
    tags = {tag for sentence in sentences for _, _, tag in sentence}
    outside = {tag for tag in tags if tag in (OUTSIDE, "o") or (tag[0] == "非" and tag[1:] in tags)}
    parsed = {tag: _PREFIXED.fullmatch(tag) for tag in tags - outside}
    # A lone B or E is a prefix only if every tag is one: among other bare labels it is a label.
    bare = not all(parsed.values()) and not any(match and match[1] for match in parsed.values())
    roles = dict.fromkeys(outside, (OUTSIDE, ""))
    for tag, match in parsed.items():
        if bare:
            roles[tag] = ("I", tag)
        elif match:
            roles[tag] = (match[1] or match[3], match[2] or _BARE_SPAN)
    stray = next((token for tokens in sentences for token in tokens if token[2] not in roles), None)
    if stray:
        reason = f"the tag {stray[2]!r} has no prefix such as B- or I-, though others have"
        raise SeqmatchError(reason, path=path, line=stray[0])
    spaced = not any(_IDEOGRAPH.search(token) for tokens in sentences for _, token, _ in tokens)
    spaced = spaced and any(len(token) > 1 for tokens in sentences for _, token, _ in tokens)
    examples = [_from_tokens(sentence, roles, spaced) for sentence in sentences]
    return Corpus(examples, bare, max(outside - {"o"}, default=OUTSIDE))


def _sentences(path: str | Path, encoding: str | None) -> Iterator[list[_Token]]:
    columns = 0
    lines = read_lines(path, encoding=encoding)
    for blank, block in groupby(lines, key=lambda numbered: not numbered[1].strip()):
        sentence: list[_Token] = []
        for number, line in () if blank else block:
            cells = line.split()
            if line[0].isspace() and len(cells) == max(columns, 2) - 1:
                cells.insert(0, " ")  # the token is itself a space
            columns_fit = len(cells) == (columns or 2)
            if cells[0] == "-DOCSTART-" or (line[0] == "#" and not sentence and not columns_fit):
                continue
            columns = columns or max(len(cells), 2)
            if len(cells) != columns:
                reason = f"expected {columns} columns, token first and tag last, not {len(cells)}"
                raise SeqmatchError(reason, path=path, line=number)
            sentence.append((number, cells[0], cells[-1]))
        if sentence:
            yield sentence


def _from_tokens(
    sentence: list[_Token], roles: dict[str, tuple[str, str]], spaced: bool
) -> Example:
    """Join the tokens. As in conlleval, an I with no span to carry on begins one."""
    text = previous = ""
    spans: list[Mark] = []
    open_label = None
    for _, token, tag in sentence:
        if text and (spaced or (_LATIN_WORD.match(previous) and _LATIN_WORD.match(token))):
            text += " "
        role, label = roles[tag]
        start, text, previous = len(text), text + token, token
        if token == " " and role in "IM":
            continue
        if role in "IMEL" and label == open_label:
            start = spans.pop()[0]
        if role != OUTSIDE and text[start:].strip():
            spans.append((start, len(text.rstrip()), label))
        open_label = label if role in "BIM" and token != " " else None
    return Example(text, tuple(spans), tuple(token for _, token, _ in sentence if token != " "))
