"""Cut text into words, as offsets."""

import re
import threading
import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from seqmatch.text.normalize import INVISIBLE, fold

Bounds = list[tuple[int, int]]

WORD_SIZE = 4
_TOTAL = 60_101_967  # the sum of the counts in jieba's dictionary
_CHUNK = re.compile(r"\S+")
_HAN = re.compile(r"[\u3400-\u9fff]")
_LATIN_WORD = re.compile(rf"\w+|[^\w{INVISIBLE}]")


def chunks(text: str) -> Bounds:
    """The runs of text between whitespace."""
    return [match.span() for match in _CHUNK.finditer(text)]


def words(text: str) -> Bounds:
    """Whitespace ends a word, word-sized Chinese chunks stay whole, and jieba cuts the rest."""
    folded = fold(text)
    bounds: Bounds = []
    for start, end in chunks(folded):
        if not _HAN.search(folded, start, end):
            bounds += [match.span() for match in _LATIN_WORD.finditer(folded, start, end)]
        elif end - start <= WORD_SIZE:
            bounds.append((start, end))
        else:
            pieces = _jieba().tokenize(folded[start:end])
            bounds += [(start + a, start + b) for word, a, b in pieces if word != INVISIBLE]
    return bounds


class _Jieba:
    """A private jieba that reads only the entries whose first character it has met.

    Its own start-up takes half a second, logs, and unmarshals a file in the shared temp folder.
    """

    def __init__(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # jieba's deprecations are nothing a user can act on
            import jieba

        self._tokenizer = jieba.Tokenizer()
        self._tokenizer.total, self._tokenizer.initialized = _TOTAL, True
        self._content = Path(jieba.__file__).with_name("dict.txt").read_bytes()
        data = np.frombuffer(self._content, np.uint8)
        self._lines = np.append(0, (data == ord("\n")).nonzero()[0] + 1)
        # A Han character is three bytes. The few entries that start otherwise share the head 0.
        a, b, c = (data[self._lines[:-1] + at].astype(np.int32) for at in range(3))
        self._heads = np.where(a >> 4 == 14, (a & 15) << 12 | (b & 63) << 6 | c & 63, 0)
        self._met: set[str] = set()
        self._lock = threading.Lock()
        self._read("\0")

    def tokenize(self, text: str) -> Iterable[tuple[str, int, int]]:
        if not self._met.issuperset(text):
            with self._lock:
                for char in set(text) - self._met:
                    self._read(char)
        pieces: Iterable[tuple[str, int, int]] = self._tokenizer.tokenize(text)
        return pieces

    def _read(self, char: str) -> None:
        (rows,) = (self._heads == ord(char)).nonzero()
        counts = self._tokenizer.FREQ
        for start, end in zip(
            self._lines[rows].tolist(), self._lines[rows + 1].tolist(), strict=True
        ):
            word, count, _ = self._content[start:end].decode().split(" ")
            counts[word] = int(count)
            for length in range(1, len(word)):
                counts.setdefault(word[:length], 0)
        self._met.add(char)


_jieba = cache(_Jieba)
