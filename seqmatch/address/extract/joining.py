"""Make an address of its spans, and join the parts that a form gives apart."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from seqmatch.address.divisions.results import Resolution
from seqmatch.address.extract.items import MORE, Item
from seqmatch.tagging.results import RawSpan
from seqmatch.text import ocr
from seqmatch.text.normalize import INVISIBLE

if TYPE_CHECKING:
    from seqmatch.address.divisions import Resolver
    from seqmatch.tagging.tagger import Tagger

_LEVELS = {"province": 0, "city": 1, "district": 2, "zone": 2, "town": 3, "community": 4}
_INDOORS = {"building": 6, "unit": 7, "floor": 8, "room": 9}
_RANKS = _LEVELS | _INDOORS
_STREET = 5  # the rank of every other element
_NEXT_ENTRY = re.compile(r"[\n;] ?\(?\d{1,2}[.、)]|[①-⑳]|另一|第[二三][个单件份]")
_FIELD = re.compile("详|地区|省市|门牌")
_APART = 120  # characters between two parts, at most
_BREAK = re.compile(r"[\n\r。…]+")
_UNCLEAN = re.compile(r"[\n\r。…OolI]")


def cleaned(text: str) -> str:
    """An address without the breaks and slips of OCR and dictation. Offsets are kept."""

    def blank(found: re.Match[str]) -> str:
        sides = text[found.start() - 1 : found.start()] + text[found.end() : found.end() + 1]
        return (" " if sides.isascii() else INVISIBLE) * len(found[0])  # two numbers stay apart

    if not _UNCLEAN.search(text):
        return text
    return ocr.with_digits(_BREAK.sub(blank, text))


class Draft(NamedTuple):
    """An address before it has contacts. Offsets in `pieces` count within `folded`."""

    parts: tuple[Item, ...]  # from large to small
    folded: str
    pieces: list[RawSpan]
    resolution: Resolution
    region: str | None  # the default place that it was resolved with

    @property
    def extent(self) -> Item:
        """One item from the first part to the last."""
        if len(self.parts) == 1:
            return self.parts[0]
        surest = max(self.parts, key=lambda part: part.score)
        return surest._replace(start=min(self.parts).start, end=max(self.parts).end)


class Drafter(NamedTuple):
    """Cuts addresses into elements and resolves their divisions."""

    elements: "Tagger"
    resolver: "Resolver"
    region: str | None

    def draft_many(self, rows: Iterable[tuple[str, tuple[Item, ...]]]) -> list[Draft]:
        """A draft for each folded message and the parts of it that make one address."""
        wholes = [
            (parts, cleaned("".join([folded[part.start : part.end] for part in parts])))
            for folded, parts in rows
        ]
        tagged = self.elements.raw_many([whole for _, whole in wholes])
        return [
            self.resolved(parts, whole, pieces)
            for (parts, whole), (pieces, _) in zip(wholes, tagged, strict=True)
        ]

    def draft(self, folded: str, parts: Sequence[Item]) -> Draft:
        return self.draft_many([(folded, tuple(parts))])[0]

    def resolved(self, parts: tuple[Item, ...], whole: str, pieces: list[RawSpan]) -> Draft:
        found = self.resolver.resolve(whole, _evidence(pieces), region=self.region)
        return Draft(parts, whole, pieces, found, self.region)

    def hinted(
        self, draft: Draft, postcode: str | None = None, phone: str = "", context: str = ""
    ) -> Draft:
        """The draft resolved again, if its postcode, a landline or its `context` may add to it."""
        unsure = not draft.resolution.written.city and (context or phone.startswith("0"))
        if not (postcode or unsure):
            return draft
        found = self.resolver.resolve(
            draft.folded,
            _evidence(draft.pieces),
            region=draft.region,
            postcode=postcode,
            phone=phone,
            context=context,
        )
        return draft._replace(resolution=found)

    def joined(self, head: Draft, rest: Draft) -> Draft:
        shift = len(head.folded)
        pieces = head.pieces + [(a + shift, b + shift, label, p) for a, b, label, p in rest.pieces]
        return self.resolved(head.parts + rest.parts, head.folded + rest.folded, pieces)


def _evidence(pieces: list[RawSpan]) -> list[tuple[str, int, int]]:
    return [(label, start, end) for start, end, label, _ in pieces]


def join(folded: str, drafts: list[Draft], drafter: Drafter) -> list[Draft]:
    """The same addresses, with neighbours that complete each other made one."""
    joined = drafts[:1]
    for draft in drafts[1:]:
        last = joined[-1]
        whole = None
        one, other = last.extent, draft.extent
        if one.party == other.party != MORE and _near(folded[one.end : other.start]):
            if _leads(last, draft) or _continues(last, draft):
                whole = drafter.joined(last, draft)
            elif _first_rank(last) > _first_rank(draft) and (
                _leads(draft, last) or _continues(draft, last)
            ):
                whole = drafter.joined(draft, last)
        if whole and len(whole.resolution.conflicts) <= sum(
            len(part.resolution.conflicts) for part in (last, draft)
        ):
            joined[-1] = whole
        else:
            joined.append(draft)
    return joined


def _near(between: str) -> bool:
    """Whether the text between two parts leaves them one person's."""
    return len(between) <= _APART and not (
        _NEXT_ENTRY.search(between) and not _FIELD.search(between)
    )


def is_region(draft: Draft) -> bool:
    """Divisions only, down to a village at most."""
    end = draft.resolution.end
    return bool(draft.resolution.mentions) and all(
        label in _LEVELS for _, stop, label, _ in draft.pieces if stop > end
    )


def _leads(head: Draft, rest: Draft) -> bool:
    if not is_region(head):
        return False
    if is_region(rest):
        return _first_rank(rest) > _last_rank(head)
    # The rest may repeat the region, but not name another.
    ours, theirs = head.resolution, rest.resolution
    levels = (
        (ours.province, theirs.province),
        (ours.city, theirs.city),
        (ours.district, theirs.district),
    )
    return _first_rank(rest) > _last_rank(head) or all(a == b for a, b in levels if a and b)


def _continues(head: Draft, rest: Draft) -> bool:
    """Whether `rest` is only the building or the room that `head` stops short of."""
    return _first_rank(rest) > max(_STREET, *(_RANKS.get(piece[2], 0) for piece in head.pieces), 0)


def _first_rank(draft: Draft) -> int:
    if draft.resolution.end:
        return _LEVELS[draft.resolution.mentions[0][0]]
    return max(_RANKS.get(draft.pieces[0][2], _STREET), 3) if draft.pieces else _STREET


def _last_rank(draft: Draft) -> int:
    return max(_LEVELS[label] for label, _, _ in draft.resolution.mentions)
