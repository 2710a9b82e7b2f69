"""BM25 over a model's units and their adjacent pairs, in five bytes a posting."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from seqmatch.matching.rarity import Rarity, term_hashes
from seqmatch.runtime.batching import chunked, ranges
from seqmatch.text.units import Floats, Ints
from seqmatch.text.vocabulary import Vocabulary

K1, B = 1.5, 0.75

_CHUNK = 100_000  # characters counted at once, so also the most texts
_TEXT_BITS = 20
_LEVELS = 255


@dataclass(frozen=True)
class _Part:
    """The postings of some consecutive texts, by term."""

    terms: Ints
    holders: NDArray[np.int32]  # of each term
    texts: NDArray[np.int32]
    times: NDArray[np.uint8]
    lengths: Ints

    @classmethod
    def count(cls, keys: Ints, lengths: Ints, first: int) -> Self:
        owners = np.arange(len(lengths)).repeat(lengths)
        units, pairs = term_hashes(keys) << _TEXT_BITS | owners
        held = np.concatenate([units, pairs[:-1][owners[:-1] == owners[1:]]])
        postings, times = np.unique(held, return_counts=True)
        terms, holders = np.unique(postings >> _TEXT_BITS, return_counts=True)
        texts = ((postings & (1 << _TEXT_BITS) - 1) + first).astype(np.int32)
        return cls(terms, holders.astype(np.int32), texts, times.clip(0, 255).astype("u1"), lengths)


class Lexicon:
    """Which texts hold each term. The same counts tell MGSC what is rare in the collection."""

    def __init__(self, texts: Iterable[str], vocabulary: Vocabulary) -> None:
        parts, size = [], 0
        for chunk in chunked(texts, len, _CHUNK):
            units = vocabulary.encode(chunk)
            parts.append(_Part.count(units.keys, units.lengths, size))
            size += len(chunk)
        none = np.zeros(0, np.int64)
        terms = np.concatenate([none, *(part.terms for part in parts)])
        terms.sort()
        terms = terms[np.append(True, terms[1:] != terms[:-1])[: len(terms)]]
        counts = np.zeros_like(terms)
        for part in parts:
            counts[terms.searchsorted(part.terms)] += part.holders
        self.rarity = Rarity(terms, counts, size)

        lengths = np.concatenate([none, *(part.lengths for part in parts)])
        damping = K1 * (1 - B + B * lengths * size / max(lengths.sum(), 1))
        self._texts = np.empty(counts.sum(), np.int32)
        self._weights = np.empty(counts.sum(), np.uint8)
        self._ends = counts.cumsum() - counts  # each moves on as its term's postings are laid down
        for part in parts:
            at, holders = terms.searchsorted(part.terms), part.holders.astype(np.int64)
            places = ranges(self._ends[at], holders)
            self._ends[at] += holders
            self._texts[places] = part.texts
            self._weights[places] = np.ceil(
                _LEVELS * (part.times / (part.times + damping[part.texts]))
            )

    def cover(self, keys: Ints) -> Floats:
        """Each text's BM25 for a question's `Units.keys`, on a scale that any collection shares.

        A text of average length that holds each of the question's terms once gets 1.
        """
        rarity = self.rarity
        scores = np.zeros(rarity.size, np.float32)
        if not len(rarity.hashes) or not len(keys):
            return scores
        wanted = np.sort(term_hashes(keys).ravel()[:-1])  # the last unit starts no pair
        wanted = wanted[np.append(True, wanted[1:] != wanted[:-1])]
        at = rarity.hashes.searchsorted(wanted).clip(max=len(rarity.hashes) - 1)
        counts = rarity.counts[at] * (rarity.hashes[at] == wanted)
        # A term that no text holds counts as the rarest that one does.
        idf = np.log((rarity.size + 1) / (np.maximum(counts, 1) + 0.5))
        worth = (idf * (K1 + 1) / (_LEVELS * idf.sum())).astype(np.float32)
        places = ranges(self._ends[at] - counts, counts)
        np.add.at(scores, self._texts[places], self._weights[places] * worth.repeat(counts))
        return scores
