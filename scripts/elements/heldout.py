"""The addresses of every test set, and a filter that keeps them out of training."""

import csv
import json
import math
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from scripts.public import data
from seqmatch.text.normalize import fold
from seqmatch.training.tag_corpus import read_corpus

_NEAR = 0.8


class HeldOut:
    """`text in held_out`: equal to a row with digits masked, or a near-duplicate of one.

    Near means that the Jaccard index of their Han bigrams is at least 0.8.
    """

    def __init__(self, texts: Iterable[str]) -> None:
        folded = {fold(text) for text in texts}
        self._masked = set(map(_masked, folded))
        rows = set(map(_bigrams, folded))
        self._counts = Counter(bigram for row in rows for bigram in row)
        self._rows: dict[str, list[frozenset[str]]] = defaultdict(list)
        for row in rows:
            for bigram in self._rarest(row):
                self._rows[bigram].append(row)

    def __contains__(self, text: str) -> bool:
        folded = fold(text)
        ours = _bigrams(folded)
        return _masked(folded) in self._masked or any(
            len(ours & row) >= _NEAR * len(ours | row) - 1e-9
            for bigram in self._rarest(ours)
            for row in self._rows.get(bigram, ())
        )

    def _rarest(self, row: frozenset[str]) -> list[str]:
        """Two rows that are near share at least one of these, so only these are indexed."""
        ordered = sorted(row, key=lambda bigram: (self._counts.get(bigram, 0), bigram))
        return ordered[: len(row) - math.ceil(_NEAR * len(row) - 1e-9) + 1]


def test_addresses() -> list[str]:
    """NAACL test, CCKS dev, CrossWOZ and waybill test, the DJI and Tmall stores, and test pairs."""
    corpora = [data("naacl2019", "test.txt"), data("ccks2021-elements", "dev.conll")]
    texts = [example.text for example in read_corpus(corpora).examples]
    with data("poi-storemap", "dji_offline_stores.csv").open(encoding="utf-8-sig") as file:
        texts += [row["address"] for row in csv.DictReader(file)]
    cities = json.loads(data("poi-tmall-auto", "TianMao.json").read_bytes())
    texts += [store["address"] for city in cities for store in city["stores"]]
    texts += pair_addresses(test=True) + crosswoz_addresses("test") + waybill_addresses("test")
    return [text for text in texts if text]


def pair_addresses(*, test: bool) -> list[str]:
    """Queries and candidates of CCKS 2021's second round. Every fifth query is a test."""
    lines = data("ccks2021-pairs", "round2_train.txt").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for number, line in enumerate(lines) if (number % 5 == 0) == test]
    return [text for row in rows for text in (row["query"], *(c["text"] for c in row["candidate"]))]


def crosswoz_turns(split: str) -> list[dict[str, Any]]:
    with zipfile.ZipFile(data("crosswoz", f"{split}.json.zip")) as archive:
        dialogues = json.loads(archive.read(f"{split}.json"))
    return [turn for dialogue in dialogues.values() for turn in dialogue["messages"]]


def crosswoz_addresses(split: str) -> list[str]:
    acts = (act for turn in crosswoz_turns(split) for act in turn["dialog_act"])
    return list(dict.fromkeys(act[3] for act in acts if (act[0], act[2]) == ("Inform", "地址")))


def waybill_addresses(split: str) -> list[str]:
    _, *lines = data("waybill", f"{split}.txt").read_text(encoding="utf-8").splitlines()
    rows = ([cell.split("\x02") for cell in line.split("\t")] for line in lines)
    return ["".join(c for c, tag in zip(*row, strict=True) if tag[0] == "A") for row in rows]


def _masked(folded: str) -> str:
    # CCKS writes every digit as 0 and every letter as A.
    return re.sub(r"[\W_]+", "", re.sub(r"[0-9a-z]+", "0", folded))


def _bigrams(folded: str) -> frozenset[str]:
    return frozenset(map("".join, pairwise(re.findall(r"[\u3400-\u9fff]", folded))))
