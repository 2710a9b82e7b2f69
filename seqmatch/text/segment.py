"""Cut text into words, as offsets."""

import re
import warnings
from functools import cache
from typing import Any

from seqmatch.text.normalize import INVISIBLE, fold

Bounds = list[tuple[int, int]]

WORD_SIZE = 4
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


@cache
def _jieba() -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # jieba's own deprecations are nothing a user can act on
        import jieba

    # Built in memory: jieba's own start-up logs, and unmarshals a file in the shared temp folder.
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer
