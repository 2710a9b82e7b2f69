"""Build `answer`: tune a teacher, encode texts, then distil the reader while MGSC learns."""

import os
import random

import numpy as np

from scripts.answer import pairs, teacher, texts
from scripts.answer.merges import fit_merges
from scripts.answer.search.fit import fit_search
from scripts.build.context import Build, Step
from seqmatch.matching.matcher import Matcher
from seqmatch.matching.network import unit_length
from seqmatch.training.distillation.targets import reduced
from seqmatch.training.distillation.teacher import Teacher

NEEDS: tuple[str, ...] = ()

# A name on the Hugging Face hub, or a folder.
MINILM = os.environ.get("MINILM", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
_WEIGHTS = {"tuned": 0.68, "general": 0.24, "start": 0.08}  # each teacher's part in a cosine


def tune_teacher(build: Build) -> None:
    scores = teacher.tune(build.folder / "teacher", build.scale)
    build.notes["teacher"] = {
        "name": teacher.BERT,
        "tuned_layers": teacher.TUNED,
        "scores": scores,
    }


def gather_texts(build: Build) -> None:
    found = texts.gather(build.scale, random.Random(0))
    (build.folder / "texts.txt").write_text("\n".join(found) + "\n", "utf-8")
    for stale in build.folder.glob("*.vectors"):
        stale.unlink()
    build.notes["texts"] = len(found)


def encode_texts(build: Build) -> None:
    """Join the teachers' vectors. In a warm start the shipped reader is one of them."""
    found, parts = _texts(build), []
    models = {"tuned": str(build.folder / "teacher"), "general": MINILM}
    vectors = {
        name: Teacher(model).encode_into(
            build.folder / f"{name}.vectors", found, lambda done: print(f"  {done:,}", flush=True)
        )
        for name, model in models.items()
    }
    if start := build.start():
        vectors["start"] = Matcher.load(start).embed(found)
    for name, each in vectors.items():
        parts.append(unit_length(each - each.mean(axis=0)) * _WEIGHTS[name] ** 0.5)
    np.save(build.folder / "vectors.npy", np.hstack(parts, dtype=np.float16))
    build.notes["teachers"] = {"general": MINILM, "weights": {x: _WEIGHTS[x] for x in vectors}}


def write_pairs(build: Build) -> None:
    start = build.start()
    vectors = reduced(np.load(build.folder / "vectors.npy").astype(np.float32), 128)
    judge = Matcher.load(start) if start else None
    pairs.write(build.folder, _texts(build), vectors, judge, build.scale)


def train(build: Build) -> None:
    recipe = build.recipe()
    if start := build.start():
        recipe = recipe.set("data", init=str(start))
    else:
        recipe = recipe.set("training", epochs=12, learning_rate=0.003)
        recipe = recipe.set("text", min_count=2, max_ngrams=130_000)
    # The teacher's texts again, with the most useful ones repeated.
    found, vectors = _texts(build), np.load(build.folder / "vectors.npy").astype(np.float32)
    rows = np.arange(len(found)).repeat(texts.repeats(found))
    listed, saved = build.folder / "repeated.txt", build.folder / "repeated.npy"
    listed.write_text("".join(f"{found[at]}\n" for at in rows), "utf-8")
    np.save(saved, reduced(vectors, 256).astype(np.float16)[rows])
    del vectors
    recipe = recipe.set("data", teacher=str(saved), texts=[str(listed)])
    files = {name: [str(build.folder / f"{name}.jsonl")] for name in ("train", "dev")}
    build.train("matcher", recipe.set("data", **files))


def _texts(build: Build) -> list[str]:
    return (build.folder / "texts.txt").read_text("utf-8").splitlines()


STEPS: tuple[Step, ...] = (
    tune_teacher,
    gather_texts,
    encode_texts,
    write_pairs,
    train,
    fit_search,
    fit_merges,
)
