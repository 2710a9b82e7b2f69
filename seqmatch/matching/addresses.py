"""Compare addresses: MGSC reads them in one spelling, and their parsed parts can overrule it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from hashlib import shake_128
from itertools import product

import numpy as np

from seqmatch.address.divisions import Place, Resolution, Resolver
from seqmatch.address.parser import AddressParser
from seqmatch.address.phones import find_phones
from seqmatch.address.results import Parsed
from seqmatch.matching.address_numbers import (
    BUILDING,
    FLOOR,
    INDOORS,
    ROOM,
    STREET,
    UNIT,
    Number,
    read_numbers,
    rivals,
    tidy,
    unmatched,
)
from seqmatch.matching.network import Network, Reading
from seqmatch.text.normalize import INVISIBLE, fold
from seqmatch.text.units import Floats, Ints

_REMEMBERED = 100_000  # addresses; dedupe and search meet each many times
_SURE = 10.0  # the lead, in logits, of what a rule decides
_MOST_NUMBERS = 40  # more are not one address, and comparing them takes quadratic time
_CLAUSE_END = re.compile(r"[\s,;:。、!?()【】]+")
_BARE_DOOR = re.compile(r"-?[a-w]?-?[0-9]{1,4}(-[0-9]{1,4})*[a-z]?")
_WIDE = ("province", "city", "district")


class Verdict(IntEnum):
    OPEN = 0  # the network decides
    SAME = 1
    NOT_SAME = 2
    ELSEWHERE = 3


@dataclass(frozen=True, slots=True)
class Site:
    """What an address says of its place, without the name, the phone and the spelling."""

    text: str  # what MGSC reads: all below the district
    words: str  # that without its numbers
    numbers: tuple[Number, ...]
    places: tuple[Place, ...]  # the divisions that it may be in

    @property
    def door(self) -> str:
        """The numbers that every writing has: the first and last indoors, or the street's."""
        values = [x.value for x in self.numbers if x.kind in INDOORS]
        values = values or [x.value for x in self.numbers if x.kind == STREET]
        return " ".join(values[:1] + values[-1:])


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
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-8)
        return vectors


class Addresses:
    """Turns texts into sites. Threads can share one."""

    def __init__(self) -> None:
        self._parser, self._resolver = AddressParser.load(), Resolver.load()
        self._known: dict[str, Site] = {}

    def sites(self, texts: Sequence[str]) -> list[Site]:
        if len(self._known) > _REMEMBERED:
            self._known = {}
        known = self._known
        for parsed in self._parser.read_many(dict.fromkeys(t for t in texts if t not in known)):
            known[parsed.text] = self._site(parsed)
        return [known[text] for text in texts]

    def as_read(self, texts: Sequence[str]) -> list[str]:
        return [site.text for site in self.sites(texts)]

    def read(self, network: Network, texts: Sequence[str], window: int) -> SiteReading:
        sites = self.sites(texts)
        return SiteReading(**vars(network.read([x.text for x in sites], window)), sites=sites)

    def verdicts(self, left: Reading, right: Reading, pairs: tuple[Ints, Ints]) -> list[Verdict]:
        assert isinstance(left, SiteReading) and isinstance(right, SiteReading)
        return [verdict(left.sites[i], right.sites[j]) for i, j in zip(*pairs, strict=True)]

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

    def _site(self, parsed: Parsed) -> Site:
        folded = _address_in(parsed)
        known = [one.resolution for one in parsed.addresses if fold(one.text) == folded]
        resolution = known[0] if known else self._resolver.resolve(folded)
        below = tidy(_below_district(folded, resolution).replace(INVISIBLE, ""))
        text, words, numbers = read_numbers(below or resolution.place.name or tidy(folded))
        places = () if resolution.conflicts else resolution.candidates or (resolution.place,)
        return Site(text, words, numbers[-_MOST_NUMBERS:], places)


def verdict(a: Site, b: Site) -> Verdict:
    """What the parsed parts settle. The order of the two makes no difference."""
    if not _in_one(a, b, _WIDE):
        return Verdict.ELSEWHERE
    if not _in_one(a, b, (*_WIDE, "town")):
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
    return Verdict.SAME if a.words == b.words and a.words and not ours + theirs else Verdict.OPEN


def _address_in(parsed: Parsed) -> str:
    """The folded address of a pasted order, or the whole text if it may all be address."""
    whole = fold(parsed.text)
    for phone in find_phones(whole):
        whole = whole[: phone.start].ljust(phone.end) + whole[phone.end :]
    wanted = [one for one in parsed.addresses if one.role in (None, "recipient")]
    if len(wanted) != 1:
        return whole
    (address,) = wanted
    start, end = min(address.spans)[0], max(address.spans)[1]
    before, after = _CLAUSE_END.split(whole[:start]), _CLAUSE_END.split(whole[end:])
    text = fold(address.text)
    if not (address.phone or address.role):  # what touches a bare address is part of it
        text = whole[start:end] + after.pop(0)
        text = text if address.name else before.pop() + text
    # Nothing that may be a door's number is dropped on the tagger's word alone.
    rest = [*filter(None, after)]
    doors = [clause for clause in rest[:1] if _BARE_DOOR.fullmatch(clause)]
    if len(parsed.addresses) == 1:
        doors += filter(_has_door, before + rest)
    return " ".join([text, *dict.fromkeys(doors)])


def _has_door(clause: str) -> bool:
    return any(x.kind in (BUILDING, UNIT, FLOOR, ROOM) for x in read_numbers(tidy(clause))[2])


def _below_district(folded: str, resolution: Resolution) -> str:
    for label, start, end in reversed(resolution.mentions):
        if label in _WIDE and end <= resolution.end and not resolution.conflicts:
            folded = f"{folded[:start]} {folded[end:]}"
    return folded.lstrip().removeprefix("中国 ")


def _in_one(a: Site, b: Site, levels: Sequence[str]) -> bool:
    """Whether the two may lie in one division, at each of `levels` that both name."""

    def agree(x: Place, y: Place) -> bool:
        both = ((getattr(x, level), getattr(y, level)) for level in levels)
        return all(not ours or not theirs or ours == theirs for ours, theirs in both)

    return not (a.places and b.places) or any(agree(x, y) for x, y in product(a.places, b.places))
