"""How much of a collection holds each unit of a question: what all have tells nothing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from seqmatch.text.units import Floats, Ints

_TEXT_BITS = 24
_MIX = -7046029254386353131  # odd, so that multiplying spreads keys over all 64 bits


@dataclass(frozen=True)
class Rarity:
    hashes: Ints  # of units and of adjacent pairs, sorted
    counts: Ints  # texts that hold each
    size: int

    @classmethod
    def count(cls, keys: Ints, lengths: Ints) -> Self:
        """Count texts given as `Units.keys` and `Units.lengths`."""
        texts = np.arange(len(lengths)).repeat(lengths)
        units, pairs = term_hashes(keys) << _TEXT_BITS | texts
        held = np.sort(np.concatenate([units, pairs[:-1][texts[:-1] == texts[1:]]]))
        held = held[_firsts(held)] >> _TEXT_BITS
        firsts = _firsts(held)
        return cls(held[firsts], np.diff(firsts, append=len(held)), len(lengths))

    def shares(self, keys: Ints) -> Floats:
        """[units, 2] for one text: for the unit, and for the commoner of the pairs that it is in.

        One holder is discounted, so a collection of one text says as little as none.
        """
        if not len(self.hashes):
            return np.zeros((len(keys), 2), np.float32)
        wanted = term_hashes(keys)
        places = self.hashes.searchsorted(wanted)
        found = self.hashes.take(places, mode="clip") == wanted
        counts = self.counts.take(places, mode="clip") * found
        counts[1, 1:] = np.maximum(counts[1, 1:], counts[1, :-1])
        shares: Floats = np.sqrt(np.maximum(counts.T - 1, 0) / (self.size + 1), dtype=np.float32)
        return shares


def term_hashes(keys: Ints) -> Ints:
    units = keys * _MIX
    return np.stack([units, (units + np.append(keys[1:], -1)[: len(keys)]) * _MIX]) >> _TEXT_BITS


def _firsts(ordered: Ints) -> Ints:
    return np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)].nonzero()[0]
