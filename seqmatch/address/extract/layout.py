"""Where one person's part of a message ends and the next begins."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from seqmatch.address.extract.items import ADDRESS, NAME, OTHER, PHONE, Item

#: What stands in `Layout.words` for each character of an item.
BLANK = "\0"

_NUMBER = re.compile(
    r"(?:^[ \t]*(?:no\.?|#)?|(?<=[ ;。,:]))\(?(\d{1,4})(?:([.、)])|[ \t:,-]|(?=\0))|([①-⑳])",
    re.MULTILINE,
)
# A form may number its fields.
_FIELD = re.compile(r" ?\w{0,4}(?:电话|手机|号码|地址|方式|地区|邮编)[ :]*\0+[ ;。]*(?:\n|$)")
_TURN = re.compile(
    r"(?:客服|[买卖商店]家|店主|掌柜|老板|顾客|客户)\w{0,4}:|\d:\d\d\]?$", re.MULTILINE
)
_ENTRY_WORTH = 8.0
_ENTRY_COST = 0.3  # of two people under one number
_LINE_WORTH = 0.7  # more for a line break, where each line is usually one person's
# What each kind of break is worth as the line between two people, from the clearest down.
_BREAKS = (
    (re.compile(r"\n\s*\n"), 0.5),
    (re.compile(r"\n"), 1.0),
    (re.compile(r"第[二三四五]|另一|另外|还有|再[寄发加来]"), 1.0),
    (re.compile(r"[;。]"), 0.7),
    (re.compile(r"[^\w\0]"), 0.2),
)


class Layout:
    """A message's lines and list numbers. `words` is its folded text with the items blanked."""

    def __init__(self, folded: str, items: Sequence[Item]) -> None:
        self._items = items
        parts: list[str] = []
        at = 0
        for item in items:
            parts += folded[at : item.start], BLANK * (item.end - item.start)
            at = item.end
        self.words = "".join([*parts, folded[at:]])

    @cached_property
    def entries(self) -> list[tuple[int, int]]:
        """Where each entry of a numbered list starts, and its number."""
        found = [x for x in _NUMBER.finditer(self.words) if not _FIELD.match(self.words, x.end())]
        numbers = [int(x[1]) if x[1] else ord(x[3]) - ord("①") + 1 for x in found]
        entries = []
        for at, (mark, number) in enumerate(zip(found, numbers, strict=True)):
            opens_line = self.words[mark.start() - 1 : mark.start()] in "\n"
            plain = mark[2] and not self.words[mark.end() : mark.end() + 1].isdigit()
            before, after = numbers[max(at - 3, 0) : at], numbers[at + 1 : at + 4]
            counted = number - 1 in before or number + 1 in after
            if mark[3] or sum(map(bool, (opens_line, plain, counted))) >= 2:
                entries.append((mark.start(), number))
        return entries

    def entry_at(self, offset: int) -> int:
        """How many entries start at or before an offset."""
        return bisect_left(self.entries, (offset + 1,))

    def entry_end(self, offset: int) -> int:
        """Where the entry around an offset ends."""
        at = self.entry_at(offset)
        return self.entries[at][0] if at < len(self.entries) else len(self.words)

    def signatures(self) -> set[Item]:
        """Names that open an entry, before its recipient's. A group order fills in a nickname."""
        if sum(item.kind == NAME for item in self._items) < 2:
            return set()
        found = set()
        for entry, group in groupby(self._items, lambda item: self.entry_at(item.start)):
            first, *rest = group
            kinds = [item.kind for item in rest]
            if entry and first.kind == NAME and kinds[:1] == [NAME] and ADDRESS in kinds:
                opens = self.line(first.start) == self.line(self.entries[entry - 1][0])
                if opens and first.party in ("", OTHER) and not rest[0].party:
                    found.add(first)
        return found

    @cached_property
    def _line_ends(self) -> list[int]:
        return [*(found.start() for found in re.finditer("\n", self.words)), len(self.words)]

    def line(self, offset: int) -> tuple[int, int]:
        """The line around an offset. A line break inside an item does not end it."""
        at = bisect_left(self._line_ends, offset)
        return self._line_ends[at - 1] + 1 if at else 0, self._line_ends[at]

    @cached_property
    def one_a_line(self) -> bool:
        """Whether most addresses share their line with a name or a phone."""
        contacts = {self.line(item.start) for item in self._items if item.kind in (NAME, PHONE)}
        lines = {self.line(item.start) for item in self._items if item.kind == ADDRESS}
        shared = len(lines & contacts)
        return shared >= 2 and shared > 0.6 * len(lines)

    @cached_property
    def is_chat(self) -> bool:
        """Whether turns are headed by a speaker or a time."""
        return len(_TURN.findall(self.words)) > 1

    def worth(self, start: int, end: int) -> float:
        """How strongly the words between two items say that they belong to different people."""
        if self.entry_at(end) > self.entry_at(start - 1):
            return _ENTRY_WORTH
        gap = self.words[start:end]
        worth = sum(worth for mark, worth in _BREAKS if mark.search(gap))
        if self.entry_at(start):  # within one entry of a list
            return worth / 2 - _ENTRY_COST
        return worth + _LINE_WORTH * ("\n" in gap and self.one_a_line)

    def cut(self, start: int, end: int) -> int:
        """Where the next person's words begin, between two offsets."""
        at = bisect_right(self.entries, (start, -1))
        if at < len(self.entries) and self.entries[at][0] <= end:
            return self.entries[at][0]
        for mark, _ in _BREAKS[:-1]:
            if found := [*mark.finditer(self.words, start, end)]:
                return found[-1].start()
        return end
