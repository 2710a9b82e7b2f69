"""MGSC, the multi-granularity semantic cross model (Wu, Peng, Yuan, Chen and Liu).

It is two halves, exported apart, so that a text is read once however often it is compared.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from seqmatch.matching.settings import MAPS, MatcherSettings
from seqmatch.nn.encoder import Encoder, EncoderSettings, length_mask
from seqmatch.text.vocabulary import Vocabulary


class Side(NamedTuple):
    """One text of each pair in a batch."""

    states: Tensor  # [pairs, units, width], from the reader
    keys: Tensor  # [pairs, units]
    lengths: Tensor  # [pairs]
    vector: Tensor  # [pairs, dim]


def unit_length(vectors: Tensor) -> Tensor:
    return vectors * ((vectors * vectors).sum(-1, keepdim=True) + 1e-8).rsqrt()


def cross_maps(left: Side, right: Side, dim: int, variant: int) -> tuple[Tensor, Tensor]:
    """The cosine maps [pairs, maps, n, m], zero over padding, and that mask [pairs, 1, n, m]."""
    rows, columns = (
        torch.unflatten(side.states[:, :, : 3 * dim], 2, (3, dim)).transpose(1, 2)
        for side in (left, right)
    )  # [pairs, 3, units, dim]
    maps = (rows[:, :, None] @ columns[:, None].transpose(3, 4)).flatten(1, 2)
    if variant != 9:
        maps = maps[:, [MAPS[9].index(name) for name in MAPS[variant]]]
    mask = (
        length_mask(left.lengths, left.states.shape[1]).float()[:, None, :, None]
        * length_mask(right.lengths, right.states.shape[1]).float()[:, None, None, :]
    )
    return maps * mask, mask


class Reader(nn.Module):
    """A text's three views, each of unit length, side by side; and one vector for the text."""

    def __init__(self, vocabulary: Vocabulary, settings: EncoderSettings) -> None:
        super().__init__()
        self.encoder = Encoder(vocabulary, settings)

    def forward(self, ids: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        states = self.views(ids, lengths)
        mask = length_mask(lengths, ids.shape[1]).float()
        return states, unit_length((mask[:, None] @ states)[:, 0])

    def views(self, ids: Tensor, lengths: Tensor) -> Tensor:
        embedded, states = self.encoder(ids, lengths)
        views = [embedded, *states.split(self.encoder.width // 2, 2)]  # each [texts, units, dim]
        return torch.cat([unit_length(view) for view in views], 2)


class Cross(nn.Module):
    """Maps, then convolutions with 2 x 2 max pooling, then an MLP: the model as published."""

    def __init__(self, dim: int, settings: MatcherSettings, dropout: float) -> None:
        super().__init__()
        self.dim, self.settings = dim, settings
        sizes = (settings.maps, *settings.channels)
        self.convolutions = nn.ModuleList(
            nn.Conv2d(sizes[i], sizes[i + 1], 3, padding=1) for i in range(len(sizes) - 1)
        )
        self.grid = [
            math.ceil(length / 2 ** len(settings.channels)) if settings.pooling == "flatten" else 1
            for length in (settings.question_length, settings.answer_length)
        ]
        self.mlp = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(sizes[-1] * math.prod(self.grid), settings.mlp),
            nn.ReLU(),
            nn.Linear(settings.mlp, len(settings.classes) or 1),
        )

    def forward(self, left: Side, right: Side, shares: Tensor, relation: Tensor) -> Tensor:
        features, mask = cross_maps(left, right, self.dim, self.settings.maps)
        for convolution in self.convolutions:
            features = convolution(features).relu() * mask  # [pairs, channels, n, m]
            features, mask = (
                nn.functional.max_pool2d(x, 2, ceil_mode=True) for x in (features, mask)
            )
        if self.settings.pooling == "flatten":
            rows, columns = self.grid
            features = nn.functional.pad(features, (0, columns, 0, rows))[:, :, :rows, :columns]
        else:
            features = features.amax((2, 3))
        logits: Tensor = self.mlp(features.flatten(1))  # [pairs, classes or 1]
        return logits
