"""From a message to its addresses, each with elements, divisions, name and phone."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Self

from seqmatch.address.bare import is_bare
from seqmatch.address.divisions import Names, Resolver
from seqmatch.address.items import ADDRESS, NAME, OLD, PHONE, POSTCODE, SENDER, Item, read_items
from seqmatch.address.joining import Draft, drafted, join
from seqmatch.address.phones import find_phones, marked
from seqmatch.address.results import Address, Contact, Element, Parsed, Role
from seqmatch.address.score import BARE, score
from seqmatch.address.ties import Details, pair, tie
from seqmatch.errors import SeqmatchError
from seqmatch.runtime.batching import chunked
from seqmatch.tagging.tagger import MAX_TEXT, Tagger
from seqmatch.text.normalize import check_text, fold

_CHUNK = 100_000  # characters that go through the taggers together
_ROLES: dict[str, Role] = {SENDER: "sender", OLD: "superseded"}
_FOR_DELIVERY = re.compile(
    r"收[货件方人:]|[寄送发邮放改][到往至给去在]|[配派寄]送|送货|邮寄|改[成为寄送发]|寄|to:"
)


class AddressParser:
    """Reads addresses from texts of up to MAX_TEXT characters. Threads can share one."""

    def __init__(
        self, spans: Tagger, elements: Tagger, resolver: Resolver, *, shortcut: bool = False
    ) -> None:
        """With `shortcut`, a text that is plainly one address goes straight to `elements`."""
        if ADDRESS not in spans.raw_labels:
            raise SeqmatchError(
                f'this tagger has no label "{ADDRESS}", so it cannot find addresses; use it with tag'
            )
        self._spans = spans
        self._elements = elements
        self._resolver = resolver
        self._shortcut = shortcut

    @classmethod
    def load(
        cls,
        model: str | PathLike[str] = "address",
        *,
        elements: str | PathLike[str] = "address-elements",
        names: Names | None = None,
    ) -> Self:
        """`model` finds addresses and `elements` cuts them up: shipped names, or folders.

        `names` adds your own names for divisions, as a mapping or the path of a table.
        """
        taggers = Tagger.load(model), Tagger.load(elements)
        # Your own model may draw an address's edges elsewhere, so it reads every text.
        return cls(*taggers, Resolver.load(names), shortcut=model == "address")

    def parse(self, text: str, *, region: str | None = None) -> list[Address]:
        """The addresses in a text. `region`, a division's name or code, settles shared names."""
        return list(self.read(text, region=region).addresses)

    def parse_many(
        self, texts: Iterable[str], *, region: str | None = None
    ) -> Iterator[list[Address]]:
        """`parse` for each text, streamed in order, and much faster than one at a time."""
        return (list(parsed.addresses) for parsed in self.read_many(texts, region=region))

    def read(self, text: str, *, region: str | None = None) -> Parsed:
        """The addresses, and also the names and phones that belong to none."""
        if region:
            self._resolver.region(region)
        return self._read([check_text(text, MAX_TEXT)], region)[0]

    def read_many(self, texts: Iterable[str], *, region: str | None = None) -> Iterator[Parsed]:
        """`read` for each text, streamed in order."""
        if region:
            self._resolver.region(region)
        for chunk in chunked(texts, lambda text: len(check_text(text, MAX_TEXT)), _CHUNK):
            yield from self._read(chunk, region)

    def _read(self, texts: list[str], region: str | None) -> list[Parsed]:
        folded = [*map(fold, texts)]
        found = self._items(folded)
        parts = [[item for item in items if item.kind == ADDRESS] for items, _ in found]
        cut = self._elements.raw_many(
            [text[a.start : a.end] for text, row in zip(folded, parts, strict=True) for a in row]
        )
        results = []
        for text, plain, row, (items, sureness) in zip(texts, folded, parts, found, strict=True):
            drafts = [
                drafted((a,), plain[a.start : a.end], next(cut).spans, self._resolver, region)
                for a in row
            ]
            if len(drafts) > 1:
                drafts = join(drafts, self._resolver, region)
            results.append(_parsed(text, plain, drafts, items, sureness))
        return results

    def _items(self, folded: list[str]) -> list[tuple[list[Item], float]]:
        """Each text's items, and the probability of the span tagger's least certain tag."""
        phones = {
            at: find_phones(text)
            for at, text in enumerate(folded)
            if not (self._shortcut and is_bare(text, self._resolver))
        }
        tagged = self._spans.raw_many([marked(folded[at], found) for at, found in phones.items()])
        found = []
        for at, text in enumerate(folded):
            if at in phones:
                spans, sureness = next(tagged)
                found.append((read_items(text, spans, phones[at]), sureness))
            else:
                found.append(([Item(0, len(text), ADDRESS, "", BARE)], BARE))
        return found


def _parsed(
    text: str, folded: str, drafts: list[Draft], items: list[Item], sureness: float
) -> Parsed:
    if len(items) == len(drafts) == 1:
        (draft,) = drafts
        told = len(draft.folded) < len(folded) and _for_delivery(folded, items)
        role = _ROLES.get(items[0].party, "recipient" if told else None)
        return Parsed(text, (_address(text, draft, role, None, sureness),))
    extents = [draft.extent for draft in drafts]
    tied, left = tie(folded, extents, [item for item in items if item.kind != ADDRESS])
    told = any(extent.party for extent in extents) or _for_delivery(folded, items)
    addresses = []
    for draft, details in zip(drafts, tied, strict=True):
        role = _ROLES.get(details.party, "recipient" if told else None)
        addresses.append(_address(text, draft, role, details, sureness))
    contacts = [
        Contact(name and text[name.start : name.end], phone and phone.value)
        for name, phone in pair(left)
    ]
    return Parsed(text, tuple(addresses), tuple(contacts))


def _for_delivery(folded: str, items: list[Item]) -> bool:
    """Whether the words around the items say that something is to be sent."""
    starts = [0, *(item.end for item in items)]
    ends = [*(item.start for item in items), len(folded)]
    around = "\n".join(folded[start:end] for start, end in zip(starts, ends, strict=True))
    leads = (folded[: item.start][-1:] for item in items[:4] if item.kind == ADDRESS)
    return bool(_FOR_DELIVERY.search(around.replace(" ", ""))) or not {"发", "送"}.isdisjoint(leads)


def _address(
    text: str, draft: Draft, role: Role | None, details: Details | None, sureness: float
) -> Address:
    spans = tuple([(part.start, part.end) for part in draft.parts])
    whole = "".join([text[start:end] for start, end in spans])
    chance = score(draft, details, sureness)
    elements = _elements(text, draft)
    if not details:
        return Address(whole, spans, chance, elements, draft.resolution, role)
    names, postcodes = details.of(NAME), details.of(POSTCODE)
    phones = [*dict.fromkeys(item.value for item in details.of(PHONE))]
    return Address(
        whole,
        spans,
        chance,
        elements,
        draft.resolution,
        role,
        name=text[names[0].start : names[0].end] if names else None,
        phone=phones[0] if phones else None,
        other_phones=tuple(phones[1:]),
        postcode=postcodes[0].value if postcodes else None,
    )


def _elements(text: str, draft: Draft) -> tuple[Element, ...]:
    """The pieces, with offsets into the message."""
    elements = []
    first = 0
    for part in draft.parts:
        shift, last = part.start - first, first + part.end - part.start
        elements += [
            Element(label, text[start + shift : end + shift], start + shift, end + shift)
            for start, end, label, _ in draft.pieces
            if first <= start < last
        ]
        first = last
    return tuple(elements)
