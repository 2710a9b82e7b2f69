"""Mend illegal tags without a CRF, by searching only the few likely tags of each unit.

A unit has one or two, so plain Python beats numpy's cost for each step of the full search.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from seqmatch.tagging.scheme import Scheme, at_tags
from seqmatch.text.units import Floats, Ints

_REACH = 4.5  # tags that score further than this below their unit's best are passed over


class Shortcut:
    def __init__(self, scheme: Scheme) -> None:
        # One more state, "beyond either end", makes the ends steps like any other.
        self._beyond = len(scheme)
        self._steps = np.pad(scheme.allowed, (0, 1), constant_values=True)
        self._steps[:-1, -1] = scheme.last
        self._steps[-1, :-1] = scheme.first
        self._follows: list[list[bool]] = self._steps.tolist()

    def mend(self, scores: Floats, lengths: Ints, tags: Ints) -> list[int]:
        """Make `tags`, each unit's likeliest, the best legal path. Gives the rows left over."""
        rows, time, count = scores.shape
        framed = np.empty((rows, time + 2), np.int64)
        framed.fill(self._beyond)
        np.copyto(framed[:, 1:-1], tags, where=np.arange(time) < lengths[:, None])
        legal = np.logical_and.reduce(self._steps[framed[:, :-1], framed[:, 1:]], axis=1)
        (illegal,) = (~legal).nonzero()
        if not len(illegal):
            return []
        chosen = scores[illegal]
        losses = (at_tags(chosen, tags[illegal])[:, :, None] - chosen).ravel()
        (near,) = (losses <= _REACH).nonzero()
        units, found = np.divmod(near, count)
        options = list(zip(found.tolist(), losses[near].tolist(), strict=True))
        edges = units.searchsorted(np.arange(len(illegal) * time + 1)).tolist()
        left = []
        for at, row in enumerate(illegal.tolist()):
            own = edges[at * time : at * time + int(lengths[row]) + 1]
            if path := self._search([options[a:b] for a, b in pairwise(own)]):
                tags[row, : len(path)] = path
            else:
                left.append(row)
        return left

    def _search(self, steps: list[list[tuple[int, float]]]) -> list[int]:
        """The legal path of least loss, if that is within reach: then no other can beat it."""
        follows, beyond = self._follows, self._beyond
        paths: list[tuple[float, int, Any]] = [(0.0, beyond, None)]  # loss, tag, path before
        for options in (*steps, [(beyond, 0.0)]):
            longer = []
            for tag, loss in options:
                for path in paths:  # least loss first
                    if follows[path[1]][tag]:
                        if (total := path[0] + loss) <= _REACH:
                            longer.append((total, tag, path))
                        break
            longer.sort()
            paths = longer
        if not paths:
            return []
        path = paths[0]
        return [(path := path[2])[1] for _ in steps][::-1]
