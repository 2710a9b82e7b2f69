"""How much of a collection holds each unit of a question: what all have tells nothing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from seqmatch.text.units import Floats, Ints

TEXT_BITS = 24
_MIX = -7046029254386353131  # odd, so that multiplying spreads keys over all 64 bits


@dataclass(frozen=True)
class Rarity:
    hashes: Ints  # of units and of adjacent pairs, sorted
    counts: Ints  # texts that hold each
    size: int

    @classmethod
    def count(cls, keys: Ints, lengths: Ints) -> Self:
        """Count texts given as `Units.keys` and `Units.lengths`."""
        terms, owners = terms_of(keys, lengths)
        held = np.sort(terms << TEXT_BITS | owners)
        held = held[firsts_of(held)] >> TEXT_BITS
        firsts = firsts_of(held)
        return cls(held[firsts], np.diff(firsts, append=len(held)), len(lengths))

    def holders(self, terms: Ints) -> tuple[Ints, Ints]:
        """Each term's place in a table that is not empty, and how many texts hold it."""
        at = np.minimum(self.hashes.searchsorted(terms), len(self.hashes) - 1)
        return at, self.counts[at] * (self.hashes[at] == terms)

    def idf(self, counts: Ints) -> NDArray[np.float64]:
        """A term that no text holds counts as the rarest that one does."""
        return np.log((self.size + 1) / (np.maximum(counts, 1) + 0.5))

    def shares(self, keys: Ints) -> Floats:
        """[units, 2] for one text: for the unit, and for the commoner of the pairs that it is in.

        One holder is discounted, so a collection of one text says as little as none.
        """
        if not len(self.hashes):
            return np.zeros((len(keys), 2), np.float32)
        _, counts = self.holders(term_hashes(keys))
        counts[1, 1:] = np.maximum(counts[1, 1:], counts[1, :-1])
        shares: Floats = np.sqrt(np.maximum(counts.T - 1, 0) / (self.size + 1), dtype=np.float32)
        return shares


def term_hashes(keys: Ints) -> Ints:
    units = keys * _MIX
    return np.stack([units, (units + np.append(keys[1:], -1)[: len(keys)]) * _MIX]) >> TEXT_BITS


def terms_of(keys: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """The hash of every unit and adjacent pair of some texts, and the text that each is in."""
    owners = np.arange(len(lengths)).repeat(lengths)
    singles, pairs = term_hashes(keys)
    within = owners[:-1] == owners[1:]
    return np.append(singles, pairs[:-1][within]), np.append(owners, owners[:-1][within])


def firsts_of(ordered: Ints) -> Ints:
    """Where each run of equal numbers starts."""
    return np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)].nonzero()[0]
