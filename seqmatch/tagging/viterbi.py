"""The best legal tag sequence for a batch of scores, and how sure each tag is."""

from itertools import pairwise
from typing import Any

import numpy as np

from seqmatch.tagging.scheme import Scheme
from seqmatch.text.units import Floats, Ints

# Scores further below the best are raised to this, so that no product underflows to zero.
_FLOOR = -25.0
# The short search passes over tags that score further than this below their unit's best.
_REACH = 4.5


class Decoder:
    """Decodes scores [rows, time, tags]. Rows have at least one unit; padding is ignored.

    `crf` is [tags + 2, tags]: a CRF's transitions, then its start and end scores. Without one,
    the scores are log-probabilities and every legal transition is free.
    """

    def __init__(self, scheme: Scheme, crf: Floats | None = None) -> None:
        self._has_crf = crf is not None
        legal = np.vstack([scheme.allowed, scheme.first, scheme.last])
        table = np.where(legal, 0 if crf is None else crf, -np.inf).astype(np.float32)
        self._moves, self._start, self._end = table[:-2], table[-2], table[-1]
        # One more state, "beyond either end", lets rows of any length share a step.
        self._into = np.vstack([self._moves.T, self._end])
        self._steps = np.pad(scheme.allowed, (0, 1), constant_values=True)
        self._steps[:-1, -1] = scheme.last
        self._steps[-1, :-1] = scheme.first
        self._follows: list[list[bool]] = self._steps.tolist()
        # A search step has two parts, which leave out the three quarters of moves that are illegal:
        # any closing tag to any opening one, and the two tags that lead to each inner one.
        self._closing, self._opening = np.flatnonzero(scheme.last), np.flatnonzero(scheme.first)
        self._inner = np.flatnonzero(~scheme.first)
        self._leading = scheme.allowed[:, self._inner].T.nonzero()[1].reshape(-1, 2).T
        self._odds = np.exp(table - table.max())

    def decode(self, scores: Floats, lengths: Ints) -> tuple[Ints, Floats]:
        """The Viterbi tags [rows, time], and the probability of every tag [rows, time, tags].

        Most rows need no search. Without a CRF, the likeliest tags are the best path if they are
        legal. With one, they are if their doubts sum to under a half: no other path has room.
        """
        padding = np.arange(scores.shape[1]) >= lengths[:, None]
        if self._has_crf:
            shifted = scores - scores.max(2, keepdims=True)
            chances = self._marginals(shifted, lengths)
            tags: Ints = chances.argmax(2)
            # A path that the floor has flattered proves nothing.
            doubts = 1 - at_tags(chances, tags) * (at_tags(shifted, tags) > _FLOOR)
            (unsettled,) = (np.where(padding, 0, doubts).sum(1) > 0.49).nonzero()
        else:
            chances, tags = np.exp(scores), scores.argmax(2)
            framed = np.full((len(tags), tags.shape[1] + 2), len(self._moves))
            np.copyto(framed[:, 1:-1], tags, where=~padding)
            unsettled = np.flatnonzero(~self._steps[framed[:, :-1], framed[:, 1:]].all(1))
            if len(unsettled):
                unsettled = self._mend(scores, lengths, tags, unsettled)
        if len(unsettled):
            tags[unsettled] = self.viterbi(scores[unsettled], lengths[unsettled])
        return tags, chances

    def _mend(self, scores: Floats, lengths: Ints, tags: Ints, rows: Ints) -> Ints:
        """Search `rows` among their likely tags alone, into `tags`. Gives the rows left over.

        A unit has one or two such tags, so plain Python beats numpy's cost for each step.
        """
        chosen = scores[rows]
        losses = (at_tags(chosen, tags[rows])[:, :, None] - chosen).ravel()
        (near,) = (losses <= _REACH).nonzero()
        units, found = np.divmod(near, scores.shape[2])
        options = list(zip(found.tolist(), losses[near].tolist(), strict=True))
        edges = units.searchsorted(np.arange(len(rows) * scores.shape[1] + 1)).tolist()
        left = []
        for number, (row, length) in enumerate(zip(rows, lengths[rows].tolist(), strict=True)):
            first = number * scores.shape[1]
            steps = [options[a:b] for a, b in pairwise(edges[first : first + length + 1])]
            if path := self._short_search(steps):
                tags[row, :length] = path
            else:
                left.append(row)
        return np.array(left, np.int64)

    def _short_search(self, steps: list[list[tuple[int, float]]]) -> list[int]:
        """The legal path of least loss, if that is within reach: then no other can beat it."""
        follows, beyond = self._follows, len(self._moves)
        paths: list[tuple[float, int, Any]] = [(0.0, beyond, None)]  # loss, tag, path before
        for options in (*steps, [(beyond, 0.0)]):
            longer = []
            for tag, loss in options:
                for path in paths:  # least loss first
                    if follows[path[1]][tag]:
                        if (total := path[0] + loss) <= _REACH:
                            longer.append((total, tag, path))
                        break
            longer.sort()
            paths = longer
        if not paths:
            return []
        path = paths[0]
        return [(path := path[2])[1] for _ in steps][::-1]

    def viterbi(self, scores: Floats, lengths: Ints) -> Ints:
        """The best legal path of each row, by search, padded with zeros."""
        rows, time, count = scores.shape
        best = scores.transpose(1, 2, 0).copy()  # [time, tags, rows]
        best[0] += self._start[:, None]
        between = self._moves[np.ix_(self._closing, self._opening)][:, None]
        within = self._moves[self._leading, self._inner][:, :, None]
        for before, now in pairwise(best):
            closed = before.take(self._closing, 0)
            if self._has_crf:
                now[self._opening] += (closed[:, :, None] + between).max(0).T
            else:
                now[self._opening] += closed.max(0)
            now[self._inner] += np.maximum(*(before.take(self._leading, 0) + within))
        # Finding each predecessor again on the way back is cheaper than storing them all.
        tags = np.full((time + 1, rows), count)
        live = np.arange(time)[:, None] < lengths
        for step in range(time - 1, -1, -1):
            found = (best[step].T + self._into.take(tags[step + 1], 0)).argmax(1)
            np.copyto(tags[step], found, where=live[step])
        return np.where(live, tags[:-1], 0).T

    def _marginals(self, shifted: Floats, lengths: Ints) -> Floats:
        """Forward-backward over the legal paths, rescaled at each step."""
        moves, start, end = self._odds[:-2], self._odds[-2], self._odds[-1]
        odds = np.exp(
            np.maximum(shifted.transpose(1, 0, 2), _FLOOR), order="C"
        )  # [time, rows, tags]
        ones = np.ones((len(moves), 1), np.float32)
        ahead = odds.copy()
        ahead[0] *= start
        for before, now in pairwise(ahead):
            now *= before @ moves
            now /= now @ ones
        behind = np.empty_like(odds)
        behind[-1] = end
        shortest = lengths.min()
        for step in range(len(odds) - 1, 0, -1):
            now = (behind[step] * odds[step]) @ moves.T
            np.divide(now, now @ ones, out=behind[step - 1])
            if step >= shortest:
                behind[step - 1, lengths == step] = end
        ahead *= behind
        ahead /= ahead @ ones
        chances: Floats = ahead.transpose(1, 0, 2)
        return chances


def at_tags(values: Floats, tags: Ints) -> Floats:
    """From [rows, time, tags], the value at each of `tags` [rows, time]."""
    rows, time = tags.shape
    return values[np.arange(rows)[:, None], np.arange(time), tags]
