"""Run a network over the units of many texts, and read the spans off its tags."""

from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from seqmatch.runtime.batching import length_batches, padded, ranges
from seqmatch.tagging.results import RawSpan
from seqmatch.tagging.scheme import Scheme, at_tags
from seqmatch.tagging.viterbi import Decoder
from seqmatch.text.units import Floats, Ints, Units

WINDOW = 256  # units; a longer text is read in overlapping windows
OVERLAP = 64

Network = Callable[[Ints, Ints], Floats]  # ids and lengths to scores [rows, time, tags]


class Runs(NamedTuple):
    """A batch's units in runs, each a span or a stretch outside any."""

    edges: Ints  # each run's first unit, then the end of the last
    labels: Ints  # -1 outside
    scores: Floats  # the lowest probability of its units' tags

    def spans(self, units: Units, names: Sequence[str]) -> list[list[RawSpan]]:
        """Each text's spans. `names` has a name for each label."""
        (kept,) = (self.labels >= 0).nonzero()
        firsts = self.edges.take(kept)
        found = zip(
            units.starts.take(firsts).tolist(),
            units.ends.take(self.edges[1:].take(kept) - 1).tolist(),
            map(names.__getitem__, self.labels.take(kept).tolist()),
            rounded(self.scores.take(kept)),
            strict=True,
        )
        edges = firsts.searchsorted(units.offsets).tolist()
        return [[*islice(found, last - first)] for first, last in pairwise(edges)]


class Labeller:
    """A network with its decoder. It keeps nothing between calls, so threads can share it."""

    def __init__(
        self, network: Network, scheme: Scheme, crf: Floats | None, *, batch_units: int = 2048
    ) -> None:
        self.scheme = scheme
        self._network = network
        self._decoder = Decoder(scheme, crf)
        self._batch_units = batch_units

    def label(self, units: Units, credit: Floats | None = None) -> tuple[Ints, Floats]:
        """Each unit's tag [units], and the tag's probability [units, 1].

        With `credit` [tags, k, tags], k probabilities instead: each sums those of the tags
        that count as the chosen one.
        """
        lengths = units.lengths
        if len(lengths) == 1 and 0 < lengths[0] <= WINDOW:
            tags, sure = self._batch(units.ids[None], lengths, credit)
            return tags[0], sure[0]
        if lengths.max(initial=0) <= WINDOW:
            return self._rows(units.ids, units.offsets[:-1], lengths, credit)
        stride = WINDOW - OVERLAP
        counts = np.maximum(-((OVERLAP - lengths) // stride), 1)
        shifts = ranges(np.zeros_like(counts), counts) * stride
        sizes = np.minimum(lengths.repeat(counts) - shifts, WINDOW)
        tags, sure = self._rows(
            units.ids, units.offsets[:-1].repeat(counts) + shifts, sizes, credit
        )
        keep = np.ones(len(tags), bool)
        for at in (sizes.cumsum() - sizes)[shifts > 0].tolist():
            seam = self._seam(tags[at - OVERLAP : at], tags[at : at + OVERLAP])
            keep[at - OVERLAP + seam : at + seam] = False
        return tags[keep], sure[keep]

    def runs(self, units: Units, tags: Ints, sure: Floats) -> Runs:
        """The spans and the stretches between them, from each unit's tag and its probability."""
        edges = self.scheme.to_runs(tags, units.offsets)
        firsts = edges[:-1]
        labels = self.scheme.label_of.take(tags.take(firsts))
        return Runs(edges, labels, np.minimum.reduceat(sure, firsts))

    def _rows(
        self, ids: Ints, firsts: Ints, lengths: Ints, credit: Floats | None
    ) -> tuple[Ints, Floats]:
        """Label rows of `ids`, and lay the results end to end."""
        places = lengths.cumsum() - lengths
        tags = np.empty(lengths.sum(), np.int64)
        sure = np.empty((len(tags), 1 if credit is None else credit.shape[1]), np.float32)
        for rows in length_batches(lengths, self._batch_units):
            sizes = lengths[rows]
            found, chances = self._batch(ids.take(padded(firsts[rows], sizes), 0), sizes, credit)
            row, step = (np.arange(found.shape[1]) < sizes[:, None]).nonzero()
            into = places[rows][row] + step
            tags[into], sure[into] = found[row, step], chances[row, step]
        return tags, sure

    def _batch(self, ids: Ints, lengths: Ints, credit: Floats | None) -> tuple[Ints, Floats]:
        tags, chances = self._decoder.decode(self._network(ids, lengths), lengths)
        if credit is not None:
            return tags, np.einsum("btn,btkn->btk", chances, credit[tags])
        return tags, at_tags(chances, tags)[:, :, None]

    def _seam(self, left: Ints, right: Ints) -> int:
        """Where to pass from one window's tags to the next's: where they agree, near the middle."""
        agreement = (left == right)[1:] * 1 + self.scheme.allowed[left[:-1], right[1:]]
        distance = abs(np.arange(1, OVERLAP) - OVERLAP // 2)
        return 1 + int((agreement * OVERLAP - distance).argmax())


def rounded(chances: Floats) -> list[float]:
    """To four places: finer digits are the arithmetic's noise."""
    listed: list[float] = (np.rint(chances * 1e4, dtype=float) / 1e4).tolist()
    return listed
