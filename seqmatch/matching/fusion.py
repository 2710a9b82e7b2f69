"""The few weights that turn BM25, vector cosines and MGSC's logits into one calibrated score."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from seqmatch.matching.collection import EVIDENCE, KINDS
from seqmatch.matching.matcher import Matcher
from seqmatch.text.units import Floats, Ints

PATH = Path(__file__).with_name("fusion.json")  # written by scripts/matching/thresholds.py

VERDICTS = ("answer logit", "wording logit", "agreement")
RECALL = (*EVIDENCE, "bias")
SCORE = (*EVIDENCE, *VERDICTS, "rivals", "bias")

_BROAD = 3_000  # characters: about what it takes to read a newspaper


@dataclass(frozen=True)
class Fusion:
    recall: Floats  # [KINDS, RECALL]
    score: Floats  # [KINDS, SCORE]
    threshold: float

    @classmethod
    def from_dict(cls, table: dict[str, Any]) -> Self:
        recall, score = (
            np.array([[table[stage][kind].get(n, 0) for n in names] for kind in KINDS], np.float32)
            for stage, names in (("recall", RECALL), ("score", SCORE))
        )
        return cls(recall, score, table["threshold"])

    def priors(self, evidence: Floats, kinds: Ints) -> Floats:
        """Every topic's log odds, before MGSC has read any of them."""
        by_kind = self.recall[:, :-1] @ evidence + self.recall[:, -1:]
        priors: Floats = by_kind[kinds, np.arange(len(kinds))]
        return priors

    def logits(self, features: Floats, kinds: Ints) -> Floats:
        """For shortlisted topics, from their `features` [topics, SCORE]."""
        logits: Floats = (features * self.score[kinds]).sum(axis=1)
        return logits


def breadth(matcher: Matcher) -> str:
    """Which weights suit a model. One that has met few characters is trusted less with new text."""
    known = set("".join(matcher.network.vocabulary.units))
    return "broad" if len(known) >= _BROAD else "narrow"


def fusion_for(matcher: Matcher) -> Fusion:
    return Fusion.from_dict(json.loads(PATH.read_bytes())[breadth(matcher)])
