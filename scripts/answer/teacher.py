"""Tune bert-base-chinese contrastively, so that its mean state is a sentence vector."""

import os
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from scripts.answer import chats, sources
from scripts.answer.sources import Intent
from scripts.build.context import progress
from seqmatch.text.normalize import bare, fold
from seqmatch.training.loop import TrainingSettings, fit

# A name on the Hugging Face hub, or a folder.
BERT = os.environ.get("BERT", "google-bert/bert-base-chinese")
TUNED = 6  # the top layers
_BATCH = 90  # texts
_ROW = 64  # tokens in a row of packed texts
_SHARPNESS = 16.0
_SHOP_PASSES = 56

Batch = list[Sequence[str]]  # sets of texts that mean the same; a set of one is only a negative


class Tuning:
    def __init__(self, batches: list[Batch], dev: list[Batch]) -> None:
        self.train, self.dev = batches, dev
        self.tokenizer = AutoTokenizer.from_pretrained(BERT)
        self.network = AutoModel.from_pretrained(
            BERT, hidden_dropout_prob=0, attention_probs_dropout_prob=0
        )
        self.network.requires_grad_(False).encoder.layer[-TUNED:].requires_grad_(True)

    def batches(self, rng: np.random.Generator) -> list[Batch]:
        return [self.train[at] for at in rng.permutation(len(self.train))]

    def vectors(self, texts: list[str]) -> Tensor:
        """Texts are packed several to a row and masked from each other, to spare padding."""
        encoded = self.tokenizer([*map(fold, texts)], truncation=True, max_length=_ROW)["input_ids"]
        rows: list[list[tuple[int, int, int]]] = []
        for owner in sorted(range(len(texts)), key=lambda at: -len(encoded[at])):
            tokens = [(token, place, owner) for place, token in enumerate(encoded[owner])]
            if row := next((row for row in rows if len(row) + len(tokens) <= _ROW), None):
                row += tokens
            else:
                rows.append(tokens)
        packed = torch.tensor([row + [(0, 0, -1)] * (_ROW - len(row)) for row in rows])
        ids, places, owners = packed.unbind(2)
        mask = owners[:, None, :, None] == owners[:, None, None, :]
        with torch.autocast("cpu", torch.bfloat16):
            states = self.network(ids, mask, position_ids=places).last_hidden_state
        members = owners.flatten() == torch.arange(len(texts))[:, None]
        return functional.normalize(members.float() @ states.flatten(0, 1).float())

    def loss(self, batch: Batch) -> Tensor:
        """Each text should be nearer to every other of its set than to any text outside it."""
        sets = torch.tensor([at for at, texts in enumerate(batch) for _ in texts])
        vectors = self.vectors([text for texts in batch for text in texts])
        logits, same = _SHARPNESS * vectors @ vectors.T, sets[:, None] == sets
        rivals = logits.masked_fill(same, -1e4).logsumexp(1, keepdim=True)
        wanted = (same & ~torch.eye(len(sets), dtype=torch.bool)).float()
        shares = wanted / wanted.sum(1, keepdim=True).clamp(min=1)
        return (functional.softplus(rivals - logits) * shares).sum() / shares.sum().clamp(min=1)

    def evaluate(self) -> dict[str, float]:
        return {"minus loss": -float(np.mean([self.loss(batch).item() for batch in self.dev]))}


def _batched(blocks: list[Batch]) -> Iterator[Batch]:
    """Whole blocks of sets, in order. A text that the batch has already is dropped."""
    batch: Batch = []
    seen: set[str] = set()
    for block in blocks:
        for texts in block:
            batch.append([text for text in texts if bare(text) not in seen])
            seen.update(map(bare, texts))
        if len(seen) >= _BATCH:
            yield batch
            batch, seen = [], set()
    if len(seen) > _BATCH // 3:
        yield batch


def _faq_batches(intents: list[Intent], wordings: int, rng: random.Random) -> Iterator[Batch]:
    """Neighbouring entries stay together, as they are each other's hard negatives."""
    sets: Batch = [
        rng.sample(x.questions, min(wordings, len(x.questions))) + [x.answer] * (rng.random() < 0.5)
        for x in intents
    ]
    start = rng.randrange(len(sets))
    return _batched([[texts] for texts in sets[start:] + sets[:start]])


def _batches(rng: random.Random) -> Iterator[Batch]:
    for name, intents in sources.training_faqs().items():
        if intents[0].group >= 0:
            yield from _faq_batches(intents, 4, rng)
        elif name in ("insurance-zhidao", "csds-summaries", "webqa"):
            chosen = rng.sample(intents, 400)
            yield from _batched([[[x.questions[0][:40], x.answer[:56]]] for x in chosen])
    chat = chats.intents()
    shop = [x for name in chat if name.startswith(("shop", "chat")) for x in chat[name]]
    for intents in (x for x in chat.values() if x[0] not in shop):
        for turn in range(5):
            order = rng.sample(intents, len(intents)) if turn % 2 else intents
            yield from _faq_batches(order, 3, rng)
    for turn in range(_SHOP_PASSES):
        # A purpose with few messages sits some passes out, so that they are not learnt by heart.
        order = [x for x in shop if rng.random() < len(x.questions) / _SHOP_PASSES]
        yield from _faq_batches(rng.sample(order, len(order)) if turn % 2 else order, 3, rng)
    blocks: list[Batch] = [
        [rng.sample(same, min(2, len(same))), *([x] for x in others[:2])]
        for same, others in sources.written_sets("pairs")
    ]
    yield from _batched(rng.sample(blocks, len(blocks)))
    labelled = [*sources.question_pairs()]
    for source, count in {"bq": 2500, "chip-sts": 700}.items():
        matches = [
            [group.question, text]
            for group in labelled
            for text, label in zip(group.candidates, group.labels, strict=True)
            if group.source == source and label
        ]
        matches = [x for x in matches if len("".join(x)) < 40 and all(map(sources.allowed, x))]
        yield from _batched([[pair] for pair in rng.sample(matches, count)])


def tune(output: Path, scale: float) -> dict[str, float]:
    """Save the tuned encoder in `output`, and give its dev scores."""
    rng = random.Random(0)
    batches = [*_batches(rng)]
    batches = rng.sample(batches, max(round(scale * len(batches)), 1))
    dev = [next(_faq_batches(sources.faqs()[name], 4, rng)) for name in sources.DEV_DOMAINS]
    print(f"  {len(batches)} batches", flush=True)
    torch.manual_seed(0)
    task = Tuning(batches, dev[: len(batches)])
    settings = TrainingSettings(epochs=1, learning_rate=1.2e-4, averaging=0.95, minutes=28)
    scores = fit(task, settings, None, progress()).scores
    task.network.to(torch.bfloat16).save_pretrained(output)
    task.tokenizer.save_pretrained(output)
    return scores
