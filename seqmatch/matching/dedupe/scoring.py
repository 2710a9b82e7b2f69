"""Score candidate pairs as `Matcher.score` does, but stop early on those that cannot be merged."""

from collections.abc import Iterable, Sequence

import numpy as np

from seqmatch.matching.matcher import Matcher, probabilities
from seqmatch.matching.network import Reading
from seqmatch.matching.settings import Relation
from seqmatch.runtime.batching import chunked
from seqmatch.text.units import Floats, Ints

_CHUNK = 30_000  # characters of the pairs that are read together
# Logits by which the second order of a pair seldom raises the mean. To miss an opposite is worse.
_MARGINS = {"duplicate": 1.0, "contradiction": 3.0}

_Pair = tuple[str, str]
_Read = tuple[dict[str, int], Reading]  # each text's place in a reading


class DuplicateScorer:
    """A pair scores 0 if it is far below `min_score`, or if its texts contradict each other."""

    def __init__(self, matcher: Matcher, min_score: float, max_contradiction: float) -> None:
        self._matcher, self._min_score = matcher, min_score
        self._most = _logit(max_contradiction)
        self._kept = self._read([])

    def keep(self, texts: Iterable[str]) -> None:
        """Read `texts` once for all the pairs to come, in place of those kept before."""
        del self._kept  # so that two readings are never held
        self._kept = self._read(texts)

    def scores(self, pairs: Sequence[_Pair]) -> list[float]:
        places = self._kept[0]
        known = [(a, b) for a, b in pairs if a in places and b in places]
        found = self._scored(known, self._kept) if known else {}
        others = (pair for pair in pairs if pair not in found)
        for chunk in chunked(others, lambda pair: sum(map(len, pair)), _CHUNK):
            found |= self._scored(chunk, self._read(text for pair in chunk for text in pair))
        return [found[pair] for pair in pairs]

    def _read(self, texts: Iterable[str]) -> _Read:
        places = {text: at for at, text in enumerate(dict.fromkeys(texts))}
        return places, self._matcher.read_questions([*places])

    def _scored(self, pairs: list[_Pair], read: _Read) -> dict[_Pair, float]:
        places, reading = read
        both = np.array([(places[a], places[b]) for a, b in pairs])
        same = self._mean_logits(reading, both, "duplicate", _logit(self._min_score))
        found = probabilities(same)[:, 0].round(5)
        if "contradiction" in self._matcher.settings.relations:
            (rows,) = (found >= self._min_score).nonzero()
            against = self._mean_logits(reading, both[rows], "contradiction", self._most)
            found[rows[against[:, 0] > self._most]] = 0
        return dict(zip(pairs, found.tolist(), strict=True))

    def _mean_logits(self, reading: Reading, pairs: Ints, relation: Relation, bar: float) -> Floats:
        """Of the two orders of each pair, or minus infinity where the first is far below `bar`."""
        forth = self._logits(reading, pairs, relation)
        (rows,) = (forth[:, 0] >= bar - _MARGINS[relation]).nonzero()
        mean = np.full_like(forth, -np.inf)
        mean[rows] = (forth[rows] + self._logits(reading, pairs[rows, ::-1], relation)) / 2
        return mean

    def _logits(self, reading: Reading, pairs: Ints, relation: Relation) -> Floats:
        logits = self._matcher.network.cross(reading, reading, (pairs[:, 0], pairs[:, 1]), relation)
        return self._matcher._calibrated(logits, relation)


def _logit(chance: float) -> float:
    return float(np.log(max(chance, 1e-9) / max(1 - chance, 1e-9)))
