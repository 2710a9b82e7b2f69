"""Make words and spans agree, so that no token straddles the edge of a span."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby, pairwise

from seqmatch.tagging.results import RawSpan, Span, Tagged, Token
from seqmatch.text.segment import Bounds


def cut_at(bounds: Bounds, edges: Iterable[int]) -> Bounds:
    """Split each word at any of `edges`, which are in order, that falls inside it."""
    cuts = list(dict.fromkeys(edges))
    pieces: Bounds = []
    for start, end in bounds:
        pieces += pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end])
    return pieces


def tagged(
    text: str,
    bounds: Bounds,
    spans: Sequence[RawSpan],
    starts: Sequence[int],
    chances: Sequence[float],
    outside: str,
) -> Tagged:
    """Label each word, from the `starts` of the units and the `chances` of their labels.

    A word that straddles an edge goes with most of its units, and the span moves to fit it.
    """
    owners = [-1] * len(starts)  # the span of each unit
    for number, (start, end, _, _) in enumerate(spans):
        first, last = bisect_left(starts, start), bisect_left(starts, end)
        owners[first:last] = [number] * (last - first)
    totals = [0.0, *accumulate(chances)]
    tokens: list[tuple[int, Token]] = []
    for start, end in bounds:
        first, last = bisect_left(starts, start), bisect_left(starts, end)
        if first == last:
            continue  # invisible characters alone
        owner, total = owners[first], totals[last] - totals[first]
        if owners[first:last].count(owner) < last - first:
            shares: dict[int, float] = {}
            for unit in range(first, last):
                shares[owners[unit]] = shares.get(owners[unit], 0) + chances[unit]
            total, owner = max((share, owner) for owner, share in shares.items())
        label = outside if owner < 0 else spans[owner][2]
        score = round(total / (last - first), 4)
        tokens.append((owner, Token(text[start:end], start, end, label, score)))
    found = []
    for owner, group in groupby(tokens, key=lambda owned: owned[0]):
        if owner >= 0:
            inside = [token for _, token in group]
            start, end = inside[0].start, inside[-1].end
            score = min(spans[owner][3], *(token.score for token in inside))
            found.append(Span(text[start:end], start, end, inside[0].label, score))
    return Tagged(text, tuple(token for _, token in tokens), tuple(found))
