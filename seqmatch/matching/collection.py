"""Entries laid out for search, and the quick evidence that a question gives for each of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seqmatch.errors import SeqmatchError
from seqmatch.matching.entries import Entry, by_answer, canonical
from seqmatch.matching.lexicon import Lexicon
from seqmatch.matching.matcher import ANSWER_LIMIT, QUESTION_LIMIT, Matcher
from seqmatch.runtime.batching import chunked
from seqmatch.text.normalize import check_text
from seqmatch.text.units import Floats, Ints

KINDS = ("answers", "questions", "both")  # what a topic has to be found by
EVIDENCE = (
    *("answer cosine", "answer bm25"),
    *("wording cosine", "wording bm25", "centre cosine", "pooled bm25"),
)

_CHUNK = 50_000  # characters encoded at once


@dataclass(frozen=True)
class Evidence:
    topics: Floats  # [EVIDENCE, topics]
    wordings: Floats  # how near each wording is, for choosing among those of a topic


class Collection:
    """Rows that give one answer make one topic. Topic t has `wordings[starts[t]:starts[t + 1]]`."""

    def __init__(
        self, entries: Sequence[Entry], matcher: Matcher, vectors: Floats | None = None
    ) -> None:
        self.matcher = matcher
        self.firsts: list[Entry] = []  # each topic's first row
        self.answers: list[str] = []  # empty where there is none, or none that the model can judge
        self.wordings: list[str] = []
        self.rows: list[Entry] = []  # of each wording
        starts = [0]
        for rows in by_answer(map(_checked, entries)):
            answer, wordings = self._columns(rows)
            if answer or wordings:
                self.firsts.append(rows[0])
                self.answers.append(answer)
                self.wordings += wordings
                self.rows += wordings.values()
                starts.append(len(self.wordings))
        self.starts = np.array(starts)
        sizes = np.diff(self.starts)
        has_answer = np.array([bool(answer) for answer in self.answers], bool)
        self.kinds = np.where(sizes > 0, 1 + has_answer, 0)
        self._answered, self._asked = has_answer.nonzero()[0], sizes.nonzero()[0]

        vocabulary, answers = matcher.network.vocabulary, list(filter(None, self.answers))
        self.answer_terms = Lexicon(answers, vocabulary)
        self.wording_terms = self._pooled_terms = Lexicon(self.wordings, vocabulary)
        if sizes.max(initial=0) > 1:
            pooled = ("\n".join(self.wordings[starts[t] : starts[t + 1]]) for t in self._asked)
            self._pooled_terms = Lexicon(pooled, vocabulary)
        self.vectors = self._embed(answers + self.wordings) if vectors is None else vectors
        if self.vectors.shape != (len(answers) + len(self.wordings), matcher.network.dim):
            raise SeqmatchError("the vectors do not fit the entries; build the index again")

    def __len__(self) -> int:
        return len(self.firsts)

    def evidence(self, keys: Ints, vector: Floats) -> Evidence:
        """For one question, given as its `Units.keys` and its vector."""
        topics = np.zeros((len(EVIDENCE), len(self)), np.float32)
        answers, wordings = np.split(self.vectors @ vector, [len(self._answered)])
        topics[0, self._answered] = answers
        topics[1, self._answered] = self.answer_terms.cover(keys)
        cover = pooled = self.wording_terms.cover(keys)
        if self._pooled_terms is self.wording_terms:  # no topic has a second wording
            topics[2:, self._asked] = wordings, cover, wordings, cover
        else:
            firsts, pooled = self.starts[self._asked], self._pooled_terms.cover(keys)
            best = (np.maximum.reduceat(values, firsts) for values in (wordings, cover))
            centre = np.add.reduceat(wordings, firsts) / self._spread
            topics[2:, self._asked] = *best, centre, pooled
        return Evidence(topics, wordings + cover / 2)

    def spelt_like(self, question: str, evidence: Evidence) -> int | None:
        """The first wording that is the question itself."""
        wanted, count = canonical(question), min(len(self.wordings), 32)
        near = np.argpartition(-evidence.wordings, count - 1)[:count].tolist() if count else []
        return next((at for at in sorted(near) if canonical(self.wordings[at]) == wanted), None)

    @cached_property
    def _spread(self) -> Floats:
        """The length of the sum of each topic's wordings."""
        sums = np.add.reduceat(self.vectors[len(self._answered) :], self.starts[self._asked])
        lengths: Floats = np.sqrt(np.einsum("ij,ij->i", sums, sums) + 1e-8)
        return lengths

    def _columns(self, rows: list[Entry]) -> tuple[str, dict[str, Entry]]:
        """A topic's answer, and its wordings with their rows, as this model can use them."""
        wordings: dict[str, Entry] = {}
        for row in rows:
            for wording in filter(str.strip, row.questions):
                wordings.setdefault(wording, row)
        answer = rows[0].answer if rows[0].answer.strip() else ""
        if answer and not wordings and self.matcher.relation == "duplicate":
            _check(answer, QUESTION_LIMIT, rows[0])
            return "", {answer: rows[0]}  # to such a model, plain lines are questions
        judged = self.matcher.relation == "answer" or "answer" in self.matcher.settings.relations
        return answer if judged else "", wordings

    def _embed(self, texts: list[str]) -> Floats:
        vectors, at = np.empty((len(texts), self.matcher.network.dim), np.float32), 0
        for chunk in chunked(texts, len, _CHUNK):
            # Rounded as a saved index holds them, so that saving changes no result.
            vectors[at : at + len(chunk)] = self.matcher.embed(chunk).astype(np.float16)
            at += len(chunk)
        return vectors


def _checked(entry: Entry) -> Entry:
    _check(entry.text, ANSWER_LIMIT, entry)
    for wording in entry.questions:
        _check(wording, QUESTION_LIMIT, entry)
    return entry


def _check(text: str, limit: int, entry: Entry) -> None:
    try:
        check_text(text, limit)
    except SeqmatchError as error:
        raise SeqmatchError(error.reason, line=entry.line) from None
