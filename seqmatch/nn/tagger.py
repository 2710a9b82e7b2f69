"""The tagger: the encoder, a linear head, and a CRF or a softmax."""

import warnings
from collections.abc import Callable, Mapping
from functools import cache

import torch
from torch import Tensor, nn
from torchcrf import CRF

from seqmatch.nn.encoder import Encoder, EncoderSettings, length_mask, reverse
from seqmatch.tagging.scheme import Scheme
from seqmatch.text.vocabulary import Vocabulary

# pytorch-crf has no constraints, so illegal steps start this low. Much lower, and exp is slow.
_ILLEGAL = -30.0


class TaggerNetwork(nn.Module):
    """Ids to a score for each tag. With the cell `none`, logistic regression on the embedding."""

    def __init__(
        self, vocabulary: Vocabulary, settings: EncoderSettings, scheme: Scheme, *, crf: bool
    ) -> None:
        super().__init__()
        self.encoder = Encoder(vocabulary, settings)
        self.head = nn.Linear(self.encoder.width, len(scheme))
        directions = (1 + settings.bidirectional) * (settings.cell == "feedback")
        self.feedback = nn.Parameter(torch.ones(directions)) if directions else None  # k
        self.crf = CRF(len(scheme), batch_first=True) if crf else None
        if self.crf:
            legal = (scheme.first, scheme.last, scheme.allowed)
            tables = (self.crf.start_transitions, self.crf.end_transitions, self.crf.transitions)
            for table, allowed in zip(tables, legal, strict=True):
                table.detach().copy_(torch.tensor(~allowed) * _ILLEGAL)

    def forward(self, ids: Tensor, lengths: Tensor) -> tuple[Tensor, ...]:
        """Scores [batch, time, tags], then the CRF's table if there is one: a `Decoder`'s input."""
        scores = self.scores(ids, lengths)
        if not self.crf:
            return (scores.log_softmax(2),)
        ends = (self.crf.start_transitions[None], self.crf.end_transitions[None])
        return scores, torch.cat([self.crf.transitions, *ends])

    def scores(self, ids: Tensor, lengths: Tensor) -> Tensor:
        _, states = self.encoder(ids, lengths)  # [batch, time, width]
        own: Tensor = self.head(self.encoder.dropout(states))  # [batch, time, tags]
        if self.feedback is None:
            return own
        before = _scripted() if torch.jit.is_tracing() else _fed_back  # type: ignore[attr-defined,no-untyped-call]
        scores = own + before(own, self.feedback[0])
        if len(self.feedback) == 2:
            scores = scores + reverse(before(reverse(own, lengths), self.feedback[1]), lengths)
        return scores

    def loss(self, ids: Tensor, lengths: Tensor, tags: Tensor) -> Tensor:
        """The negative log-likelihood of `tags` [batch, time], summed over the batch."""
        scores, mask = self.scores(ids, lengths), length_mask(lengths, ids.shape[1])
        if self.crf:
            likelihood: Tensor = self.crf(scores, tags, mask)
            return -likelihood
        targets = tags.masked_fill(~mask, -100).flatten()
        return nn.functional.cross_entropy(scores.flatten(0, 1), targets, reduction="sum")

    def keep_tags(self, saved: Mapping[str, Tensor]) -> None:
        """Take the weights of a saved model's tags, which come first among ours."""
        if "head.bias" in saved:
            # New tags start unlikely, so the model first behaves as it did.
            self.head.bias.detach().fill_(float(saved["head.bias"].min()) - 2)
        for name, weight in self.state_dict().items():
            if name.startswith(("head.", "crf.")) and name in saved:
                weight[tuple(map(slice, saved[name].shape))] = saved[name]


def _fed_back(own: Tensor, k: Tensor) -> Tensor:
    """k y(t-1) at each t, where y(t) = softmax(own(t) + k y(t-1))."""
    carried = torch.zeros_like(own[:, 0])
    steps = []
    for step in range(own.size(1)):
        steps.append(carried)
        carried = k * torch.softmax(own[:, step] + carried, 1)
    return torch.stack(steps, 1)


@cache
def _scripted() -> Callable[[Tensor, Tensor], Tensor]:
    # A trace would unroll the loop to the example's length; a script exports as an ONNX Loop.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return torch.jit.script(_fed_back)
