"""The unlabelled texts that the teachers encode: shop chats first, then questions of all kinds."""

import json
import random
import re
from collections.abc import Iterator

from scripts import public
from scripts.answer import chats, sources
from scripts.public import objects, tsv
from seqmatch.text.normalize import HAN, bare, fold


def _tuned_on() -> Iterator[str]:
    entries = [*chats.intents().values(), *sources.training_faqs().values()]
    for entry in (x for each in entries for x in each if x.group >= 0):
        yield from (*entry.questions, entry.answer)
    for folder in ("pairs", "words"):
        for same, others in sources.written_sets(folder):
            yield from same + others


def _clauses(texts: list[str]) -> list[str]:
    return [part for text in texts for part in re.split("[，,。！!；;]", text) if len(part) > 4]


def _kinds() -> dict[str, tuple[list[str], int, int]]:
    """For each source: its texts, how many to take, and the most characters in one."""
    labelled = [*sources.labelled()]
    faqs = sources.training_faqs()
    public_faqs = {name: each for name, each in faqs.items() if each[0].group < 0}

    def pairs_of(source: str, *, both: bool = True) -> list[str]:
        groups = (group for group in labelled if group.source == source)
        return [text for x in groups for text in (x.question, *x.candidates * both)]

    def whole(folder: str, file: str) -> list[dict[str, str]]:
        rows: list[dict[str, str]] = json.loads(public.text(folder, file))
        return rows

    zhihu = [row[0] for x in ("dev", "test", "popular") for row in tsv("zhihu-topics", f"{x}.txt")]
    hot = [row[-1] for row in tsv("zhihu-hot", "questions.tsv")[1:]]
    searches = objects("qbqtc", "dev.json") + objects("qbqtc", "test_public.json")
    medical = whole("kuake-qqr", "KUAKE-QQR_train.json")
    reading = [x for name in ("cmrc2018", "drcd", "dureader") for x in pairs_of(name, both=False)]
    answers = [x.answer[:100] for name in public_faqs for x in faqs[name]]
    return {
        "written or labelled": ([*_tuned_on()], 90_000, 60),
        "jddc": ([*chats.jddc()], 26_000, 36),
        "taobao-ecd": ([*chats.taobao()], 38_000, 32),
        "bq": (pairs_of("bq"), 12_000, 30),
        "faq questions": ([x.questions[0] for e in public_faqs.values() for x in e], 14_000, 36),
        "insurance answers": ([x.answer[:100] for x in faqs["insurance-zhidao"]], 3_000, 100),
        "faq answers": (answers, 1_500, 100),
        "written-passages": (pairs_of("written-passages"), 7_000, 36),
        "reading": (reading, 4_000, 24),
        "beike-qa": (pairs_of("beike-qa"), 7_000, 20),
        "chip-sts": (pairs_of("chip-sts"), 3_000, 20),
        "kuake-qqr": ([x[key] for x in medical for key in ("query1", "query2")], 6_000, 20),
        "qbqtc": ([row["query"] for row in searches], 18_000, 20),
        "multi-cpr": ([row[-1] for row in tsv("multi-cpr", "ecom.train.query.txt")], 16_000, 16),
        "zhihu-topics": (zhihu, 27_000, 22),
        "zhihu-hot": ([x for text in hot for x in re.findall("[^，？]+？", text)], 30_000, 18),
        "kbqa": ([x["question"] for x in objects("kbqa", "kgclue-train.json")], 3_000, 20),
        "stard-law": ([x["问题"] for x in whole("stard-law", "queries.json")], 1_200, 30),
        "crosswoz": (_clauses([text for text, _ in public.crosswoz("val")]), 3_000, 20),
        "reviews": (_clauses(public.reviews(test=False)), 16_000, 18),
        "jieba": ([word for word, count, _ in public.jieba_words() if count > 150], 22_000, 6),
    }


def repeats(texts: list[str]) -> list[int]:
    """How often an epoch reads each text. The teacher is surest of those that it was tuned on."""
    times = dict.fromkeys(map(bare, _tuned_on()), 5)
    for intent in (x for each in chats.intents().values() for x in each):
        times |= dict.fromkeys(map(bare, (*intent.questions, intent.answer)), 10)
    return [times.get(bare(text), 2 + (len(text) < 16)) for text in texts]


def gather(scale: float, rng: random.Random) -> list[str]:
    """Distinct texts in random order, with none from a test set or an academic set."""
    found: dict[str, str] = {}
    for name, (texts, count, longest) in _kinds().items():
        tidy = {bare(x): x for text in texts if len(x := " ".join(fold(text).split())) <= longest}
        usable = [
            key
            for key, text in tidy.items()
            if key not in found and key not in sources.academic_texts()
            if re.search(HAN, text) and sources.allowed(text)
        ]
        chosen = rng.sample(usable, min(round(count * scale), len(usable)))
        found |= {key: tidy[key] for key in chosen}
        size = sum(len(tidy[key]) for key in chosen)
        print(f"  {name}: {len(chosen):,} texts, {size:,} characters", flush=True)
    return rng.sample([*found.values()], len(found))
