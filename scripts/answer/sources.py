"""The public and model-written sets behind the shipped matcher, with every test row removed.

Sets marked academic, research or non-commercial are read here only to be kept out.
"""

import html
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, Self
from xml.etree import ElementTree

from scripts.public import ROOT, comma, data, jieba_words, objects, sentences, tsv
from seqmatch.matching.settings import Relation
from seqmatch.text.normalize import bare

# Model-written FAQs that are never trained on, so that they can choose settings and thresholds.
DEV_DOMAINS = ("everyday-study-language", "furniture", "games", "gym", "hotel", "pet-shop")


@dataclass(frozen=True)
class Judged:
    """A question, and candidates labelled 1 or 0; None where nobody has judged."""

    source: str
    relation: Relation
    question: str
    candidates: list[str]
    labels: list[float | None]

    def take(self, places: list[int]) -> Self:
        """The group with only these candidates."""
        texts, labels = [self.candidates[at] for at in places], [self.labels[at] for at in places]
        return replace(self, candidates=texts, labels=labels)


@dataclass(frozen=True)
class Intent:
    questions: tuple[str, ...]
    answer: str
    group: int = -1  # intents of one group are near misses of each other


@dataclass(frozen=True)
class DevFaq:
    """Entries to index (some have no wordings), and queries with the number of the right one."""

    entries: list[Intent]
    queries: list[tuple[str, int]]


def pair_key(a: str, b: str) -> tuple[str, ...]:
    return tuple(sorted((bare(a), bare(b))))


@cache
def test_texts() -> set[str]:
    """Texts of the test sets, and of the dev sets that fit a threshold or the search."""
    texts = [t for f in ("dev.txt", "test.txt") for row in tsv("lcqmc", f) for t in row[:2]]
    texts += [t for row in comma("bq", "test.csv") for t in row[:2]]
    texts += [t for row in tsv("nlpcc-dbqa", "nlpcc2017.dbqa.test") for t in row[1:]]
    texts += [t for row in tsv("insurance-zhidao", "corpus.txt")[1::5] for t in row]
    texts += [t for row in objects("telecom-faq", "train.json") for t in row["questions"]]
    texts += [row[0] for row in objects("telecom-faq", "valid.json")]
    for name in ("train.json", "dev.json", "test_public.json"):
        texts += [row["sentence"] for row in objects("cic-intents", name) if _is_even(row)]
    for name in ("train.jsonl", "validation.jsonl", "test.jsonl"):
        texts += [row["text"] for row in objects("massive-zh", name)]
    return set(map(bare, texts))


def _is_even(row: dict[str, Any]) -> bool:
    return int(row["label"]) % 2 == 0


@cache
def test_pairs() -> set[tuple[str, ...]]:
    """Pairs left out although their texts occur elsewhere: dev rows and academic sets' rows."""
    return _academic_pairs() | {pair_key(a, b) for a, b, _ in comma("bq", "dev.csv")}


@cache
def academic_texts() -> set[str]:
    return {text for pair in _academic_pairs() for text in pair}


@cache
def _academic_pairs() -> set[tuple[str, ...]]:
    rows = tsv("oppo-xiaobu", "dev.txt")
    rows += tsv("afqmc", "train.txt") + tsv("afqmc", "dev.txt")
    rows += [[x["sentence1"], x["sentence2"]] for x in objects("simclue", "train_pair_1w.json")]
    for name in ("train_pair_postive_1w.json", "train_rank_1w.json"):
        for x in objects("simclue", name):
            rows += [[x["query"], x[key]] for key in ("title", "neg_title") if key in x]
    for x in objects("simclue", "triclue_train.json"):
        rows += map(list, combinations([x[f"sentence_{at}"] for at in range(3)], 2))
    return {pair_key(row[0], row[1]) for row in rows}


@cache
def _examples() -> re.Pattern[str]:
    """Parts of the README's and the paper's examples. A text that has one is not used."""
    return re.compile("|".join(Path(__file__).with_name("held-out.txt").read_text("utf-8").split()))


def allowed(text: str) -> bool:
    key = bare(text)
    return any(map(str.isalnum, text)) and key not in test_texts() and not _examples().search(key)


def grouped(source: str, relation: Relation, rows: list[list[str]]) -> list[Judged]:
    """Rows of two texts and a label, gathered by their first text."""
    found: dict[str, dict[str, float | None]] = defaultdict(dict)
    for a, b, label in rows:
        found[a.strip()][b.strip()] = min(float(label), 1.0)
    return [Judged(source, relation, a, [*bs], [*bs.values()]) for a, bs in found.items()]


def question_pairs() -> Iterator[Judged]:
    # Ant Financial's half of atec-ccks is left out whole, as is atec: AFQMC is drawn from them.
    mixed = [row for f in ("dev.csv", "test.csv") for row in tsv("atec-ccks", f)[1:]]
    bank = [row for row in mixed if not re.search("花呗|借呗", row[0] + row[1])]
    sets = {
        "bq": comma("bq", "sim_webank.csv", "gb18030") + bank,
        "chip-sts": [row[:3] for row in comma("chip-sts", "train.csv")],
    }
    for source, rows in sets.items():
        kept = [row for row in rows if len(row) == 3 and pair_key(*row[:2]) not in test_pairs()]
        yield from grouped(source, "duplicate", kept)


def written_sets(folder: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each `same|same≠other|other` line of a folder of corpora/."""
    for path in sorted((ROOT / "corpora" / folder).glob("*.txt")):
        for line in path.read_text("utf-8").splitlines():
            same, others = (
                [*filter(allowed, part.split("|"))] for part in line.partition("≠")[::2]
            )
            if same:
                yield same, others


def written_faq(path: Path) -> list[Intent]:
    return [
        Intent(wordings, answer, group)
        for group, block in enumerate(path.read_text("utf-8").split("\n\n"))
        for asked, _, answer in (line.partition("=>") for line in block.splitlines())
        if (wordings := tuple(filter(allowed, asked.split("|")))) and allowed(answer)
    ]


def paragraphs() -> Iterator[tuple[str, dict[str, Any]]]:
    """SQuAD-style paragraphs, each with its source."""
    files = {
        "cmrc2018": ("cmrc2018_dev.json", "cmrc2018_trial.json"),
        "drcd": ("DRCD_dev.json", "DRCD_test.json"),
        "xquad-zh": ("xquad.zh.json",),
        "dureader": ("checklist_dev.json",),
    }
    for source, names in files.items():
        for name in names:
            for article in json.loads(data(source, name).read_bytes())["data"]:
                yield from ((source, paragraph) for paragraph in article["paragraphs"])


def sentence_choices() -> Iterator[Judged]:
    """Which sentence of a passage, or which reply, answers a question."""
    for source, paragraph in paragraphs():
        context = paragraph["context"]
        for qa in paragraph["qas"]:
            answer = qa["answers"][0]
            at = answer["answer_start"] if answer["text"] else -1
            parts, labels, start = sentences(context)[:24], [], 0
            for part in parts:
                start = context.index(part, start)
                labels.append(
                    float(at >= 0 and start < at + len(answer["text"]) and at < start + len(part))
                )
                start += len(part)
            yield Judged(source, "answer", qa["question"], parts, [*labels])
    for path in sorted((ROOT / "corpora" / "passages").glob("*.txt")):
        for block in path.read_text("utf-8").split("\n\n"):
            lines = [line.partition("<=") for line in block.splitlines()]
            for at, (_, _, questions) in enumerate(lines):
                marks: list[float | None] = [float(n == at) for n in range(len(lines))]
                for question in filter(None, questions.split("|")):
                    yield Judged(
                        "written-passages", "answer", question, [x[0] for x in lines], marks
                    )
    asked = {row[0]: row[1] for row in tsv("beike-qa", "train.query.tsv")}
    replies = [[asked[row[0]], row[2], row[3]] for row in tsv("beike-qa", "train.reply.tsv")]
    yield from grouped("beike-qa", "answer", replies)


@cache
def faqs() -> dict[str, list[Intent]]:
    """Questions with their answers and no labelled negatives, dev rows included."""
    taipei = ElementTree.parse(data("taipei-faq", "taipei_faq.xml")).iter("data")
    webqa = json.loads(data("webqa", "me_test.ann.json").read_bytes()).values()
    oasst = json.loads(data("oasst-zh", "oaast_sft_zh.json").read_bytes())
    shop = data("csds-summaries", "gold_refs.txt").read_text("utf-8")
    gov = comma("xiamen-gov", "govline.csv")
    rows = {
        "insurance-zhidao": [(q, a) for q, a in tsv("insurance-zhidao", "corpus.txt")[1:]],
        "xiamen-gov": [(row[0], row[3]) for row in gov],
        "taipei-faq": [
            (x.findtext("news_title", ""), x.findtext("news_content", "")) for x in taipei
        ],
        "webqa": [(x["question"], next(iter(x["evidences"].values()))["evidence"]) for x in webqa],
        "dureader": [(x["question"], x["context"]) for x in objects("dureader", "qg_dev.json")],
        "oasst-zh": [
            x["history"][0] if x["history"] else (x["instruction"], x["output"]) for x in oasst
        ],
        "csds-summaries": re.findall(
            "用户(?:询问|咨询|表示)([^。]+)。客服(?:回复|表示|回答)?([^。]+。)", shop
        ),
    }
    found = {}
    for source, pairs in rows.items():
        tidy = {_plain(q)[:200]: _plain(a) for q, a in pairs}
        found[source] = [Intent((q,), a) for q, a in tidy.items() if allowed(q) and allowed(a)]
    for path in sorted((ROOT / "corpora" / "faq").glob("*.txt")):
        found[path.stem] = written_faq(path)
    return found


def _plain(text: str) -> str:
    return " ".join(re.sub("<[^>]*>", " ", html.unescape(text)).split())


def _is_dev(source: str, intent: Intent) -> bool:
    if source in ("insurance-zhidao", "xiamen-gov", "taipei-faq"):
        return zlib.crc32(bare(intent.questions[0]).encode()) % 10 == 0
    return source in DEV_DOMAINS


def training_faqs() -> dict[str, list[Intent]]:
    kept = {name: [x for x in intents if not _is_dev(name, x)] for name, intents in faqs().items()}
    return {name: intents for name, intents in kept.items() if intents}


def dev_faqs() -> dict[str, DevFaq]:
    """Public sets: answers alone. Model-written ones: every other wording, the rest as queries."""
    found = {}
    for name, intents in faqs().items():
        held = [at for at, intent in enumerate(intents) if _is_dev(name, intent)]
        if name in DEV_DOMAINS:
            entries = [Intent(x.questions[::2], x.answer, x.group) for x in intents]
            found[name] = DevFaq(
                entries, [(q, at) for at in held for q in intents[at].questions[1::2]]
            )
        elif held:
            entries = [Intent((), intent.answer) for intent in intents]
            found[name] = DevFaq(entries, [(intents[at].questions[0], at) for at in held])
    return found


def labelled() -> Iterator[Judged]:
    """Every labelled training group."""
    for group in (*question_pairs(), *sentence_choices()):
        kept = [at for at, text in enumerate(group.candidates) if allowed(text)]
        if kept and allowed(group.question):
            yield group.take(kept)


@cache
def nouns() -> set[str]:
    return {word for word, _, part in jieba_words() if part.startswith("n") and len(word) > 1}
