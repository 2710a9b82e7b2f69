"""One vector for each text, in a byte a dimension. That moves a cosine by about 0.001."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from seqmatch.matching.matcher import Matcher
from seqmatch.matching.network import unit_length
from seqmatch.runtime.batching import chunked
from seqmatch.text.units import Floats, Ints

Codes = NDArray[np.int8]
Known = tuple[Sequence[str], Codes]  # texts that are encoded already, with their vectors

_CHUNK = 2_500  # characters encoded at once
_BLOCK = 2_048  # rows widened at once


def encode(texts: Sequence[str], matcher: Matcher, known: Known | None = None) -> Codes:
    """The vectors of `texts`. Only those that are not `known` go through the network."""
    codes = np.empty((len(texts), matcher.network.dim), np.int8)
    rows = np.full(len(texts), -1)
    if known:
        places = {text: at for at, text in enumerate(known[0])}
        rows[:] = [places.get(text, -1) for text in texts]
        codes[rows >= 0] = known[1][rows[rows >= 0]]
    # Texts of like length go together, so that batches are full and little is padding.
    order = sorted((rows < 0).nonzero()[0].tolist(), key=lambda at: len(texts[at]))
    for chunk in chunked(order, lambda at: len(texts[at]), _CHUNK):
        vectors = matcher.embed([texts[at] for at in chunk])
        codes[chunk] = np.rint(vectors * 127 / np.abs(vectors).max(1, keepdims=True, initial=1e-8))
    return codes


class Vectors:
    def __init__(self, codes: Codes) -> None:
        self.codes = codes

    def take(self, rows: Ints) -> Floats:
        """These texts' vectors, of unit length."""
        return unit_length(self.codes[rows].astype(np.float32))

    def rough_cosines(self, vector: Floats) -> Floats:
        """Of every text with `vector`, from the signs alone: noisy, but thirty times as fast."""
        differing = np.zeros(len(self.codes), np.uint16)
        for theirs, ours in zip(self._signs, _packed(vector[None])[0], strict=True):
            differing += np.bitwise_count(theirs ^ ours)
        cosines: Floats = np.pi / 2 - differing * np.float32(np.pi / len(vector))
        return cosines

    def nearness(self, vectors: Floats) -> Floats:
        """Each vector's highest cosine with a text. In a large FAQ, with a sample of them."""
        highest: Floats = (vectors @ self._sample.T).max(axis=1, initial=0)
        return highest

    @cached_property
    def _sample(self) -> Floats:
        return self.take(np.arange(0, len(self.codes), len(self.codes) // _BLOCK + 1))

    @cached_property
    def _signs(self) -> NDArray[np.uint64]:
        """[words, texts]. About the mean, since what all texts share tells none apart."""
        centre = self.codes[:: len(self.codes) // _BLOCK + 1].mean(axis=0, dtype=np.float32)
        starts = range(0, len(self.codes), _BLOCK)
        return np.vstack([_packed(self.codes[at : at + _BLOCK] - centre) for at in starts]).T.copy()


def _packed(vectors: Floats) -> NDArray[np.uint64]:
    """Each vector's signs, as whole words of 64 bits."""
    signs = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), np.bool_)
    signs[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(signs, axis=1).view(np.uint64)
