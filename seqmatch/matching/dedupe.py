"""Group texts that mean the same, without comparing all pairs and without chaining."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import islice
from os import PathLike

from seqmatch.errors import SeqmatchError
from seqmatch.matching.entries import canonical
from seqmatch.matching.matcher import QUESTION_LIMIT, Matcher, check_score
from seqmatch.matching.neighbours import describe, near_pairs
from seqmatch.matching.shortlist import wording_relation
from seqmatch.text.normalize import check_text

NEIGHBOURS = 5
ADDRESS_NEIGHBOURS = 12  # the nearest are often another unit's or another city's
WITNESSES = 3  # a group's first members, all of which a newcomer must match

_STRICT = 0.7  # a wrong merge loses a row, and near neighbours are the likeliest to deceive
_NEIGHBOURHOOD = 300  # steps of a walk: about the texts that the matcher reads at once
_FAR = 0.3  # neighbours that are no nearer than this are not worth MGSC's time

_Pair = tuple[int, int]


@dataclass(frozen=True)
class Member:
    text: str
    index: int  # among the texts as given, from 0
    score: float  # against the first member


@dataclass(frozen=True)
class Group:
    """Texts that mean the same, in the order given. Keep the first to drop the duplicates."""

    members: tuple[Member, ...]

    @property
    def texts(self) -> list[str]:
        return [member.text for member in self.members]


def dedupe(
    texts: Iterable[str],
    model: str | PathLike[str] | Matcher = "duplicate",
    min_score: float | None = None,
) -> list[Group]:
    """Every text in exactly one group, most of them perhaps alone. Blank texts stay alone.

    Each member scores at least `min_score` against its group's first.
    """
    if isinstance(texts, str):
        raise SeqmatchError("expected many texts, not one string; put it in a list")
    given = [check_text(text, QUESTION_LIMIT) for text in texts]
    matcher = copy(model) if isinstance(model, Matcher) else Matcher.load(model)
    matcher.relation = wording_relation(matcher)
    if min_score is None:
        min_score = max(matcher.settings.threshold, 0 if matcher.settings.classes else _STRICT)
    check_score(min_score)

    spellings: dict[str, list[int]] = {}
    for at, text in enumerate(given):
        spellings.setdefault(canonical(text), []).append(at)
    groups = [[Member(given[at], at, 1.0)] for at in spellings.pop("", [])]
    copies = list(spellings.values())
    distinct = [given[places[0]] for places in copies]
    judge = _Judge(distinct, matcher)
    count = ADDRESS_NEIGHBOURS if matcher.addresses else NEIGHBOURS
    pairs, nearness = near_pairs(describe(distinct, matcher), count)
    links = [(a, b) for a, b in pairs[nearness > _FAR].tolist()]
    if matcher.addresses:
        links = matcher.addresses.possible(distinct, links)
    for joined in _merge(links, judge, min_score):
        scores = [1.0, *(judge.scores[joined[0], one] for one in joined[1:])]
        rated = zip(joined, scores, strict=True)
        groups.append([Member(given[at], at, score) for one, score in rated for at in copies[one]])
    ordered = (tuple(sorted(members, key=lambda member: member.index)) for members in groups)
    return [Group(members) for members in sorted(ordered, key=lambda members: members[0].index)]


class _Judge:
    """Scores each pair once."""

    def __init__(self, texts: Sequence[str], matcher: Matcher) -> None:
        self.texts, self._matcher = texts, matcher
        self.scores: dict[_Pair, float] = {}

    def learn(self, pairs: Iterable[_Pair]) -> None:
        """Give pairs that share a text together: the matcher then reads it once."""
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self.scores]
        scores = self._matcher.score_many((self.texts[a], self.texts[b]) for a, b in new)
        self.scores.update(zip(new, scores, strict=True))

    def may_pass(self, pairs: Iterable[_Pair], min_score: float) -> bool:
        """Whether none of the pairs is known to score too low."""
        return all(self.scores.get(pair, 1) >= min_score for pair in pairs)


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


def _merge(links: list[_Pair], judge: _Judge, min_score: float) -> list[list[int]]:
    """Join groups along their strongest links, where the witnesses agree.

    A round tries each group once, so that its pairs can be scored together.
    """
    judge.learn(_by_neighbourhood(links))
    links = [link for link in links if judge.scores[link] >= min_score]
    links.sort(key=lambda link: -judge.scores[link])
    first_of = list(range(len(judge.texts)))
    groups = {first: [first] for first in first_of}
    refused: set[_Pair] = set()
    while links:
        busy: set[int] = set()
        trials: dict[_Pair, list[_Pair]] = {}
        later = []
        for link in links:
            a, b = sorted(first_of[one] for one in link)
            if a == b or (a, b) in refused:
                continue
            if a not in busy and b not in busy:
                busy.update((a, b))
                witnesses = groups[a][:WITNESSES]
                trials[a, b] = [(min(x, y), max(x, y)) for x in witnesses for y in groups[b]]
            else:
                later.append(link)

        # Most trials fail, and one bad pair settles that: score a few before the rest.
        for count in (1, 3, None):
            open_trials = (p for p in trials.values() if judge.may_pass(p, min_score))
            judge.learn([pair for pairs in open_trials for pair in pairs[:count]])
        for (a, b), pairs in trials.items():
            if judge.may_pass(pairs, min_score):
                for one in groups[b]:
                    first_of[one] = a
                groups[a] += groups.pop(b)
            else:
                refused.add((a, b))
        links = later
    return list(groups.values())
