"""Explanations as one HTML page that loads nothing and runs nothing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import Any

from seqmatch.matching.explain import title

LEVELS = 10
_RAMP = ((250, 248, 240), (253, 190, 90), (222, 70, 30), (100, 0, 40))

_HEAD = """<!doctype html>
<html lang="zh"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>seqmatch: cross maps</title>
<style>
body {font: 15px/1.5 system-ui, sans-serif; margin: 2em; color: #222; background: #fff}
section {border-top: 1px solid #ddd; margin-top: 2em}
h2 {font-size: 1.2em; margin-bottom: .2em} p {margin: .2em 0; max-width: 70em}
h2, p {overflow-wrap: anywhere} caption {color: #666; font-size: 13px}
.maps {display: grid; grid-template-columns: repeat(3, max-content); gap: 1em 2em; margin-top: 1em}
.maps.wide {grid-template-columns: max-content} .scroll {overflow-x: auto}
table {border-spacing: 1px} caption {text-align: left; white-space: nowrap}
th {font: 13px/16px sans-serif; padding: 0; min-width: 16px} td {padding: 0; height: 16px}
.key td {width: 22px}
"""


def level(cosine: float) -> int:
    """From 0, for unrelated or opposed, to LEVELS, for the same."""
    return round(min(max(cosine, 0), 1) * LEVELS)


def colour(step: int) -> str:
    place = step / LEVELS * (len(_RAMP) - 1)
    at = min(int(place), len(_RAMP) - 2)
    mixed = (a + (b - a) * (place - at) for a, b in zip(_RAMP[at], _RAMP[at + 1], strict=True))
    return "#" + "".join(f"{round(part):02x}" for part in mixed)


def page(sections: Iterable[tuple[Sequence[str], Mapping[str, Any] | None]]) -> Iterator[str]:
    """The page in pieces. A section is a heading and paragraphs, and `Explanation.to_dict()`."""
    yield _HEAD
    yield "".join(f".h{step} {{background: {colour(step)}}}\n" for step in range(LEVELS + 1))
    key = "".join(f"<td class=h{step}></td>" for step in range(LEVELS + 1))
    yield (
        "</style>\n<h1>Cross maps</h1>\n<p>Each cell is the cosine between a unit of the question "
        "(down) and one of its match (across). A unit has three views: its embedding alone, and "
        "what a forward and a backward reading make of it.</p>\n"
        f"<table class=key><tr><th>≤ 0&nbsp;</th>{key}<th>&nbsp;1</th></tr></table>\n"
    )
    for (heading, *paragraphs), explanation in sections:
        yield f"<section><h2>{escape(heading)}</h2>\n"
        yield from (f"<p>{escape(paragraph)}</p>\n" for paragraph in paragraphs)
        if explanation:
            wide = " wide" if len(explanation["columns"]) > 24 else ""
            yield f'<div class=scroll><div class="maps{wide}">\n'
            yield from (_table(name, explanation) for name in explanation["maps"])
            yield "</div></div>\n"
        yield "</section>\n"
    yield "</html>\n"


def _table(name: str, explanation: Mapping[str, Any]) -> str:
    heads = "".join(f"<th>{escape(unit)}" for unit in explanation["columns"])
    rows = (
        f"<tr><th>{escape(unit)}" + "".join(f"<td class=h{level(x)} title={x:.2f}>" for x in row)
        for unit, row in zip(explanation["rows"], explanation["maps"][name], strict=True)
    )
    caption = f"<caption>{title(name)}</caption>"
    return f"<div><table>{caption}<tr><th>{heads}\n" + "\n".join(rows) + "</table></div>\n"
