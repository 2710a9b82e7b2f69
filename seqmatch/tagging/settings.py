"""A tagger's own settings, as a recipe and model.json hold them."""

from dataclasses import dataclass, field

from seqmatch.tagging.scheme import OUTSIDE, Kind


@dataclass(frozen=True, kw_only=True)
class TaggerSettings:
    """A recipe's [tagger] table."""

    crf: bool = True
    scheme: Kind = "bioes"  # "io" by default for bare labels, which mark no edges
    show: dict[str, str] = field(default_factory=dict)  # label to the one shown; "O" hides it
    outside: str = OUTSIDE  # the label shown on tokens in no span
