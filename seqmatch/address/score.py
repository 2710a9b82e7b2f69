"""How likely an address is to be right in its spans, divisions, name and phone."""

from seqmatch.address.joining import Draft
from seqmatch.address.ties import Details


def score(draft: Draft, details: Details | None, sureness: float) -> float:
    items = [*draft.parts, *(details.items if details else ())]
    chance = min(item.score for item in items) * sureness**0.5
    return round(chance * (0.5 if draft.resolution.conflicts else 1), 4)
