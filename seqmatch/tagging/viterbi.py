"""The best legal tag sequence for a batch of scores, and how sure each tag is."""

from itertools import pairwise

import numpy as np

from seqmatch.tagging.scheme import Scheme, at_tags
from seqmatch.tagging.shortcut import Shortcut
from seqmatch.text.units import Floats, Ints

# Scores further below the best are raised to this, so that no product underflows to zero.
_FLOOR = -25.0


class Decoder:
    """Decodes scores [rows, time, tags]. Rows have at least one unit; padding is ignored.

    `crf` is [tags + 2, tags]: a CRF's transitions, then its start and end scores. Without one,
    the scores are log-probabilities and every legal transition is free.
    """

    def __init__(self, scheme: Scheme, crf: Floats | None = None) -> None:
        self._shortcut = Shortcut(scheme) if crf is None else None
        legal = np.vstack([scheme.allowed, scheme.first, scheme.last])
        table = np.where(legal, 0 if crf is None else crf, -np.inf).astype(np.float32)
        self._moves, self._start, self._end = table[:-2], table[-2], table[-1]
        # One more state, "beyond either end", lets rows of any length share a step.
        self._into = np.vstack([self._moves.T, self._end])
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
        if self._shortcut:
            chances, tags = np.exp(scores), scores.argmax(2)
            unsettled = self._shortcut.mend(scores, lengths, tags)
        else:
            shifted = scores - scores.max(2, keepdims=True)
            chances = self._marginals(shifted, lengths)
            tags = chances.argmax(2)
            # A path that the floor has flattered proves nothing.
            doubts = 1 - at_tags(chances, tags) * (at_tags(shifted, tags) > _FLOOR)
            within = np.arange(scores.shape[1]) < lengths[:, None]
            unsettled = (doubts.sum(1, where=within) > 0.49).nonzero()[0].tolist()
        if unsettled:
            tags[unsettled] = self.viterbi(scores[unsettled], lengths[unsettled])
        return tags, chances

    def viterbi(self, scores: Floats, lengths: Ints) -> Ints:
        """The best legal path of each row, by search, padded with zeros."""
        rows, time, count = scores.shape
        best = scores.transpose(1, 2, 0).copy()  # [time, tags, rows]
        best[0] += self._start[:, None]
        between = self._moves[np.ix_(self._closing, self._opening)][:, None]
        within = self._moves[self._leading, self._inner][:, :, None]
        for before, now in pairwise(best):
            closed = before.take(self._closing, 0)
            if not self._shortcut:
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
        chances: Floats = ahead.transpose(1, 0, 2).copy()
        return chances
