"""Pairs of questions, labelled as duplicates and as contradictions."""

import random
from collections.abc import Iterator

import numpy as np

from scripts.answer import chats, edits, opposites, sources
from scripts.answer.opposites import COMPATIBLE, DIFFERENT, OPPOSITE, OTHER, SAME, Contrast, Kind
from scripts.answer.sources import Judged
from seqmatch.matching.search.collection import highest
from seqmatch.text.units import Floats
from seqmatch.training.distillation.noise import Noise, order_number

# From the teacher's cosine to the chance of a duplicate, judged by eye on a sample of its pairs.
_EVEN, _SPREAD = 0.88, 0.035


def judged(source: str, contrast: Contrast, share: float, rng: random.Random) -> Iterator[Judged]:
    """A group for each relation. One with no contradiction gets that group `share` of the time."""
    kinds = {text: kind for text, kind in contrast.candidates.items() if text != contrast.question}
    # An unknown duplicate label is left for the starting model to fill in.
    yield Judged(source, "duplicate", contrast.question, [*kinds], [x[0] for x in kinds.values()])
    known: dict[str, float | None] = {
        x: kind[1] for x, kind in kinds.items() if kind[1] is not None
    }
    if any(known.values()) or rng.random() < share:
        yield Judged(source, "contradiction", contrast.question, [*known], [*known.values()])


def noisy(contrast: Contrast, noise: Noise, rng: random.Random) -> Contrast:
    """Some of the time, with the question as a real message might put it."""
    if rng.random() < 0.8:
        return contrast
    return Contrast(noise(contrast.question, rng), contrast.candidates | {contrast.question: SAME})


def written_pairs(rng: random.Random, *, dev: bool) -> Iterator[Contrast]:
    for at, (same, others) in enumerate(sources.written_sets("pairs")):
        if (at % 20 == 0) == dev:
            kinds = dict.fromkeys(same, SAME)
            for other in others:
                opposite = any(edits.contradicts(text, other) for text in same)
                kinds[other] = OPPOSITE if opposite else DIFFERENT
            yield from (Contrast(text, kinds) for text in rng.sample(same, min(2, len(same))))


def wordings(rng: random.Random) -> Iterator[Contrast]:
    """A FAQ's wordings of one entry, and chat messages of one intent, never contradict."""
    for entries in sources.training_faqs().values():
        for entry in entries if entries[0].group >= 0 else ():
            near = [x for x in entries if x.group == entry.group and x is not entry]
            for question in rng.sample(entry.questions, min(2, len(entry.questions))):
                kinds = {rng.choice(entry.questions): (0.9, 0.0) for _ in range(2)}
                others = [rng.choice(x.questions) for x in rng.sample(near, min(2, len(near)))]
                yield Contrast(question, {**kinds, **dict.fromkeys(others, DIFFERENT)})
    for intents in chats.intents().values():
        for intent in intents:
            for question in rng.sample(intent.questions, min(24, len(intent.questions))):
                mates = rng.sample(intent.questions, min(3, len(intent.questions)))
                loose: dict[str, Kind] = {
                    x: COMPATIBLE for x in mates if not edits.contradicts(question, x)
                }
                stranger = rng.choice([x for x in intents if x is not intent])
                yield Contrast(question, loose | {rng.choice(stranger.questions): OTHER})


def neighbours(texts: list[str], vectors: Floats, count: int) -> Iterator[Contrast]:
    """The first `count` texts, each with two that the teacher puts close to it.

    The teacher's cosine says how far they are duplicates. Real texts that are alike seldom
    contradict each other, so these also teach when not to say so.
    """
    for start in range(0, min(count, len(texts)), 500):
        cosines = vectors[start : min(start + 500, count)] @ vectors.T
        for at, row in enumerate(cosines, start):
            near = highest(row, 4)[1::2]
            chances = 1 / (1 + np.exp((_EVEN - row[near]) / _SPREAD))
            kinds: dict[str, Kind] = {
                texts[x]: (None, None) if edits.contradicts(texts[at], texts[x]) else (chance, 0.0)
                for x, chance in zip(near, chances.tolist(), strict=True)
            }
            yield Contrast(texts[at], kinds)


def orders(question: str, rng: random.Random) -> Contrast:
    """Two orders are two matters, though neither message contradicts the other."""
    ours, theirs = order_number(rng), order_number(rng)
    if rng.random() < 0.6:
        theirs = ours[:-4] + f"{(int(ours[-4:]) + rng.randrange(1, 10_000)) % 10_000:04}"
    form = rng.choice(("{0} {1}", "{0}，{1}", "{1} {0}", "{0}{1}"))
    same = edits.edited(question, rng).candidates
    reworded = next((text for text, kind in same.items() if kind == SAME), question)
    kinds = {form.format(ours, reworded): SAME, form.format(theirs, question): OTHER}
    return Contrast(form.format(ours, question), kinds)


def training(
    texts: list[str], vectors: Floats, scale: float, rng: random.Random
) -> Iterator[Judged]:
    """Every group. `texts` are the teacher's, in random order, and `vectors` its reduced ones."""
    noise = Noise(texts)
    short = [at for at, text in enumerate(texts) if 5 <= len(text) <= 24]
    real = [texts[at] for at in short]

    def size(full: int) -> int:
        return max(round(full * scale), 10)

    changed = [edits.edited(text, rng) for text in real[: size(70_000)]]
    # Each source, with the share of its groups without a contradiction that also teach that.
    found = {
        "opposites": (opposites.generated(size(11_000), rng, dev=False), 1.0),
        "written-pairs": (written_pairs(rng, dev=False), 0.7),
        "wordings": (wordings(rng), 0.7),
        "edited": ([x for x in changed if OPPOSITE in x.candidates.values()][: size(9_000)], 1.0),
        "reworded": ([x for x in changed[::-1] if len(x.candidates) > 2][: size(6_000)], 0.1),
        "neighbours": (neighbours(real, vectors[short], size(20_000)), 0.35),
        "orders": ([orders(text, rng) for text in real[-size(900) :]], 0.5),
    }
    for source, (contrasts, share) in found.items():
        for contrast in contrasts:
            yield from judged(source, noisy(contrast, noise, rng), share, rng)


def dev(rng: random.Random) -> Iterator[Judged]:
    for contrast in (*opposites.generated(300, rng, dev=True), *written_pairs(rng, dev=True)):
        yield from judged("dev", contrast, 1.0, rng)
