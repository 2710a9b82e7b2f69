"""A FAQ's texts, encoded, and the topics that they recall for a question."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seqmatch.errors import SeqmatchError
from seqmatch.matching.matcher import Matcher
from seqmatch.matching.search.bm25 import Lexicon, Terms, mean_length
from seqmatch.matching.search.readings import Readings
from seqmatch.matching.search.ridge import Candidates, Ridge
from seqmatch.matching.search.spelling import Speller
from seqmatch.matching.search.topics import Topics, keeps_own_score
from seqmatch.matching.search.vectors import Codes, Known, Vectors, encode
from seqmatch.text.units import Floats, Ints, Units
from seqmatch.text.vocabulary import Vocabulary

# One regression covers the whole FAQ while that takes a fraction of a second. Past this, each
# message gets its own, over its nearest texts, which is as accurate and keeps the cost linear.
_WHOLE_TEXTS, _WHOLE_PRODUCTS = 2_000, 2e10
_NEIGHBOURS = 40
_RESCORED = 600  # texts whose rough cosines are made exact
_COMMON = 8_000  # holders, past which a term does not help to find the nearest texts
_TERMS = 1.2  # what the root of BM25 is worth beside the cosine, in finding them


@dataclass(frozen=True)
class Encoded:
    """What takes time to work out from a FAQ's texts."""

    lexicon: Lexicon
    codes: Codes


class Collection:
    def __init__(
        self,
        topics: Topics,
        matcher: Matcher,
        encoded: Encoded | None = None,
        known: Known | None = None,
    ) -> None:
        self.topics, self.matcher = topics, matcher
        texts = topics.texts
        # It cuts texts as the model does, but wastes no time on looking units up.
        settings = replace(matcher.network.vocabulary.settings, ngrams=())
        self.cutter = Vocabulary(settings, [], np.zeros(0, np.int64))
        self.encoded = encoded = encoded or Encoded(
            codes=encode(texts, matcher, known),
            lexicon=Lexicon.build(texts, self.cutter),
        )
        if not len(texts) == len(encoded.codes) == encoded.lexicon.rarity.size:
            raise SeqmatchError("the index does not fit its entries; build it again")
        self.rarity, self.vectors = encoded.lexicon.rarity, Vectors(encoded.codes)
        worded = topics.is_wording
        self.wordings = Readings(texts, worded.nonzero()[0], matcher.read_questions)
        self.passages = Readings(texts, (~worded).nonzero()[0], matcher.read_answers)
        self._length, self._whole = mean_length(texts), None
        products = len(texts) ** 2 * np.count_nonzero(self.rarity.counts > 1)
        small = len(texts) <= _WHOLE_TEXTS and products <= _WHOLE_PRODUCTS
        if small and not self.is_empty and not keeps_own_score(matcher):
            self._whole = self._ridge(np.arange(len(texts)), encoded.lexicon)

    @property
    def is_empty(self) -> bool:
        return not len(self.rarity.hashes)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.topics.wordings(), self.topics.answers, self.matcher.network.vocabulary)

    def candidates(self, units: Units, vectors: Floats, owners: Ints) -> Candidates:
        """For questions that the model has read. Each is a part of the one that `owners` names."""
        found = Candidates.empty(len(vectors))
        if self._whole:
            terms = Terms.of(units.keys, units.lengths, self.rarity)
            self._whole.vote(terms, vectors, found, np.arange(len(vectors)))
            return found
        keys = units.keys_by_text()
        for whole in range(owners.max() + 1):
            rows = np.sort(self.nearest(keys[whole], vectors[whole], _NEIGHBOURS))
            texts = [self.topics.texts[row] for row in rows.tolist()]
            lexicon = Lexicon.build(texts, self.cutter, self._length)
            if len(lexicon.postings):
                (parts,) = (owners == whole).nonzero()
                asked = np.concatenate([keys[at] for at in parts.tolist()])
                terms = Terms.of(asked, units.lengths[parts], self.rarity)
                self._ridge(rows, lexicon).vote(terms, vectors[parts], found, parts)
        return found

    def nearest(self, keys: Ints, vector: Floats, count: int) -> Ints:
        """The `count` texts nearest to a question, given as its `Units.keys` and its vector."""
        worth = _TERMS * np.sqrt(self.encoded.lexicon.cover(keys, _COMMON))
        rows = np.arange(len(worth))
        if len(worth) > (rescored := max(_RESCORED, count)):
            rough = self.vectors.rough_cosines(vector) + worth
            rows = np.sort(rough.argpartition(-rescored)[-rescored:])
        return rows[highest(self.vectors.take(rows) @ vector + worth[rows], count)]

    def _ridge(self, rows: Ints, lexicon: Lexicon) -> Ridge:
        return Ridge(self.topics, rows, self.vectors.take(rows), lexicon, self.rarity)


def highest(values: Floats, count: int) -> Ints:
    """The places of the `count` highest values, highest first; of equals, the earlier."""
    count = min(count, len(values))
    if not count:
        return np.zeros(0, np.int64)
    (places,) = (values >= np.partition(values, -count)[-count]).nonzero()
    best: Ints = places[np.argsort(-values[places], kind="stable")[:count]]
    return best
