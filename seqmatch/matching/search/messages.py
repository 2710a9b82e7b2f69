"""Find what a message asks: leave out its small talk, and keep each clause as a question too."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from seqmatch.matching.network import Reading
from seqmatch.matching.search.collection import Collection
from seqmatch.matching.search.weights import Weights
from seqmatch.runtime.batching import ranges
from seqmatch.text.units import Floats, Ints, Units

_CLAUSES = 6  # of a long message, the longest are searched by themselves
_SHORTEST = 3  # characters of such a clause
_LEEWAY = 0.15  # of chances of small talk, within which two clauses count alike
_OFF_SUBJECT = 8.0  # what a cosine with the FAQ is worth, as a logit of small talk
_MARKS = ",;!?。~…\n\t "
_ALSO = "(?:还有|另外|以及|顺便|再问)"
_SEVERAL = re.compile(rf".{{4}}{_ALSO}.{{4}}|[?吗].{{4,}}[?吗]")  # signs of a second question
_OPENING = re.compile(rf"^{_ALSO}(?:就是|问?一?下)?(?=.{{4}})")
# A clause ends after punctuation, at a space in Chinese, or where an unmarked question follows.
_END = re.compile(
    r"(?:[;!?。~…\n\t]|,(?!\d{3}(?!\d))|(?<=[一-鿿])[ .](?= *[一-鿿]{2}))[,;!?。~…\s]*"
    r"|(?<=[一-鿿]{3}[吗呢])(?=[一-鿿]{4})|(?<=[一-鿿]{4})(?=" + _ALSO + "[一-鿿]{4})"
)


@dataclass(frozen=True)
class Questions:
    """What some messages ask. First comes each message without its small talk, then the clauses."""

    texts: list[str]
    owners: Ints  # the message that each comes from
    reading: Reading
    vectors: Floats
    asides: Floats  # the chance that each is only small talk
    messages: int

    @property
    def several(self) -> list[bool]:
        """For each, whether it is a clause of a message that seems to ask more than one thing."""
        wholes = (self.texts[at] for at in self.owners[self.messages :].tolist())
        return [False] * self.messages + [bool(_SEVERAL.search(text)) for text in wholes]


def clauses(text: str) -> list[str]:
    """The parts of a folded text that have words, each with its closing punctuation."""
    cuts = [0, *(found.end() for found in _END.finditer(text)), len(text)]
    return [text[a:b] for a, b in pairwise(cuts) if any(map(str.isalnum, text[a:b]))]


def questions_of(messages: Sequence[str], collection: Collection, weights: Weights) -> Questions:
    read = collection.matcher.read_questions
    cores: list[str] = []
    parts: list[list[str]] = []
    for message in messages:
        listed = collection.topics.listed(message)  # the FAQ's own wording is taken as it is
        text = message if listed else collection.speller.mended(message)
        found = [] if listed else clauses(text)
        cores.append("".join(found).rstrip(", ") or text)
        parts.append(found if len(found) > 1 else [])

    texts, owners = [], [*range(len(messages))]
    if said := [_OPENING.sub("", part.strip(_MARKS)) for found in parts for part in found]:
        pieces, chosen, first = read(said), [], 0
        asides = _asides(pieces.text_vectors(), parts, collection, weights).tolist()
        for owner, found in enumerate(parts):
            places = range(first, first + len(found))
            # If all the clauses look like small talk, those that look least so are the question.
            most = max(weights.aside_threshold, _LEEWAY + min(asides[first : places.stop] or [0]))
            kept = [at for at in places if asides[at] <= most]
            if len(kept) < len(found):
                cores[owner] = "".join(found[at - first] for at in kept).rstrip(", ")
            if len(kept) > 1:
                longest = sorted(kept, key=lambda at: -len(said[at]))[:_CLAUSES]
                searched = [at for at in longest if len(said[at]) >= _SHORTEST]
                chosen += searched
                owners += [owner] * len(searched)
            first += len(found)
        texts = [said[at] for at in chosen]
    reading = read(cores)
    if texts:
        reading = _joined(reading, pieces, np.array(chosen))
    vectors = reading.text_vectors()
    found_asides = weights.asides(vectors)
    return Questions(cores + texts, np.array(owners), reading, vectors, found_asides, len(cores))


def _asides(
    vectors: Floats, parts: list[list[str]], collection: Collection, weights: Weights
) -> Floats:
    """The chance that each clause of `parts` is small talk.

    Small talk can be on any subject. So the chance rises as a clause lies further from the FAQ
    than its message's nearest clause. It never falls, or a greeting might get the answer.
    """
    nearness = collection.vectors.nearness(vectors)
    counts = np.array([len(found) for found in parts if found])
    nearest = np.maximum.reduceat(nearness, counts.cumsum() - counts).repeat(counts)
    return weights.asides(vectors, _OFF_SUBJECT * (nearest - nearness))


def _joined(first: Reading, second: Reading, chosen: Ints) -> Reading:
    """All the texts of `first`, then the `chosen` ones of `second`, without reading them again."""
    a, b = first.units, second.units
    lengths, counts = b.lengths[chosen], np.diff(second.offsets)[chosen]
    rows, windows = ranges(b.offsets[chosen], lengths), ranges(second.offsets[chosen], counts)
    offsets = np.append(a.offsets, len(a.keys) + lengths.cumsum())
    names = "ids", "keys", "starts", "ends"
    ids, keys, starts, ends = (np.concatenate([getattr(a, x), getattr(b, x)[rows]]) for x in names)
    moved = (offsets[len(a.lengths) : -1] - b.offsets[chosen]).repeat(counts)
    return Reading(
        units=Units(ids, keys, starts, ends, offsets),
        offsets=np.append(first.offsets, first.offsets[-1] + counts.cumsum()),
        sources=np.append(first.sources, second.sources[windows] + moved),
        firsts=np.append(first.firsts, second.firsts[windows] + len(first.states)),
        lengths=np.append(first.lengths, second.lengths[windows]),
        states=np.vstack([first.states, second.states]),
        vectors=np.vstack([first.vectors, second.vectors[windows]]),
    )
