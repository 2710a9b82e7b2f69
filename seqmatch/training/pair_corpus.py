"""Read a matcher's data: labelled pairs, questions with labelled candidates, or a FAQ table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from seqmatch.errors import SeqmatchError
from seqmatch.files import jsonl, tables
from seqmatch.files.rows import key
from seqmatch.files.tables import Row, Table, read_table
from seqmatch.files.text import read_lines, suffix
from seqmatch.matching.entries import by_answer
from seqmatch.matching.faq import ANSWER_COLUMNS, QUESTION_COLUMNS, read_faq
from seqmatch.matching.matcher import ANSWER_LIMIT, QUESTION_LIMIT
from seqmatch.matching.settings import RELATIONS, Relation

_STEMS = (
    "sentence",
    "question",
    "text",
    "query",
    "address",
    "q",
    "s",
    "句子",
    "问题",
    "文本",
    "地址",
)
_TWINS = [
    (f"{s}{a}", f"{s}{b}") for s in _STEMS for a, b in (("1", "2"), ("_1", "_2"), ("_a", "_b"))
]
_SECOND = (*ANSWER_COLUMNS, "candidate", "sentence", "title", "text")
_LABELS = (
    "label",
    "is_duplicate",
    "标签",
    "是否匹配",
    "是否相似",
    "是否相同",
    "score",
    "similarity",
)
_HEADINGS = (*chain(*_TWINS), *QUESTION_COLUMNS, *_SECOND, *_LABELS)

_TRIPLES = (("positive", "negative"), ("pos", "neg"), ("title", "neg_title"))
_FAQ = (*QUESTION_COLUMNS, *ANSWER_COLUMNS)
_HEAD = 200  # rows that tell what the columns are
_WORDINGS = 3  # others of its answer that each wording is paired with

VERDICTS = {
    **dict.fromkeys(("true", "yes", "y", "是", "对", "匹配", "相似", "相同", "相关"), 1.0),
    **dict.fromkeys(("false", "no", "n", "否", "错", "不匹配", "不相似", "不同", "不相关"), 0.0),
}


@dataclass
class Group:
    """A question and its candidates. Labels are as written; a FAQ's are all 1."""

    question: str
    relation: Relation | None  # None where the file does not say
    path: str
    candidates: list[str] = field(default_factory=list)
    labels: list[float | str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def read_groups(
    paths: Sequence[str], *, encoding: str | None = None, sheet: str | None = None
) -> list[Group]:
    """Every file's groups, in order. Raises at the first malformed row."""
    groups: list[Group] = []
    for path in paths:
        merged: dict[tuple[str, Relation | None], Group] = {}
        for part in read_parts(path, encoding=encoding, sheet=sheet):
            group = merged.setdefault((part.question, part.relation), part)
            if group is not part:
                group.candidates += part.candidates
                group.labels += part.labels
                group.lines += part.lines
        if not merged:
            raise SeqmatchError("has no pairs", path=path)
        groups += merged.values()
    return groups


def read_parts(path: str, *, encoding: str | None, sheet: str | None) -> Iterator[Group]:
    """A file's groups as its rows give them, so that a question may come several times."""
    parts = _objects(path, encoding) if _is_json(path, encoding) else _table(path, encoding, sheet)
    for part in parts:
        _check(part)
        yield part


def _is_json(path: str, encoding: str | None) -> bool:
    if suffix(path) in (*jsonl.SUFFIXES, *tables.SUFFIXES):
        return suffix(path) in jsonl.SUFFIXES
    return any(line.startswith('{"') for _, line in islice(read_lines(path, encoding=encoding), 1))


def _check(group: Group) -> None:
    texts = [(group.question, QUESTION_LIMIT), *((c, ANSWER_LIMIT) for c in group.candidates)]
    for text, limit in texts:
        if not isinstance(text, str) or not text.strip():
            fault = "each of the two texts must be text that is not empty"
        elif len(text) > limit:
            fault = f"a text of {len(text):,} characters is over the limit of {limit:,}"
        else:
            continue
        raise SeqmatchError(fault, path=group.path, line=group.lines[0])


def _label(value: Any, path: str, line: int) -> float | str:
    if not isinstance(value, str | int | float) or not (text := str(value).strip()):
        raise SeqmatchError("the label is missing", path=path, line=line)
    try:
        return float(value)
    except (ValueError, OverflowError):
        return text


def _named(names: Sequence[str]) -> tuple[int, int, int | None, Relation | None] | None:
    """Where the two texts and the label are among column names, if the names tell."""
    places = {key(name): at for at, name in reversed(list(enumerate(names)))}

    def find(*wanted: str) -> int | None:
        return next((places[key(name)] for name in wanted if key(name) in places), None)

    label = find(*_LABELS)
    for first, second in _TWINS:
        if (a := find(first)) is not None and (b := find(second)) is not None:
            return a, b, label, None if first.startswith(("s", "t", "句", "文")) else "duplicate"
    if (a := find(*QUESTION_COLUMNS)) is not None and (b := find(*_SECOND)) is not None:
        return a, b, label, "answer" if find(*ANSWER_COLUMNS) is not None else None
    return None


def _objects(path: str, encoding: str | None) -> Iterator[Group]:
    layouts: dict[tuple[str, ...], tuple[int, int, int | None, Relation | None] | None] = {}
    labelled = None
    for line, row in jsonl.read_objects(path, encoding=encoding):
        if not isinstance(row, dict):
            raise SeqmatchError("expected a JSON object", path=path, line=line)
        if (relation := row.get("relation")) not in (None, *RELATIONS):
            raise SeqmatchError("relation must be answer or duplicate", path=path, line=line)
        if listed := _listed(row):
            texts, labels = listed
            if not (
                isinstance(texts, list)
                and isinstance(labels, list)
                and 0 < len(texts) == len(labels)
            ):
                raise SeqmatchError(
                    "candidates and labels must be lists of one length", path=path, line=line
                )
            labels = [x if type(x) is float else _label(x, path, line) for x in labels]
            question = next((row[x] for x in ("question", "query", "anchor") if x in row), "")
            yield Group(question, relation, path, texts, labels, [line] * len(texts))
            continue
        names, values = tuple(row), list(row.values())
        layout = layouts[names] = layouts.get(names) or _named(names)
        if labelled is None:
            labelled = layout is not None and layout[2] is not None
            if not labelled and (layout is None or layout[3] == "answer"):
                yield from _faq(path, encoding, None)
                return
        if layout is None or labelled != (layout[2] is not None):
            raise SeqmatchError("the keys differ from the first row's", path=path, line=line)
        a, b, at, implied = layout
        label = 1.0 if at is None else _label(values[at], path, line)
        yield Group(values[a], relation or implied, path, [values[b]], [label], [line])


def _listed(row: dict[str, Any]) -> tuple[Any, Any] | None:
    """The candidates and labels of a row that has several, unchecked."""
    texts = row.get("candidates", row.get("candidate"))
    if isinstance(texts, list) and all(isinstance(one, dict) for one in texts):
        return [one.get("text") for one in texts], [one.get("label") for one in texts]
    if "candidates" in row or isinstance(texts, list):
        return texts, row.get("labels")
    for names in _TRIPLES:
        if names[1] in row:
            good, bad = (x if isinstance(x, list) else [x] for x in map(row.get, names))
            return good + bad, [1.0] * len(good) + [0.0] * len(bad)
    return None


def _table(path: str, encoding: str | None, sheet: str | None) -> Iterator[Group]:
    table = read_table(Path(path), encoding=encoding, sheet=sheet, expect=_HEADINGS)
    rows = iter(table)
    head = list(islice(rows, _HEAD))
    if not head:
        return
    if table.find(*_HEADINGS) is None and _is_data(table, head):
        # A first row whose label is a slip looks like a header, and must not vanish as one.
        table = read_table(Path(path), encoding=encoding, sheet=sheet, header=False)
        rows = iter(table)
        head = list(islice(rows, _HEAD))
    layout = _named(table.columns) if table.has_header else None
    if layout is None and (table.find(*_FAQ) is None or table.find(*_LABELS) is not None):
        layout = _guessed(table, head, path)
    if layout is None or (layout[3] == "answer" and not _is_label(layout[0], layout[2], head)):
        yield from _faq(path, encoding, sheet)
        return
    a, b, at, relation = layout
    for row in chain(head, rows):
        if row.error:
            raise SeqmatchError(row.error, path=path, line=row.line)
        label = 1.0 if at is None else _label(row.cells[at], path, row.line)
        yield Group(
            row.cells[a].strip(), relation, path, [row.cells[b].strip()], [label], [row.line]
        )


def _is_data(table: Table, head: list[Row]) -> bool:
    """Whether what was taken for a header holds a sentence, or a cell that recurs below."""
    return table.has_header and any(
        len(name.encode()) > 24 or (name and any(row.cells[at] == name for row in head))
        for at, name in enumerate(table.columns)
    )


def _are_degrees(at: int, head: list[Row]) -> bool:
    cells = [row.cells[at].strip().lower() for row in head]
    return 2 * sum(x in VERDICTS or x.replace(".", "").isdigit() for x in cells) > len(cells)


def _is_label(question: int, at: int | None, head: list[Row]) -> bool:
    """Whether a column beside questions and answers judges them, and is not a FAQ's own tag."""
    if at is None:
        return False
    grades, questions = ({row.cells[x].strip().lower() for row in head} for x in (at, question))
    return _are_degrees(at, head) or (2 <= len(grades) <= 5 and 2 * len(questions) <= len(head))


def _guessed(table: Table, head: list[Row], path: str) -> tuple[int, int, int | None, None]:
    """With no known names: two texts, and maybe a label, which may follow a column of ids."""
    sizes = [
        sum(len(row.cells[at].strip().encode()) for row in head) for at in range(len(table.columns))
    ]
    columns = [at for at, size in enumerate(sizes) if size]
    if len(columns) == 4 and all(row.cells[columns[0]].strip().isdigit() for row in head):
        del columns[0]
    label = min(columns[::-1], key=sizes.__getitem__) if len(columns) == 3 else None
    texts = [at for at in columns if at != label and not _are_degrees(at, head)]
    if len(texts) != 2 or len(columns) > 3:
        raise SeqmatchError(
            f"expected two texts and a label in each row, and found {len(texts)} column(s) of "
            "text; with other columns, head these three question, answer and label",
            path=path,
            line=head[0].line,
        )
    return texts[0], texts[1], label, None


def _faq(path: str, encoding: str | None, sheet: str | None) -> Iterator[Group]:
    for rows in by_answer(read_faq(Path(path), encoding=encoding, sheet=sheet)):
        for row in rows:
            if not row.questions or not row.text.strip():
                missing = "answer" if row.questions else "question"
                raise SeqmatchError(f"the row has no {missing}", path=path, line=row.line)
        answer, line = rows[0].text, rows[0].line or 0
        wordings = list(dict.fromkeys(question for row in rows for question in row.questions))
        for at, wording in enumerate(wordings):
            if answer not in wordings:  # as it is in a table of wordings alone
                yield Group(wording, "answer", path, [answer], [1.0], [line])
            if others := (wordings[at + 1 :] + wordings[:at])[:_WORDINGS]:
                ones: list[float | str] = [1.0] * len(others)
                yield Group(wording, "duplicate", path, others, ones, [line] * len(others))
