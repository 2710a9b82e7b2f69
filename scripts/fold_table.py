"""Compile seqmatch/text/fold.json, the one-to-one character table. Needs `opencc`.

Saved models were trained on folded text, so changing an entry changes what they see.
"""

import json
import sys
import unicodedata
from pathlib import Path

from opencc import OpenCC

# Simplified radicals that PDF exports put in place of characters; NFKC leaves them alone.
RADICALS = (
    "⺁厂⺇几⺒巳⺝月⺟母⺠民⺩王⺬示⺽臼⻁虎⻄西⻅见⻆角⻉贝⻊足⻋车⻑長⻓长⻔门⻗雨⻘青⻙韦"
    "⻚页⻛风⻜飞⻝食⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻬齐⻮齿⻰龙⻳龟戶户戸户靑青"
)
DASHES = "‐‑‒–—―−﹘"


def main() -> None:
    standard, *regional = (OpenCC(name) for name in ("t2s", "tw2s", "hk2s"))
    fixed = dict(zip(RADICALS[::2], RADICALS[1::2], strict=True)) | dict.fromkeys(DASHES, "-")

    def step(char: str) -> str:
        category = unicodedata.category(char)
        if char.isspace():
            return char if char == "\t" else " " if category == "Zs" else "\n"
        if category in ("Cc", "Cf") or "VARIATION SELECTOR" in unicodedata.name(char, ""):
            return "\u200b"
        options = [fixed.get(char, char), unicodedata.normalize("NFKC", char), char.lower()]
        if unicodedata.name(char, "").startswith("CJK"):
            options.append(standard.convert(char))
            # The regional tables also rewrite everyday simplified characters, such as 么.
            if not char.encode("gb2312", "ignore"):
                options += [table.convert(char) for table in regional]
        return next((new for new in options if len(new) == 1 and new != char), char)

    table = {}
    for char in map(chr, range(sys.maxunicode + 1)):
        folded = step(step(step(step(char))))
        if folded != char and step(folded) == folded:
            table[char] = folded
    content = {
        "credit": f"Unicode {unicodedata.unidata_version}; OpenCC (Apache-2.0)",
        "from": "".join(table),
        "to": "".join(table.values()),
    }
    target = Path(__file__).parents[1] / "seqmatch" / "text" / "fold.json"
    target.write_text(json.dumps(content, indent=0) + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
