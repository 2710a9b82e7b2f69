"""Compare addresses: MGSC reads them in one spelling, and their parsed parts can overrule it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from hashlib import shake_128
from itertools import product

import numpy as np

from seqmatch.address.divisions import Place
from seqmatch.matching.address_evidence import CLASSES, shipped_evidence
from seqmatch.matching.address_numbers import (
    BUILDING,
    FLOOR,
    ROOM,
    STREET,
    UNIT,
    rivals,
    unmatched,
)
from seqmatch.matching.address_sites import WIDE, Site, SiteReader
from seqmatch.matching.network import Network, Reading, unit_length
from seqmatch.text.units import Floats, Ints

_SURE = 10.0  # the lead, in logits, of what a rule decides


class Verdict(IntEnum):
    OPEN = 0  # the network decides
    SAME = 1
    NOT_SAME = 2
    ELSEWHERE = 3


@dataclass(frozen=True)
class SiteReading(Reading):
    sites: Sequence[Site]

    def text_vectors(self) -> Floats:
        """With a hash of the door mixed in, or a room's neighbours would crowd out its twin."""
        vectors = super().text_vectors()
        count, dim = vectors.shape
        hashes = b"".join(shake_128(site.door.encode()).digest(dim) for site in self.sites)
        signs = (np.frombuffer(hashes, np.int8).reshape(count, dim) < 0) - np.float32(0.5)
        vectors += signs * (2.6 / dim**0.5) * vectors.any(axis=1, keepdims=True)
        return unit_length(vectors)


class Addresses(SiteReader):
    """What a matcher does differently for addresses."""

    def as_read(self, texts: Sequence[str]) -> list[str]:
        return [site.text for site in self.sites(texts)]

    def read(self, network: Network, texts: Sequence[str], window: int) -> SiteReading:
        sites = self.sites(texts)
        return SiteReading(**vars(network.read([x.text for x in sites], window)), sites=sites)

    def judge(
        self,
        logits: Floats,
        classes: Sequence[str],
        readings: tuple[Reading, Reading],
        pairs: tuple[Ints, Ints],
    ) -> tuple[Floats, list[Verdict]]:
        """MGSC's logits, averaged with the elements' if its classes are theirs; and verdicts."""
        left, right = readings
        assert isinstance(left, SiteReading) and isinstance(right, SiteReading)
        both = [(left.sites[i], right.sites[j]) for i, j in zip(*pairs, strict=True)]
        if both and classes == CLASSES:
            logits = (logits + shipped_evidence().logits(both)) / 2
        return logits, [verdict(a, b) for a, b in both]

    def possible(
        self, texts: Sequence[str], pairs: Sequence[tuple[int, int]]
    ) -> list[tuple[int, int]]:
        """The pairs that no rule keeps apart, which costs far less to tell than a score."""
        sites = self.sites(texts)
        return [(i, j) for i, j in pairs if verdict(sites[i], sites[j]) <= Verdict.SAME]

    def overruled(self, logits: Floats, found: Ints) -> Floats:
        """Logits [pairs, outputs] that obey the verdicts. Outputs run from same to different."""
        if logits.shape[1] == 1:
            two = self.overruled(np.concatenate([logits, np.zeros_like(logits)], axis=1), found)
            return two[:, :1] - two[:, 1:]
        logits = logits.copy()
        total = np.logaddexp.reduce(logits, axis=1)
        rows = found == Verdict.NOT_SAME
        logits[rows, 1] = np.logaddexp(logits[rows, 0], logits[rows, 1])
        logits[rows, 0] -= _SURE
        for settled, output in ((Verdict.SAME, 0), (Verdict.ELSEWHERE, -1)):
            logits[found == settled, output] = total[found == settled] + _SURE
        return logits


def verdict(a: Site, b: Site) -> Verdict:
    """What the parsed parts settle. The order of the two makes no difference."""
    if not _in_one(a, b, WIDE):
        return Verdict.ELSEWHERE
    if not _in_one(a, b, (*WIDE, "town")):
        return Verdict.NOT_SAME
    a, b = sorted((a, b), key=lambda site: site.numbers)
    ours, theirs = unmatched(a.numbers, b.numbers)
    if any(rivals(x, y) for x, y in product(ours, theirs)):
        return Verdict.NOT_SAME
    for extra, own, other in ((ours, a, b), (theirs, b, a)):
        # A room is not its building, nor is building 3A building 3.
        ends_in_number = own.text.rstrip(ROOM + STREET)[-1:].isascii()  # and in no shop's name
        told = {x.kind for x in other.numbers} & {BUILDING, UNIT, FLOOR}
        if any(x.kind in told or (x.kind == ROOM and ends_in_number) for x in extra):
            return Verdict.NOT_SAME
    return Verdict.SAME if not ours + theirs and _same_words(a, b) else Verdict.OPEN


def _same_words(a: Site, b: Site) -> bool:
    """But for a city that was read as part of a name, as in 南京和平花园."""
    short, long = sorted((a.words, b.words), key=len)
    lead = long.removesuffix(short)
    cities = (place.city.name for place in (*a.places, *b.places) if place.city)
    return bool(short) and long.endswith(short) and (not lead or f"{lead}市" in cities)


def _in_one(a: Site, b: Site, levels: Sequence[str]) -> bool:
    """Whether the two may lie in one division, at each of `levels` that both name."""

    def agree(x: Place, y: Place) -> bool:
        both = ((getattr(x, level), getattr(y, level)) for level in levels)
        return all(not ours or not theirs or ours == theirs for ours, theirs in both)

    return not (a.places and b.places) or any(agree(x, y) for x, y in product(a.places, b.places))
