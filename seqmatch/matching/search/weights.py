"""What was fitted for a model's searches: the score, the threshold and a test for small talk.

The score is a logistic regression on a candidate's evidence. Its weights vary with the context,
such as the size of the FAQ, so each is a sum over CONTEXT.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from seqmatch.matching.matcher import Matcher
from seqmatch.matching.search.ridge import EVIDENCE
from seqmatch.text.units import Floats

SEARCH = "search.json"  # in a model's folder
DEFAULTS = Path(__file__).with_name(SEARCH)  # for a model that has none

CONTEXT = (
    *("always", "no wording", "no answer", "wordings", "topics", "few topics"),
    *("length", "clause", "left out", "several"),
)
RECALL = (*EVIDENCE, "message vote", "small talk", "bias")
VERDICTS = (
    *("wording read", "duplicate", "sure duplicate", "near miss", "contradiction"),
    *("answer read", "answer"),
)
#: How far a rival's logit counts against a candidate. At 1, entries that are all right would
#: refuse each other.
RIVALRY = 0.8


@dataclass(frozen=True)
class Weights:
    recall: Floats  # [RECALL, CONTEXT], before MGSC has read anything
    score: Floats  # [RECALL and VERDICTS, CONTEXT]
    threshold: float
    small_talk: Floats | None = None  # a weight for each dimension of a vector, then a bias
    aside_threshold: float = 1.0  # a clause that is likelier than this to be small talk is left out

    @classmethod
    def of(cls, matcher: Matcher) -> Self:
        if not (matcher.folder and (own := matcher.folder.fitted(SEARCH))):
            return cls.from_dict(_defaults())
        with matcher.folder.fitting():
            return cls.from_dict(own)

    @classmethod
    def from_dict(cls, table: dict[str, Any]) -> Self:
        recall, score = (
            np.array([[table[stage][name][x] for x in CONTEXT] for name in names], np.float32)
            for stage, names in (("recall", RECALL), ("score", RECALL + VERDICTS))
        )
        if not (talk := table.get("small talk")):
            return cls(recall, score, table["threshold"])
        probe = np.array(talk["weights"], np.float32)
        return cls(recall, score, table["threshold"], probe, talk["threshold"])

    def to_dict(self) -> dict[str, Any]:
        def named(weights: Floats) -> dict[str, dict[str, float]]:
            rows = zip(RECALL + VERDICTS, weights.astype(float).round(3).tolist(), strict=False)
            return {name: dict(zip(CONTEXT, row, strict=True)) for name, row in rows}

        table = {
            "threshold": self.threshold,
            "recall": named(self.recall),
            "score": named(self.score),
        }
        if self.small_talk is not None:
            probe = self.small_talk.astype(float).round(3).tolist()
            table["small talk"] = {"threshold": self.aside_threshold, "weights": probe}
        return table

    def asides(self, vectors: Floats, suspicion: Floats | float = 0.0) -> Floats:
        """The chance that each text is small talk. `suspicion` is added to its logit."""
        if self.small_talk is None:
            return np.zeros(len(vectors), np.float32)
        return sigmoid(vectors @ self.small_talk[:-1] + self.small_talk[-1] + suspicion)


def logits(features: Floats, context: Floats, weights: Floats) -> Floats:
    found: Floats = ((features @ weights) * context).sum(axis=-1)
    return found


def chances(logits: Floats) -> Floats:
    """[questions, candidates]: that each is right, given its rivals and the chance that none is."""
    odds = np.exp(logits.clip(-40, 25), dtype=np.float64)
    rivals = odds.sum(axis=1, keepdims=True) - odds + 1
    found: Floats = (odds / (odds + rivals**RIVALRY)).astype(np.float32)
    return found


def sigmoid(logits: Floats) -> Floats:
    found: Floats = (1 + np.tanh(logits / 2)) / 2
    return found


@cache
def _defaults() -> dict[str, Any]:
    table: dict[str, Any] = json.loads(DEFAULTS.read_bytes())
    return table
