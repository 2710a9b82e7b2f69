"""Write the labelled pairs of the recipe: train.jsonl and dev.jsonl."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path

from scripts.answer import answers, duplicates, sources
from scripts.answer.sources import Judged
from scripts.public import comma, tsv
from seqmatch.matching.matcher import Matcher
from seqmatch.text.units import Floats

# Groups of each labelled set. The others are taken whole.
_GROUPS = {"cmrc2018": 2200, "drcd": 1000, "xquad-zh": 150, "dureader": 250, "beike-qa": 800}
_GROUPS |= {"chip-sts": 3000}
# The starting model's part in a label. It was trained on far more pairs than a build on a CPU
# reads, and its scores keep what it learnt from them.
_KEPT = dict.fromkeys(_GROUPS, 0.6) | {"bq": 0.4, "wordings": 0.25, "written-faq": 0.3}
_KEPT |= {"insurance-zhidao": 0.3, "edited": 0.1, "reworded": 0.3, "written-passages": 0.1}
_KEPT |= {"neighbours": 0.5}
_CANDIDATES = 6  # of a passage: the right sentences, the likeliest wrong ones, and two others


def _labelled(scale: float, rng: random.Random) -> Iterator[Judged]:
    groups = [*sources.labelled(), *answers.faq_answers(rng), *answers.facts(3500, rng)]
    taken: Counter[str] = Counter()
    for group in rng.sample(groups, round(scale * len(groups))):
        taken[group.source] += 1
        if taken[group.source] <= _GROUPS.get(group.source, len(groups)):
            yield group


def _usable(groups: Iterable[Judged]) -> Iterator[Judged]:
    """Without held-out texts, and without the held-out pairs that training texts happen to form."""
    for group in groups:
        kept = [
            at
            for at, text in enumerate(group.candidates)
            if sources.allowed(text)
            and sources.pair_key(group.question, text) not in sources.test_pairs()
        ]
        if kept and sources.allowed(group.question):
            yield group.take(kept)


def _softened(groups: list[Judged], start: Matcher, rng: random.Random) -> Iterator[Judged]:
    """With the scores of `start` mixed into the labels, and filling in those that are missing."""
    yield from (group for group in groups if group.relation == "contradiction")
    for relation in ("answer", "duplicate"):
        ours = [group for group in groups if group.relation == relation]
        judge = Matcher(start.network).with_relation(relation)
        judge.settings = replace(judge.settings, calibration={})  # the labels are for raw logits
        found = judge.judge_many((group.question, group.candidates) for group in ours)
        for group, scores in zip(ours, found, strict=True):
            kept = _KEPT.get(group.source, 0)
            labels: list[float | None] = [
                round(score if label is None else kept * score + (1 - kept) * label, 3)
                for score, label in zip(scores[:, 0].tolist(), group.labels, strict=True)
            ]
            yield _shortened(replace(group, labels=labels), rng)


def _shortened(group: Judged, rng: random.Random) -> Judged:
    if group.relation != "answer" or len(group.labels) <= _CANDIDATES:
        return group
    order = sorted(range(len(group.labels)), key=lambda at: -(group.labels[at] or 0))
    return group.take(order[: _CANDIDATES - 2] + rng.sample(order[_CANDIDATES - 2 :], 2))


def _dev(scale: float, rng: random.Random) -> list[Judged]:
    dbqa = [[q, a, label] for label, q, a in tsv("nlpcc-dbqa", "nlpcc2017.dbqa.dev") if a.strip()]
    groups = sources.grouped("dev", "answer", dbqa)
    groups += sources.grouped("dev", "duplicate", comma("bq", "dev.csv")[:3000])
    groups += duplicates.dev(rng)
    return rng.sample(groups, max(round(scale * len(groups)), 200))


def write(
    folder: Path, texts: list[str], vectors: Floats, start: Matcher | None, scale: float
) -> None:
    """`texts` and `vectors` are the teacher's, and `start` is the starting model."""
    rng = random.Random(1)
    made = [*duplicates.training(texts, vectors, scale, rng)]
    if scale < 1:
        made = rng.sample(made, min(len(made), round(scale * 150_000)))
    groups = [*_usable([*_labelled(scale, rng), *made])]
    train = _softened(groups, start, rng) if start else (_shortened(x, rng) for x in groups)
    for name, each in (("train", train), ("dev", _dev(scale, rng))):
        sizes: Counter[str] = Counter()
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            for group in each:
                if known := [at for at, label in enumerate(group.labels) if label is not None]:
                    print(json.dumps(asdict(group.take(known)), ensure_ascii=False), file=file)
                    sizes[f"{group.source} {group.relation}"] += len(known)
        print(f"  {name}: {dict(sizes)}", flush=True)
