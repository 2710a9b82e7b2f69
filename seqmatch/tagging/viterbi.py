"""The best legal tag sequence for a batch of scores, and how sure each tag is."""

from itertools import pairwise

import numpy as np

from seqmatch.tagging.scheme import Scheme
from seqmatch.text.units import Floats, Ints

# Scores further below the best are raised to this, so that no product underflows to zero.
_FLOOR = -25.0


class Decoder:
    """Decodes scores [rows, time, tags]. Rows have at least one unit; padding is ignored.

    `crf` is [tags + 2, tags]: a CRF's transitions, then its start and end scores. Without one,
    the scores are log-probabilities and every legal transition is free.
    """

    def __init__(self, scheme: Scheme, crf: Floats | None = None) -> None:
        self._scheme = scheme
        self._has_crf = crf is not None
        legal = np.vstack([scheme.allowed, scheme.first, scheme.last])
        table = np.where(legal, 0 if crf is None else crf, -np.inf).astype(np.float32)
        self._moves, self._start, self._end = table[:-2], table[-2], table[-1]
        # One more state, "past the end", lets rows of any length share a step.
        self._into = np.vstack([self._moves.T, self._end])
        self._steps = np.pad(scheme.allowed, (0, 1), constant_values=True)
        self._steps[:-1, -1] = scheme.last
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
            settled = np.where(padding, 0, doubts).sum(1) < 0.49
        else:
            chances, tags = np.exp(scores), scores.argmax(2)
            tags[padding] = len(self._scheme)
            settled = self._steps[tags[:, :-1], tags[:, 1:]].all(1)
            settled &= self._scheme.first[tags[:, 0]] & self._steps[tags[:, -1], -1]
        if not settled.all():
            tags[~settled] = self.viterbi(scores[~settled], lengths[~settled])
        tags[padding] = 0
        return tags, chances

    def viterbi(self, scores: Floats, lengths: Ints) -> Ints:
        """The best legal path of each row, by search, padded with zeros."""
        rows, time, count = scores.shape
        best = scores.transpose(1, 0, 2).copy()  # [time, rows, tags]
        best[0] += self._start
        moves = self._moves[:, None, :]
        for step in range(1, time):
            best[step] += (best[step - 1].T[:, :, None] + moves).max(0)
        # Finding each predecessor again on the way back is cheaper than storing them all.
        tags = np.full((time + 1, rows), count)
        live = np.arange(time)[:, None] < lengths
        for step in range(time - 1, -1, -1):
            found = (best[step] + self._into[tags[step + 1]]).argmax(1)
            np.copyto(tags[step], found, where=live[step])
        return np.where(live, tags[:-1], 0).T

    def _marginals(self, shifted: Floats, lengths: Ints) -> Floats:
        """Forward-backward over the legal paths, rescaled at each step."""
        moves, start, end = self._odds[:-2], self._odds[-2], self._odds[-1]
        odds = np.exp(np.maximum(shifted.transpose(1, 0, 2), _FLOOR), order="C")  # [time, rows, tags]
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
