"""Finds the names of divisions in an address: those it starts with, then any further on."""

import re
from collections.abc import Sequence

from seqmatch.address import gazetteer as g
from seqmatch.address.divisions_context import (
    DIVISION_LABELS,
    ZONE,
    Piece,
    Use,
    piece_at,
    use_of_short,
)
from seqmatch.address.divisions_fit import SUFFIX, Hierarchy, State, Step, related

# A name's start and end, its step (None for an unlisted zone), and whether it stands by itself.
Hit = tuple[int, int, Step | None, bool]

# Separators, and what order forms put where a level is missing.
_FILLER = re.compile(
    r"(?:[\W_]|中华人民共和国|中国|市辖[区县]|(?:省|自治区)?直辖(?:县级行政(?:区划|单位)|[市县])?"
    r"|其[他它]区|全区|(?<=市)(?:[市城]?区|县)|(?<=街道)办(?:事处)?|(?<![一-鿿])[省市区县](?![一-鿿])"
    r"|null|none)+"
)
_ANY_SUFFIX = re.compile(
    "(?<=[一-鿿])(?:省|(?<![超城都夜])市(?!场)|(?<![小园社校厂])区|[县镇乡]|街道)"
)
_TOWN_SUFFIX = re.compile("[镇乡]|街道")
# Most cities have parts that are loosely called so.
_QUARTER = re.compile("[新老]?[城市]?[东西南北中关]?[市]?区|[南北中]城区")
_LONGEST_RUN = 12  # how far before a suffix a run of names may start
_UPPER_LABELS = DIVISION_LABELS - {"town"}
_OPENERS = "号室楼层栋幢座"


class Scanner:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._starting = hierarchy.gazetteer.starting
        self._step = hierarchy.step

    def scan(self, text: str, pieces: Sequence[Piece], region: str) -> tuple[list[Hit], int]:
        """Every name that counts, and how many of them the text begins with."""
        hits: list[Hit] = []
        state, at = self._run(text, 0, (), hits, pieces, region)
        level = len(state[0][0]) if state else 0
        while level < g.TOWN:
            gap = _FILLER.match(text, at)
            start = gap.end() if gap else at
            if zone := ZONE.match(text, start):
                hits.append((start, zone.end(), None, True))
                at = zone.end()
            elif state and (rival := self._rival(text, start, state, pieces)):
                at, step = rival
                hits.append((start, at, step, True))
                state = step.state + state
            else:
                break
            state, at = self._run(text, at, state, hits, pieces, region)
            level = len(state[0][0]) if state else 0
        leading = len(hits)
        while leading and not hits[leading - 1][3]:
            leading -= 1
        self._further(text, at, state, hits, pieces)
        return hits, leading

    def name_at(self, text: str, at: int, state: State) -> tuple[int, Step] | None:
        """The end and step of the longest name at an offset that fits the state."""
        town = None
        for name in self._starting(text[at : at + 2]):
            if not text.startswith(name, at):
                continue
            end = at + len(name)
            # A name that ends in 街 is a road, unless SUFFIX finds otherwise from its stem.
            step = self._step(state, name)
            if step and step.level == g.TOWN and name[-1] == "街":
                step = None
            if not step or g.SHORT in step.flags:
                suffix = SUFFIX.match(text, end)
                if suffix and (longer := self._step(state, name + suffix[0])):
                    if longer.level < g.TOWN:
                        return suffix.end(), longer
                    town = town or (suffix.end(), longer)
                if not step:
                    continue
            if step.level == g.TOWN:
                town = town or (end, step)
            elif text[end - 1 : end + 1] != "市场":
                # 河南镇平县 starts with a town's name, but reads further as province and county.
                after = town and self.name_at(text, end, step.state)
                return (end, step) if not town or (after and after[0] > town[0]) else town
        return town

    def _run(
        self,
        text: str,
        at: int,
        state: State,
        hits: list[Hit],
        pieces: Sequence[Piece],
        region: str,
    ) -> tuple[State, int]:
        """Add names that follow one another to `hits`. Returns the state and offset after them."""
        run: list[tuple[int, int, Step]] = []
        start, now = at, state
        while True:
            found = self.name_at(text, start, now)
            if not found and (gap := _FILLER.match(text, start)):
                start = gap.end()
                found = self.name_at(text, start, now)
            if not found:
                break
            end, step = found
            run.append((start, end, step))
            start, now = end, step.state
        # A short name is borne out by the name after it. The last has only its surroundings.
        use = Use.DIVISION
        while run:
            start, end, step = run[-1]
            if g.SHORT not in step.flags and (end - start > 2 or state or len(run) > 1):
                break
            if step.level == g.PROVINCE and self._full_name_at(text, end):
                break
            placed = len(run) > 1 or bool(state) or _within(step, region)
            use = use_of_short(text, start, end, step, pieces, placed=placed)
            if use is not Use.NAMESAKE:
                break
            use = Use.DIVISION
            run.pop()
        if not run:
            return state, at
        hits += [(*each, True) for each in run]
        if use is Use.IMPLIED:
            hits[-1] = (start, end, step, False)
            return step.state, start
        return step.state, end

    def _full_name_at(self, text: str, at: int) -> bool:
        found = self.name_at(text, at, ())
        return found is not None and g.SHORT not in found[1].flags

    def _narrowed(self, text: str, at: int, step: Step) -> bool:
        """Whether the full name of a city or district within `step` comes next."""
        found = self.name_at(text, at, step.state)
        if not found:
            return False
        return found[1].narrows and found[1].level < g.TOWN and g.SHORT not in found[1].flags

    def _rival(
        self, text: str, at: int, state: State, pieces: Sequence[Piece]
    ) -> tuple[int, Step] | None:
        """A name that contradicts those before it, if it is surely meant as a division."""
        found = self.name_at(text, at, ())
        if not found:
            return None
        end, step = found
        known = state[0][0]
        if self._step(state, text[at:end]) or _QUARTER.fullmatch(text, at, end):
            return None
        if step.level == g.TOWN:
            # Towns merge and go all the time, so only a neighbouring district's counts.
            near = tuple(each for each in step.state if each[0][: g.CITY] == known[: g.CITY])
            plain = not step.flags.strip(g.COMMON) and near and not near[0][1]
            return (end, step._replace(state=near)) if plain else None
        key = step.state[0][0]
        far = key[: g.CITY] != known[: g.CITY] and step.level == g.DISTRICT
        if far and (g.OLD in step.flags or key.startswith(g.UNCODED)) and len(known) > g.PROVINCE:
            return None
        if g.SHORT in step.flags or end - at == 2:
            if len(known) >= g.DISTRICT:
                return found if self._narrowed(text, end, step) else None
            use = use_of_short(text, at, end, step, pieces, placed=False)
            expected = len(known) == g.PROVINCE and step.level == g.CITY
            last = end == len(text) and g.COMMON not in step.flags
            sure = use is Use.DIVISION and (expected or last)
            return found if sure or self._narrowed(text, end, step) else None
        label, _, piece_end = piece_at(pieces, at)
        part = piece_end > end and label not in DIVISION_LABELS
        return None if part and len(known) >= g.DISTRICT else found

    def _further(
        self, text: str, at: int, state: State, hits: list[Hit], pieces: Sequence[Piece]
    ) -> None:
        """Add names from the rest of the text, where they narrow down what is known."""
        while True:
            single = len(state) == 1 or (len(state) > 1 and state[1][1] > 0)
            level = len(state[0][0]) if single else 0
            if level == g.TOWN:
                return
            suffix = (_TOWN_SUFFIX if level == g.DISTRICT else _ANY_SUFFIX).search(text, at + 1)
            tagged = _next_tagged(pieces, at) if level < g.DISTRICT else None
            if tagged and not (suffix and suffix.end() <= tagged[2]):
                first, after = tagged[1:]
            elif suffix:
                first, after = max(at, suffix.end() - _LONGEST_RUN), suffix.end()
            else:
                return
            for start in range(first, after - 1):
                run: list[Hit] = []
                if self._starting(text[start : start + 2]):
                    reached, end = self._run(text, start, state, run, pieces, "")
                    if end >= after and reached != state and _credible(text, run, state, pieces):
                        alone = len(run) > 1 or _set_apart(text, start, end, pieces)
                        hits += [(*hit[:3], alone and hit[3]) for hit in run]
                        state, after = reached, end
                        break
            at = after


def _next_tagged(pieces: Sequence[Piece], at: int) -> Piece | None:
    for piece in pieces:
        if piece[1] > at and piece[0] in _UPPER_LABELS:
            return piece
    return None


def _within(step: Step, region: str) -> bool:
    return bool(region) and any(related(key, region) for key, _ in step.state)


def _set_apart(text: str, start: int, end: int, pieces: Sequence[Piece]) -> bool:
    label, first, last = piece_at(pieces, start)
    if label in DIVISION_LABELS and (first, last) == (start, end):
        return True
    return _opens(text, start) and not text[end : end + 1].isalnum()


def _opens(text: str, at: int) -> bool:
    before = text[at - 1 : at]
    return not "一" <= before <= "鿿" or before in _OPENERS


def _credible(text: str, run: list[Hit], state: State, pieces: Sequence[Piece]) -> bool:
    """Whether names in mid-text are more than the tail of another name, as 金山区 of 紫金山区."""
    start, end, step, _ = run[0]
    if len(run) > 1:
        return True
    if not step or step.moved or (end - start < 3 and g.LOCAL in step.flags):
        return False
    if g.SHORT in step.flags:
        return not text[start - 1].isalnum() and (bool(state) or g.COMMON not in step.flags)
    if _set_apart(text, start, end, pieces):
        return True
    if end - start < 3:
        return False
    if _opens(text, start):
        return True
    doubtful = g.COMMON in step.flags or g.LOCAL in step.flags or g.OLD in step.flags
    if step.level == g.TOWN:
        return bool(state) and len(state[0][0]) > g.PROVINCE and not doubtful
    return not doubtful or (bool(state) and g.LOCAL not in step.flags)
