"""What resolving an address's divisions gives."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from seqmatch.address.flags import Flag
from seqmatch.address.gazetteer.keys import Division as Division
from seqmatch.address.gazetteer.keys import Place as Place
from seqmatch.schema import Result
from seqmatch.text import ocr
from seqmatch.text.normalize import HAN, INVISIBLE, fold

_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，：；！？"}
_UNTIDY = re.compile("[ \uff01-\uff5e]")
_BLANK = re.compile(r"[\s\x00-\x1f]+")
# A space between two numbers or words keeps them apart; next to anything else it says nothing.
_IDLE_SPACE = re.compile(r" (?![!-'*-~])|(?<![!-'*-~]) ")
_EDGE = " ,，、;；"
_LEFT_OVER = re.compile(f"^[-/]+(?={HAN})|(?<=，)，+")  # the marks around a name that was cut
# A number that is dictated digit by digit.
_DICTATED = re.compile("(?=[零一二三四五六七八九]*幺)[零一二三四五六七八九幺]{3,}")
_DIGITS = str.maketrans("零一二三四五六七八九幺", "01234567891")


@dataclass(frozen=True, slots=True)
class Candidate(Place):
    """A possible `province`, `city`, `district` and `town`, with its `probability`."""

    province: Division | None = None
    city: Division | None = None
    district: Division | None = None
    town: Division | None = None
    probability: float = 0.0


@dataclass(frozen=True, slots=True)
class Former(Result):
    """An out-of-date `name` in the text, and the division, or possible divisions, it is `now`."""

    name: str
    now: tuple[str, ...]


class Resolution(NamedTuple):
    """The divisions of one address. A tuple, as that is built several times faster.

    Attributes:
        place: The divisions, corrected and completed.
        written: The part of `place` that the names alone settle.
        probability: The chance that `place` is right.
        candidates: The likely places, best first, if the text does not settle on one.
        former: The out-of-date names in the text.
        conflicts: A sentence for each name that contradicts the others.
        flags: What was corrected or inferred, and what is in doubt.
        mentions: The label, start and end of each name that was read.
        end: Where the names that the text begins with end.
        replaced: The start and end of each piece of the text that `place.name` stands for.
        corrections: The start, end and right spelling of each misspelt piece.
    """

    place: Place = Place()
    written: Place = Place()
    probability: float = 1.0
    candidates: tuple[Candidate, ...] = ()
    former: tuple[Former, ...] = ()
    conflicts: tuple[str, ...] = ()
    flags: tuple[Flag, ...] = ()
    mentions: tuple[tuple[str, int, int], ...] = ()
    end: int = 0
    replaced: tuple[tuple[int, int], ...] = ()
    corrections: tuple[tuple[int, int, str], ...] = ()

    @property
    def province(self) -> Division | None:
        return self.place.province

    @property
    def city(self) -> Division | None:
        return self.place.city

    @property
    def district(self) -> Division | None:
        return self.place.district

    @property
    def town(self) -> Division | None:
        return self.place.town

    def standard(self, text: str) -> str:
        """The address on one line: today's full names, then the rest of the resolved `text`."""
        if self.conflicts:
            return self._edited(text, ())
        return self.place.name + self._edited(text, self.replaced)

    def detail(self, text: str) -> str:
        """The address below the district: the town, then the rest of the resolved `text`."""
        return (self.town.name if self.town else "") + self._edited(text, self.replaced)

    def _edited(self, text: str, cuts: tuple[tuple[int, int], ...]) -> str:
        edits = [(start, end, " " if start else "") for start, end in cuts]
        edits += [x for x in self.corrections if not any(a <= x[0] < b for a, b in cuts)]
        for start, end, new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return _tidy(text)


def _tidy(text: str) -> str:
    if not text.isprintable():
        text = _BLANK.sub(" ", "".join(char for char in text if fold(char) != INVISIBLE))
    if _UNTIDY.search(text):
        text = _IDLE_SPACE.sub("", _BLANK.sub(" ", text).translate(_WIDE))
    text = _DICTATED.sub(lambda match: match[0].translate(_DIGITS), ocr.with_digits(text))
    return _LEFT_OVER.sub("", text.strip(_EDGE))
