"""Pairs like the real ones, for the teacher to label."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from scripts.elements.pieces import Row, renumber, text_of
from seqmatch.training.pair_corpus import Group

_STREET = ("town", "community", "zone", "road", "road_number", "locator")
_SHARED = 4  # characters in a row that make two addresses look alike


def unlabelled(groups: Sequence[Group], rows: Sequence[Row], count: int) -> list[tuple[str, str]]:
    """From `count` queries, real or not. The same arguments give the same pairs."""
    rng = random.Random(0)
    pieces = {text_of(row): row for row in rows}
    listed = [pieces[text] for group in groups for text in group.candidates if text in pieces]
    holders: dict[str, list[Row]] = defaultdict(list)
    for text, row in pieces.items():
        for run in dict.fromkeys(_runs(text)):
            holders[run].append(row)

    def real() -> Iterator[Row]:
        """One of a query's texts, then the others."""
        group = rng.choice(groups)
        texts = [group.question, *rng.sample(group.candidates, len(group.candidates))]
        texts = texts if rng.random() < 0.7 else texts[::-1]
        for text in texts[:6]:
            row = pieces.get(text, [("", text)])
            yield _edited(row, listed, rng) if rng.random() < 0.6 else row

    def mined() -> Iterator[Row]:
        """An address, those that share a rare name with it, and listings made of it."""
        yield (row := rng.choice(rows))
        shared = [found for run in _runs(text_of(row)) if 1 < len(found := holders[run]) < 30]
        yield from (rng.choice(rng.choice(shared)) for _ in range(2) if shared)
        yield from (_edited(_edited(row, listed, rng), listed, rng) for _ in range(3))

    pairs: dict[tuple[str, str], None] = {}
    for _ in range(count):
        first, *others = map(text_of, rng.choice([real, mined])())
        pairs |= dict.fromkeys((first, text) for text in others if text and text != first)
    return list(pairs)


def _runs(text: str) -> list[str]:
    return [text[at : at + _SHARED] for at in range(len(text) - _SHARED + 1)]


def _edited(row: Row, listed: Sequence[Row], rng: random.Random) -> Row:
    """With a piece gone, changed or added, or with another listing's street."""
    other, at = rng.choice(listed), rng.randrange(len(row))
    label, text = row[at]
    like = [piece for piece in other if piece[0] == label]
    street = [piece for piece in other if piece[0] in _STREET]
    rest = [piece for piece in row if piece[0] not in _STREET]
    edits = [
        row[:at] + row[at + 1 :],
        row[at:] if at < len(row) / 2 else row[: at + 1],
        row[:at] + (like[:1] or [(label, renumber(text, rng))]) + row[at + 1 :],
        rest and street + rest,
        rest and [piece for piece in row if piece[0] == "road"][:1] + street[1:] + rest,
        row + [piece for piece in other[-1:] if piece[0] in ("subpoi", "building", "locator")],
    ]
    return rng.choice([edit for edit in edits if edit])
