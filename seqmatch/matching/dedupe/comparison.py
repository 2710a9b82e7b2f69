"""How `dedupe` compares texts. `registry` names the subclass for another kind of text."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from seqmatch.errors import SeqmatchError
from seqmatch.matching.dedupe.scoring import DuplicateScorer
from seqmatch.matching.matcher import Matcher, check_score
from seqmatch.matching.network import unit_length
from seqmatch.matching.rarity import Rarity, terms_of
from seqmatch.matching.search.entries import canonical
from seqmatch.runtime.batching import chunked
from seqmatch.text.units import Floats

FILE = "dedupe.json"  # in the model's folder: the `Thresholds` that were fitted for it

_SKETCH = 128  # dimensions that hold a text's characters
_SAMPLE = 20_000  # texts that tell which terms are common
_CHUNK = 20_000  # characters
_NUMBER = re.compile(r"[a-z]*[0-9][0-9a-z]*(?:\.[0-9]+)?")


@dataclass(frozen=True)
class Thresholds:
    """What a pair needs to be merged. A wrong merge loses a row, so the defaults are strict."""

    min_score: float = 0.7
    min_similarity: float = 0.3  # of its vectors; a pair below this is not scored
    max_contradiction: float = 0.5  # for a model that has learnt that relation


class Comparison:
    """Compares the `items` that it makes of texts. Here, an item is the text itself.

    `min_score` and `level` are as for `dedupe`.
    """

    NEIGHBOURS = 4  # candidates for each item

    def __init__(
        self, matcher: Matcher, min_score: float | None = None, level: str | None = None
    ) -> None:
        if level is not None and level not in matcher.LEVELS:
            if not matcher.LEVELS:
                raise SeqmatchError("this model has no `level`; same-address has")
            raise SeqmatchError(f"`level` must be one of {', '.join(matcher.LEVELS)}: {level!r}")
        self.matcher, self.level = matcher.with_relation(matcher.wording_relation), level
        self.thresholds = own = self.default_thresholds()
        if min_score is not None:
            check_score(min_score)
            self.thresholds = replace(own, min_score=min_score)
        self._scorer, limits = None, self.thresholds
        if self.matcher.relation == "duplicate" and not self.matcher.settings.classes:
            self._scorer = DuplicateScorer(self.matcher, limits.min_score, limits.max_contradiction)

    def default_thresholds(self) -> Thresholds:
        folder, settings = self.matcher.folder, self.matcher.settings
        if folder and (fitted := folder.fitted(FILE)):
            with folder.fitting():
                return Thresholds(**fitted)
        return Thresholds(max(settings.threshold, 0 if settings.classes else Thresholds.min_score))

    def items(self, texts: Sequence[str]) -> Sequence[Any]:
        return texts

    def key(self, item: Any) -> Hashable:
        """Items with one key are merged without a score. Those with a false key stay alone."""
        return canonical(item)

    def facts(self, item: Any) -> Hashable:
        """What `compatible` needs to know of an item. Here, its numbers and codes."""
        return frozenset(_NUMBER.findall(canonical(item)))

    def compatible(self, a: Any, b: Any) -> bool:
        """Whether items with these facts may be in one group, whatever their score."""
        return bool(a <= b or b <= a)

    def size(self, item: Any) -> int:
        """The characters that `expect` holds in memory for an item."""
        return len(item) if self._scorer else 0

    def expect(self, items: Iterable[Any]) -> None:
        """Prepare to score pairs that are mostly among `items`."""
        if self._scorer:
            self._scorer.keep(items)

    def scores(self, pairs: Sequence[tuple[Any, Any]]) -> Sequence[float]:
        return self._scorer.scores(pairs) if self._scorer else [*self.matcher.score_many(pairs)]

    def vectors(self, items: Sequence[Any]) -> Floats:
        """Unit-length vectors, in which the likely duplicates of an item are near it."""
        dim = self.matcher.network.dim
        vectors = np.empty((len(items), dim + _SKETCH), np.float32)
        vectors[:, dim:] = sketches(items, self.matcher, _SKETCH)
        # Texts of like length go together, so that little of a batch is padding.
        order = sorted(range(len(items)), key=lambda at: len(items[at]))
        for rows in chunked(order, lambda at: len(items[at]), _CHUNK):
            vectors[rows, :dim] = self.matcher.embed([items[at] for at in rows])
        vectors *= 0.5**0.5  # meaning and characters count alike
        return vectors


def sketches(texts: Sequence[str], matcher: Matcher, dim: int, unique: float = 1.0) -> Floats:
    """Each text's units and their pairs, weighted by rarity and hashed to a unit-length vector.

    `unique` scales the weight of a term that no other text seems to have, such as a typo.
    """
    encode = matcher.network.vocabulary.encode
    sample = encode([text[:100] for text in texts[:: len(texts) // _SAMPLE + 1]])
    rarity = Rarity.count(sample.keys, sample.lengths)
    vectors = np.zeros((len(texts), dim), np.float32)
    for rows in chunked(range(len(texts)), lambda at: len(texts[at]) + 10, _CHUNK):
        units = encode([texts[at] for at in rows])
        terms, owners = terms_of(units.keys, units.lengths)
        holders = rarity.holders(terms)[1] if len(rarity.hashes) else np.ones_like(terms)
        weights = np.log1p(rarity.size / holders.clip(min=1)) * np.where(terms >> 24 & 1, 1, -1)
        weights[holders < 2] *= unique
        sums = np.bincount(owners * dim + (terms >> 8) % dim, weights, len(rows) * dim)
        vectors[rows] = unit_length(sums.reshape(-1, dim).astype(np.float32))
    return vectors
