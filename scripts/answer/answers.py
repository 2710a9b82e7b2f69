"""Questions with sentences that answer them, and sentences that only name their subject."""

import random
from collections import defaultdict
from collections.abc import Iterator

from sklearn.feature_extraction.text import TfidfVectorizer

from scripts.answer import sources
from scripts.answer.sources import Intent, Judged
from scripts.public import objects
from seqmatch.matching.search.collection import highest
from seqmatch.matching.search.topics import PASSAGE

_NAMED = ("{s}的{a}是{v}。", "{s}{a}为{v}。", "{s}，{a}{v}。", "{v}是{s}的{a}。")
_UNNAMED = ("它的{a}是{v}。", "{a}：{v}", "{a}为{v}。", "其{a}是{v}。", "{a}{v}")
_INTRODUCTIONS = ("{s}", "{s}简介", "{s}很有名。", "下面介绍{s}。", "{s}是{v}。", "{s}，又称{v}。")
_QUESTIONS = 500  # of each public FAQ

Rivals = Iterator[tuple[Intent, list[Intent]]]


def facts(count: int, rng: random.Random) -> Iterator[Judged]:
    """KgCLUE's questions, with each fact put as a sentence that may leave its subject out."""
    rows = []
    for row in objects("kbqa", "kgclue-train.json"):
        subject, attribute, value = (part.strip() for part in row["answer"].split("|||")[:3])
        rows.append((row["question"], subject.partition("（")[0], attribute, value[:24]))
    alike = defaultdict(list)
    for row in rows:
        alike[row[2]].append(row)
    for question, subject, attribute, value in rng.sample(rows, count):
        right = rng.choice(_UNNAMED * 2 + _NAMED).format(s=subject, a=attribute, v=value)
        wrong = [
            rng.choice(forms).format(s=subject, a=other[2], v=other[3])
            for forms in (_NAMED, _UNNAMED, _INTRODUCTIONS)
            if not {*(other := rng.choice(rows))[2]} & {*attribute}
        ]
        if (other := rng.choice(alike[attribute]))[1] != subject and rng.random() < 0.5:
            wrong.append(rng.choice(_NAMED).format(s=other[1], a=attribute, v=other[3]))
        yield Judged("kbqa", "answer", question, [right, *wrong], [1.0, *[0.0] * len(wrong)])


def faq_answers(rng: random.Random) -> Iterator[Judged]:
    """A question, its answer, and the answers of its FAQ that are most easily taken for it."""
    for name, entries in sources.training_faqs().items():
        if entries[0].group >= 0:
            name, rows = "written-faq", _neighbouring(entries, rng)
        else:
            count = len(entries) if name == "insurance-zhidao" else min(len(entries), _QUESTIONS)
            rows = _recalled(entries, count, rng)
        for entry, near in rows:
            wrong = [x.answer[:PASSAGE] for x in near if x.answer != entry.answer]
            question, texts = rng.choice(entry.questions)[:60], [entry.answer[:PASSAGE], *wrong]
            yield Judged(name, "answer", question, texts, [1.0, *[0.0] * len(wrong)])


def _neighbouring(entries: list[Intent], rng: random.Random) -> Rivals:
    for entry in entries:
        near = [x for x in entries if x.group == entry.group]
        yield entry, [*rng.sample(near, min(3, len(near))), rng.choice(entries)]


def _recalled(entries: list[Intent], count: int, rng: random.Random) -> Rivals:
    """`count` entries, each with some of the answers that a search would put beside its own."""
    terms = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True)
    answers = terms.fit_transform([x.answer[:PASSAGE] for x in entries]).T.tocsr()
    for entry in rng.sample(entries, count):
        overlaps = (terms.transform(entry.questions[:1]) @ answers).toarray()[0]
        yield entry, [entries[at] for at in rng.sample(highest(overlaps, 20).tolist(), 3)]
