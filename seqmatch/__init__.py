"""Find addresses in Chinese text and match questions to answers, offline, on a CPU."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from seqmatch.errors import SeqmatchError

if TYPE_CHECKING:
    from seqmatch.address.parser import AddressParser
    from seqmatch.matching.index import Index
    from seqmatch.matching.matcher import Matcher
    from seqmatch.tagging.tagger import Tagger

__all__ = ["AddressParser", "Index", "Matcher", "SeqmatchError", "Tagger"]
__version__ = "0.1.0"

_HOMES = {
    "AddressParser": "seqmatch.address.parser",
    "Index": "seqmatch.matching.index",
    "Matcher": "seqmatch.matching.matcher",
    "Tagger": "seqmatch.tagging.tagger",
}


def __getattr__(name: str) -> Any:
    # On first use only, so that importing the package loads neither numpy nor onnxruntime.
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'seqmatch' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
