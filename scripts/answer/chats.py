"""Shop chats: real turns, and messages by purpose, of which the real ones are model-labelled."""

import random
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from scripts import public
from scripts.answer import sources
from scripts.answer.sources import Intent
from seqmatch.text.normalize import bare, fold

_FILLS = {
    "数字": ("1", "2", "3", "7", "15", "24", "48", "100"),
    "金额": ("20元", "99", "158元"),
    "日期": ("5号", "3月8日", "昨天"),
    "时间": ("10点", "18:30"),
    "地址": ("市区", "建设路"),
    "站点": ("城东站",),
}


def jddc() -> Iterator[str]:
    """Its turns, with values in place of the placeholders."""
    rng = random.Random(0)
    turns = [row[-1] for row in public.tsv("jddc", "chat_0.1per.txt") if row[2] == "0"]
    for name in ("train.enc", "test.enc"):
        turns += re.split("[,\n]", public.text("jddc", name))
    for turn in turns:
        turn = re.sub(r"#E-\w+\[数字x\]|\[\w+_\d+\]|https?:\S+", "", turn)
        turn = re.sub(r"\[(\w+)x\]", lambda found: rng.choice(_FILLS.get(found[1], ("",))), turn)
        if "咨询订单号" not in turn:
            yield turn


def taobao() -> Iterator[str]:
    rows = public.tsv("taobao-ecd", "dev.txt") + public.tsv("taobao-ecd", "test.txt")
    return (turn.replace(" ", "") for row in rows for turn in row[1:])


def key(turn: str) -> str:
    """What stands for a turn in chat-labels.txt."""
    return f"{zlib.crc32(bare(turn).encode()):08x}"


@cache
def intents() -> dict[str, list[Intent]]:
    """The purposes of each file of corpora/intents. An intent's answer is its name.

    Real turns join the written messages of their purpose. Other purposes come under "shop-chats".
    """
    real = _labelled()
    found = {
        path.stem: [
            replace(x, questions=x.questions + real.pop(x.answer, ()))
            for x in sources.written_faq(path)
        ]
        for path in sorted((public.ROOT / "corpora" / "intents").glob("*.txt"))
    }
    return found | {"shop-chats": [Intent(turns, name, 0) for name, turns in real.items() if turns]}


def _labelled() -> dict[str, tuple[str, ...]]:
    tidy = (" ".join(fold(turn).split()) for turn in (*jddc(), *taobao()))
    turns = {key(turn): turn for turn in tidy if sources.allowed(turn)}
    lines = Path(__file__).with_name("chat-labels.txt").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {name: tuple(turns[x] for x in keys if x in turns) for name, *keys in rows}
