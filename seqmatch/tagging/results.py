"""What a tagger returns. Offsets count characters of the text as given, end exclusive."""

from dataclasses import dataclass
from typing import Any, NamedTuple

RawSpan = tuple[int, int, str, float]  # start, end, label, score


@dataclass(frozen=True, slots=True)
class Span:
    """A labelled stretch of text. `score` is the probability of its least certain unit's tag."""

    text: str
    start: int
    end: int
    label: str
    score: float

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "start": self.start,
            "end": self.end,
            "label": self.label,
            "score": self.score,
        }


@dataclass(frozen=True, slots=True)
class Token(Span):
    """A word. `score` is the probability of its label, averaged over its units."""


@dataclass(frozen=True, slots=True)
class Tagged:
    text: str
    tokens: tuple[Token, ...]
    spans: tuple[Span, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "tokens": [token.to_dict() for token in self.tokens],
            "spans": [span.to_dict() for span in self.spans],
        }


class Raw(NamedTuple):
    """A text's spans under the model's own labels, hidden ones too."""

    spans: list[RawSpan]
    sureness: float  # the lowest probability of any unit's tag, in a span or not
