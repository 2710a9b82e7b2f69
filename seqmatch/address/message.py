"""One message's parcels, with each one's share of the text, its flags and its score."""

import re
from itertools import pairwise

from seqmatch.address.confidence import Confidence, Evidence, doubt
from seqmatch.address.extract.conversation import Conversation
from seqmatch.address.extract.items import ADDRESS, NAME, OLD, OTHER, SAME, SENDER, Item
from seqmatch.address.extract.joining import Draft, Drafter, join
from seqmatch.address.extract.layout import BLANK, Layout
from seqmatch.address.extract.numerals import is_spoken
from seqmatch.address.extract.parcels import Parcel
from seqmatch.address.extract.reader import Reading
from seqmatch.address.extract.remarks import Surroundings
from seqmatch.address.flags import Flag
from seqmatch.address.results import Address, Contact, Parsed, Role
from seqmatch.text.normalize import HAN

_ROLES: dict[str, Role] = {SENDER: "sender", OLD: "superseded"}
_FOR_DELIVERY = re.compile(
    r"收 ?[货件方人:]|[送发邮放改] ?[到往至给去在]|[配派]送|送货|改[成为送发]|寄|to:|[发送]\0"
)
# Signs that the words around an order change it in a way that the tagger did not mark.
_UNREAD = re.compile(
    r"(?:地址|门牌|房号|楼号|电话|号码|手机|名字|收[件货]人)[^\n,。\0不没别]{0,6}(?:错|不对|改|换)"
    r"|不是 ?[\d\0]|\d(?:栋|幢|单元|室|号楼)|取消|作废|不要了|[别不][用要]?[发寄]了|同上"
)
_SHARED = re.compile(r"都(?:是|写|留)[^\n\0]{0,4}\0")
_MASKED = re.compile(r"\*\*|[x×]{2}[号室栋幢]")
_NAME_GAP = re.compile(rf"(?<={HAN})\s+(?={HAN})")
_BAD_PHONE = 0.05  # the score of an order whose phone has a digit too many or too few
_LIST = 4  # from this many parcels on, one doubtful tag says little about all the others


class Message:
    """Turns one text's items and drafts into results."""

    def __init__(
        self,
        text: str,
        folded: str,
        reading: Reading,
        drafts: list[Draft],
        drafter: Drafter,
        confidence: Confidence,
    ) -> None:
        self.text, self.reading = text, reading
        self._folded, self._drafter, self._confidence = folded, drafter, confidence
        items = reading.items
        self.layout = Layout(folded, items)
        if signatures := self.layout.signatures():  # they stay in the remarks
            items = [item for item in items if item not in signatures]
            self.layout = Layout(folded, items)
        if len(drafts) > 1:
            drafts = join(folded, drafts, drafter)
            if any(len(draft.parts) > 1 for draft in drafts):
                others = [item for item in items if item.kind != ADDRESS]
                items = sorted(others + [draft.extent for draft in drafts])
        self.parcels = Conversation(text, folded, self.layout, drafts, drafter).read(items)
        self._told = bool(_FOR_DELIVERY.search(self.layout.words)) or any(
            parcel.draft and (parcel.party or parcel.replaced) for parcel in self.parcels
        )
        self._share_text()
        if len(self.parcels) > 1:
            self._share_contact()

    def parsed(self) -> Parsed:
        parcels = sorted(self.parcels, key=_address_start)
        addresses = [self.address(parcel, parcel.draft) for parcel in parcels if parcel.draft]
        contacts = [contact for parcel in self.parcels for contact in self.contacts(parcel)]
        if contacts:
            names = {None, *(address.name for address in addresses)}
            phones = {None, *(x for a in addresses for x in (a.phone, *a.other_phones))}
            contacts = [x for x in contacts if x.name not in names or x.phone not in phones]
        return Parsed(self.text, (*addresses,), (*dict.fromkeys(contacts),), self.reading.items)

    def contacts(self, parcel: Parcel) -> list[Contact]:
        """A parcel's names and phones that are on no address."""
        contacts = [
            Contact(self.written(item), None) if item.kind == NAME else Contact(None, item.value)
            for item in parcel.others
            if item.kind == NAME or item.value
        ]
        if parcel.draft:
            return contacts
        name, phones = self.written(parcel.name), phones_of(parcel)
        if phones or (name and parcel.party != OTHER):  # one who is only talked about is no contact
            return named(name, phones) + contacts
        return contacts

    def written(self, item: Item | None) -> str | None:
        """A name as it was written, less the spaces and line breaks between its characters."""
        if not item:
            return None
        end = item.end + self.text.startswith("\ufe0f", item.end)  # the rest of an emoji
        return _NAME_GAP.sub("", self.text[item.start : end])

    def surroundings(self, parcel: Parcel) -> Surroundings:
        return Surroundings(self.text, self.layout.words, parcel.stretches)

    def flags(self, parcel: Parcel) -> tuple[Flag, ...]:
        """What is known about a parcel besides its divisions."""
        flags = [*parcel.flags]
        name, phone = self.written(parcel.name), parcel.phones[0] if parcel.phones else None
        if phone and not phone.value:
            flags.append(Flag.of("bad_phone", self.text[phone.start : phone.end]))
        hidden = [x for x in (name, phone and phone.value) if x and "*" in x]
        hidden += _MASKED.findall(parcel.draft.folded)[:1] if parcel.draft else []
        if hidden:
            flags.append(Flag.of("masked", hidden[0]))
        for start, end in parcel.stretches if not parcel.flags else ():
            if found := _UNREAD.search(self.layout.words, start, end):
                words = self.text[found.start() : found.end()]
                return (*flags, Flag("doubtful", words, "原文可能另有修改或补充"))
        return (*dict.fromkeys(flags),)

    def address(self, parcel: Parcel, draft: Draft) -> Address:
        phones, flags = phones_of(parcel), self.flags(parcel)
        draft = self._drafter.hinted(draft, parcel.postcode, phones[0] if phones else "")
        spans = tuple([part[:2] for part in draft.parts])
        evidence = self._evidence(parcel, draft, flags)
        # Faults that are too rare to fit, and certain to count.
        most = _BAD_PHONE if parcel.phones and not phones else parcel.probability
        gone = parcel.replaced or parcel.cancelled
        return Address(
            "".join([self.text[start:end] for start, end in spans]),
            spans,
            round(min(self._confidence.score(evidence, draft.resolution), most), 4),
            tuple(draft.pieces),
            draft.resolution,
            _ROLES.get(OLD if gone else parcel.party, "recipient" if self._told else None),
            self.written(parcel.name),
            phones[0] if phones else None,
            tuple(phones[1:]),
            parcel.postcode,
            flags,
            self.surroundings(parcel),
            dictated=any(is_spoken(self._folded[x.start : x.end]) for x in parcel.phones[:1]),
            evidence=evidence,
        )

    def _evidence(self, parcel: Parcel, draft: Draft, flags: tuple[Flag, ...]) -> Evidence:
        own = doubt(min([part.score for part in draft.parts]))
        people = [*parcel.phones[:1], *filter(None, [parcel.name])]
        contact = doubt(min([item.score for item in people], default=1))
        listed, end = len(self.parcels) >= _LIST, max(draft.parts).end
        return Evidence(
            address_doubt=own,
            tag_doubt=max(own, contact) if listed else doubt(self.reading.probability),
            contact_doubt=contact,
            tie_doubt=doubt(parcel.probability),
            no_name=bool(parcel.phones) and not parcel.name,
            no_phone=bool(parcel.name) and not parcel.phones,
            parts=len(draft.parts) > 1,
            flagged=any(flag.code != "masked" for flag in flags),
            runs_on=self.layout.words[end : end + 1].isalnum(),
        )

    def _share_text(self) -> None:
        """Give each parcel the words from the break before it to the break before the next."""
        words = self.layout.words
        parcels = [x for x in self.parcels if not x.party or x.draft or x.number is not None]
        parcels = sorted(parcels or self.parcels, key=lambda parcel: parcel.items[0].start)
        if not parcels:
            return
        cuts = [0, len(words)]
        if len(parcels) > 1:
            starts = [parcel.items[0].start for parcel in parcels]
            ends = [words.rfind(BLANK, a, b) + 1 or b for a, b in pairwise(starts)]
            cuts[1:1] = map(self.layout.cut, ends, starts[1:])
        if parcels[0].number is not None or sum(not x.party for x in parcels) > 1:
            cuts[0] = self.layout.line(parcels[0].items[0].start)[0]  # a heading is nobody's
        for parcel, (start, end) in zip(parcels, pairwise(cuts), strict=True):
            if parcel.number is not None:
                end = min(end, self.layout.entry_end(parcel.items[0].start))
                blank = words.find("\n\n", parcel.items[0].start, end)
                end = blank if blank >= 0 and BLANK not in words[blank:end] else end
            parcel.stretches.append((start, end))
            parcel.stretches += [(a, b) for x in parcel.earlier for a, b in x.stretches]
            parcel.stretches.sort()

    def _share_contact(self) -> None:
        """收件人都是…: one name or phone for several addresses."""
        if not _SHARED.search(self.layout.words):
            return
        parcels = [parcel for parcel in self.parcels if parcel.draft and not parcel.party]
        names = [parcel.name for parcel in parcels if parcel.name]
        phones = [parcel.phones for parcel in parcels if parcel.phones]
        for parcel in parcels:
            parcel.name = names[0] if len(names) == 1 else parcel.name
            parcel.phones = phones[0] if len(phones) == 1 else parcel.phones


def _address_start(parcel: Parcel) -> int:
    return next((item.start for item in parcel.items if item.kind in (ADDRESS, SAME)), 0)


def named(name: str | None, phones: list[str]) -> list[Contact]:
    return [Contact(name, phone) for phone in phones] or [Contact(name, None)]


def phones_of(parcel: Parcel) -> list[str]:
    """A parcel's valid numbers, the main one first."""
    return [*dict.fromkeys([item.value for item in parcel.phones if item.value])]


def lone_address(
    text: str, draft: Draft, probability: float, confidence: Confidence, role: Role | None = None
) -> Address:
    """An address with no other words: a whole text, or a place that is only mentioned."""
    start, end, _, _, score, _ = draft.parts[0]
    flags = (Flag.of("masked", "**"),) if "**" in draft.folded else ()
    evidence = Evidence(doubt(score), doubt(probability), whole=role is None)
    return Address(
        text[start:end],
        ((start, end),),
        confidence.score(evidence, draft.resolution),
        tuple(draft.pieces),
        draft.resolution,
        role,
        extraction_flags=flags,
        evidence=evidence,
    )
