"""Fine-tune BERT on the real pairs, and have it label many more. Takes minutes on a GPU."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from scripts.elements.pieces import read_rows
from scripts.same_address.ccks import CLASSES, FOLDER, Pair, write_pairs
from scripts.same_address.unlabelled import unlabelled
from seqmatch.runtime.batching import length_batches
from seqmatch.text.units import Floats, Ints
from seqmatch.training.loop import shuffled_batches
from seqmatch.training.pair_corpus import read_groups
from seqmatch.training.pair_metrics import f1

Texts = Sequence[tuple[str, str]]

_LONGEST = 60  # characters of each text
_ODDS = (1.5, 1, 1)  # `same` is the rare class, and macro F1 wants it guessed more often


class Teacher:
    def __init__(self, name: str) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.ids = AutoTokenizer.from_pretrained(name).get_vocab()
        self.model = AutoModelForSequenceClassification.from_pretrained(name, num_labels=3)
        self.model.to(self.device)

    def fit(self, pairs: Texts, labels: Ints, epochs: int) -> None:
        rng, lengths = np.random.default_rng(0), _lengths(pairs)
        batches = [rows for _ in range(epochs) for rows in shuffled_batches(lengths, 128, rng)]
        optimizer = torch.optim.AdamW(self.model.parameters(), fused=True)
        self.model.train()
        for step, rows in enumerate(batches):
            done = step / len(batches)
            optimizer.param_groups[0]["lr"] = 7e-5 * min(0.02 + 10 * done, 1 - done)
            logits = self._logits([pairs[at] for at in rows])
            wanted = torch.from_numpy(labels[rows]).to(self.device)
            torch.nn.functional.cross_entropy(logits, wanted).backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()

    @torch.no_grad()
    def judge(self, pairs: Texts) -> Ints:
        self.model.eval()
        logits: Floats = np.empty((len(pairs), len(CLASSES)), np.float32)
        for rows in length_batches(_lengths(pairs), 60_000):
            logits[rows] = self._logits([pairs[at] for at in rows]).cpu().numpy()
        return (logits + np.log(_ODDS)).argmax(axis=1)

    def _logits(self, pairs: Texts) -> torch.Tensor:
        ids, unknown = self.ids, self.ids["[UNK]"]
        tokens = np.zeros((len(pairs), _lengths(pairs).max()), np.int64)
        sides = np.zeros_like(tokens)
        for at, (a, b) in enumerate(pairs):
            row = ["[CLS]", *a[:_LONGEST], "[SEP]", *b[:_LONGEST], "[SEP]"]
            tokens[at, : len(row)] = [ids.get(token, unknown) for token in row]
            sides[at, len(a[:_LONGEST]) + 2 :] = 1
        given, kinds = (torch.from_numpy(array).to(self.device) for array in (tokens, sides))
        with torch.autocast(self.device, torch.bfloat16, enabled=self.device == "cuda"):
            output = self.model(given, attention_mask=given > 0, token_type_ids=kinds)
        return output.logits.float()


def _lengths(pairs: Texts) -> Ints:
    return np.array([min(len(a), _LONGEST) + min(len(b), _LONGEST) + 3 for a, b in pairs])


def _labelled(path: Path) -> tuple[Texts, Ints]:
    groups = read_groups([str(path)])
    pairs = [(group.question, text) for group in groups for text in group.candidates]
    return pairs, np.array([CLASSES.index(x) for group in groups for x in group.labels])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=FOLDER)
    parser.add_argument("--bert", default="google-bert/bert-base-chinese")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--queries", type=int, default=90_000)
    given = parser.parse_args()
    folder = given.folder
    torch.manual_seed(0)
    teacher = Teacher(given.bert)
    teacher.fit(*_labelled(folder / "train.jsonl"), given.epochs)
    dev, truth = _labelled(folder / "dev.jsonl")
    guess = teacher.judge(dev)
    print("dev F1:", [round(f1(truth == at, guess == at), 3) for at in range(3)], flush=True)

    groups, rows = read_groups([str(folder / "train.jsonl")]), read_rows(folder / "pieces.jsonl")
    pairs = unlabelled(groups, rows, given.queries)
    judged = zip(pairs, teacher.judge(pairs), strict=True)
    write_pairs(folder / "taught.jsonl", (Pair(a, b, CLASSES[at]) for (a, b), at in judged))


if __name__ == "__main__":
    main()
