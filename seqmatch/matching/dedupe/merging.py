"""Join texts into groups along the links between near neighbours, without chaining."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from seqmatch.matching.dedupe.comparison import Comparison

WITNESSES = 3  # a group's first members, all of which a new member must match
_PART = 50_000  # characters, whose states take about 100 MB
_NEIGHBOURHOOD = 1000  # steps of a walk
_WAVES = 4

_Pair = tuple[int, int]


def merge(
    items: Sequence[Any], links: list[_Pair], comparison: Comparison
) -> list[dict[int, float]]:
    """Join `items` along `links`, which come nearest first.

    Gives each group's members, with their scores against its first. Links are scored in waves:
    once groups have formed, most links within and between them need no score.
    """
    groups = _Groups(items, comparison, comparison.thresholds.min_score)
    for part in _parts(links, [*map(comparison.size, items)]):
        comparison.expect(items[one] for link in part for one in link)
        size = len(part) // _WAVES + 1
        for at in range(0, len(part), size):
            groups.join(part[at : at + size])
    return [
        {one: 1.0 if one == first else groups.scores[first, one] for one in members}
        for first, members in groups.members.items()
    ]


def _parts(links: list[_Pair], sizes: list[int]) -> Iterator[list[_Pair]]:
    """The links by neighbourhood, in parts whose items fit in memory. Each is nearest first."""
    rank = {link: at for at, link in enumerate(links)}
    part: list[_Pair] = []
    held: set[int] = set()
    size = 0
    for link in dict.fromkeys(_by_neighbourhood(links)):
        part.append(link)
        size += sum(sizes[one] for one in link if one not in held)
        held.update(link)
        if size >= _PART:
            yield sorted(part, key=rank.__getitem__)
            part, held, size = [], set(), 0
    yield sorted(part, key=rank.__getitem__)


def _by_neighbourhood(links: list[_Pair]) -> list[_Pair]:
    """The links in the order of a walk along them, which keeps those of one cluster together."""
    unseen: dict[int, list[_Pair]] = {}
    for link in links:
        for one in link:
            unseen.setdefault(one, []).append(link)
    ordered: list[_Pair] = []
    for first in list(unseen):
        near = [first]
        for one in islice(near, _NEIGHBOURHOOD):  # which grows as it is read
            own = unseen.pop(one, [])
            ordered += own
            near += [other for link in own for other in link if other in unseen]
    return ordered


class _Groups:
    """Groups by their first members. Two join only if the facts and the witnesses agree."""

    def __init__(self, items: Sequence[Any], comparison: Comparison, min_score: float) -> None:
        self._items, self._comparison, self._min_score = items, comparison, min_score
        self._first_of = list(range(len(items)))
        self.members = {first: [first] for first in self._first_of}
        self.scores: dict[_Pair, float] = {}
        self._facts: dict[int, set[Any]] = {}  # the distinct facts of a group's members
        self._refused: set[_Pair] = set()

    def join(self, links: list[_Pair]) -> None:
        links = self._open_links(links)
        self._score(links)
        links = [link for link in links if self.scores[link] >= self._min_score]
        links.sort(key=lambda link: -self.scores[link])
        while links:
            links = self._try_links(links)

    def _score(self, pairs: Iterable[_Pair]) -> None:
        """Score each pair once."""
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self.scores]
        scores = self._comparison.scores([(self._items[a], self._items[b]) for a, b in new])
        self.scores.update(zip(new, scores, strict=True))

    def _open_links(self, links: Iterable[_Pair]) -> list[_Pair]:
        """One link for each two groups that may yet join."""
        found: dict[_Pair, _Pair] = {}
        for link in links:
            if ends := self._ends(link):
                found.setdefault(ends, link)
        return [
            link
            for ends, link in found.items()
            if self._compatible(*ends) and self._may_pass(self._trial(*ends))
        ]

    def _try_links(self, links: list[_Pair]) -> list[_Pair]:
        """Try each group once, so that the pairs can be scored together. Gives the links left."""
        busy: set[int] = set()
        trials: dict[_Pair, list[_Pair]] = {}
        later = []
        for link in links:
            if not (ends := self._ends(link)):
                continue
            if not busy.isdisjoint(ends):
                later.append(link)
            elif self._compatible(*ends):
                busy.update(ends)
                trials[ends] = self._trial(*ends)
        # Most trials fail, and one bad pair settles that: score a few before the rest.
        for count in (1, 3, None):
            open_trials = filter(self._may_pass, trials.values())
            self._score([pair for pairs in open_trials for pair in pairs[:count]])
        for (a, b), pairs in trials.items():
            if self._may_pass(pairs):
                for one in self.members[b]:
                    self._first_of[one] = a
                self.members[a] += self.members.pop(b)
                self._facts[a] |= self._facts.pop(b)
            else:
                self._refused.add((a, b))
        return later

    def _ends(self, link: _Pair) -> _Pair | None:
        a, b = sorted(self._first_of[one] for one in link)
        return None if a == b or (a, b) in self._refused else (a, b)

    def _compatible(self, a: int, b: int) -> bool:
        for first in (a, b):
            if first not in self._facts:
                self._facts[first] = {self._comparison.facts(self._items[first])}
        compatible = self._comparison.compatible
        return all(compatible(x, y) for x in self._facts[a] for y in self._facts[b])

    def _trial(self, a: int, b: int) -> list[_Pair]:
        witnesses = self.members[a][:WITNESSES]
        return [(min(x, y), max(x, y)) for x in witnesses for y in self.members[b]]

    def _may_pass(self, pairs: Iterable[_Pair]) -> bool:
        """Whether none of the pairs is known to score too low."""
        return all(self.scores.get(pair, 1) >= self._min_score for pair in pairs)
