"""Fit a matcher's search weights and threshold on the development FAQs.

python -m scripts.answer.search.fit [--model FOLDER] [--defaults] [--write | --check]
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scripts.answer.search import regression, small_talk
from scripts.answer.search.regression import Sample
from scripts.answer.search.trials import Trial, narrow_trials, train_on, trials, written_faqs
from scripts.build.context import Build
from scripts.public import BUILD
from seqmatch.matching.matcher import Matcher, Scores
from seqmatch.matching.search.collection import Collection
from seqmatch.matching.search.messages import questions_of
from seqmatch.matching.search.ranking import rank
from seqmatch.matching.search.shortlist import EFFORT, Shortlist
from seqmatch.matching.search.topics import Topics
from seqmatch.matching.search.weights import CONTEXT, DEFAULTS, RECALL, SEARCH, VERDICTS, Weights
from seqmatch.runtime.folder import open_model
from seqmatch.runtime.saving import update_model
from seqmatch.text.units import Floats

#: The share of given answers that must be right, on real tickets with a fifth of the entries gone.
#: Their mended labels leave the doubtful tickets out, so a ticket log will show some points less.
PRECISION = 0.92
# BQ leaves many duplicates unlinked, so some of its "wrong" entries are right.
_EMPHASIS = {"shop": 2.0, "opposites": 1.5, "bank": 0.4}

Built = Sequence[tuple[Trial, Collection]]


def fit_search(build: Build) -> None:
    """The last step of a matcher's build."""
    matcher = Matcher.load(build.output)
    weights = fitted(built(matcher, [*trials(build.scale)]), small_talk.fit(matcher))
    update_model(build.output, {SEARCH: weights.to_dict()})


def built(matcher: Matcher, chosen: Sequence[Trial]) -> Built:
    return [(trial, Collection(Topics(trial.entries, matcher), matcher)) for trial in chosen]


def fitted(faqs: Built, probe: Floats | None) -> Weights:
    """First the weights that choose what MGSC reads, then the score's, then the threshold."""
    unfitted = np.zeros((len(RECALL), len(CONTEXT)), np.float32)
    weights = Weights(unfitted, unfitted, 0.5, probe, small_talk.THRESHOLD)
    samples = [_sample(*faq, weights, consulted=False) for faq in faqs]
    weights = replace(weights, recall=regression.fit(samples, len(RECALL), _EMPHASIS))
    samples = [_sample(*faq, weights, consulted=True) for faq in faqs]
    weights = replace(weights, score=regression.fit(samples, len(RECALL + VERDICTS), _EMPHASIS))
    tickets = [faq for faq in faqs if faq[0].family.startswith("shop:")]
    rows = np.concatenate([*outcomes(tickets, weights).values()])
    _, score, right, _, _ = rows[rows[:, -1] > 0].T
    choices = np.arange(50, 71) / 100
    given = score >= choices[:, None]
    enough = given @ right >= PRECISION * given.sum(axis=1)
    return replace(weights, threshold=float(choices[enough.argmax() if enough.any() else -1]))


def _sample(trial: Trial, collection: Collection, weights: Weights, *, consulted: bool) -> Sample:
    questions = questions_of([text for text, _ in trial.messages], collection, weights)
    shortlist = Shortlist(collection, questions)
    if consulted:
        shortlist.consult(weights.recall, EFFORT)
    topics, wanted = shortlist.found.topics, _wanted(trial, collection)
    right = np.array(
        [np.isin(row, wanted[at]) for row, at in zip(topics, questions.owners, strict=True)]
    )
    arrays = (
        questions.owners,
        topics,
        shortlist.present,
        right,
        shortlist.features,
        shortlist.context,
    )
    return Sample(trial.family, trial.judged, *arrays)


def _wanted(trial: Trial, collection: Collection) -> list[list[int]]:
    """Each message's right topics."""
    topics = collection.topics
    by_text = {
        row.text.strip(): int(at) for row, at in zip(topics.rows, topics.owners, strict=True)
    }
    by_line = {entry.line: by_text[entry.text.strip()] for entry in trial.entries}
    return [[by_line[line] for line in lines] for _, lines in trial.messages]


def outcomes(faqs: Built, weights: Weights) -> dict[str, Scores]:
    """For each family, a row for each message.

    It holds the number of right topics, the best one's score, whether that is right, the lowest
    score of a right topic, and whether the message is as its set has it.
    """
    found = defaultdict(list)
    for trial, collection in faqs:
        ranked = rank(collection, weights, [text for text, _ in trial.messages], 3, EFFORT)
        for at, (hits, wanted) in enumerate(zip(ranked, _wanted(trial, collection), strict=True)):
            scores = {int(collection.topics.owners[hit.text]): hit.score for hit in hits} or {
                -1: 0.0
            }
            best, least = next(iter(scores)), min((scores.get(x, 0) for x in wanted), default=0)
            own = at < len(ranked) - trial.made
            found[trial.family].append((len(wanted), scores[best], best in wanted, least, own))
    return {family: np.array(rows, float) for family, rows in sorted(found.items())}


def report(results: dict[str, Scores], threshold: float) -> None:
    heads = ("top 1", "answered", "precision", "refused", "both of 2")
    print(f"{f'At {threshold}':28}{'messages':>9}", *(f"{head:>9}" for head in heads))
    for family, rows in (*results.items(), ("all", np.concatenate([*results.values()]))):
        wanted, score, right, least, own = rows.T
        given, one = (score >= threshold) & (own > 0), (wanted == 1) & (own > 0)
        parts = [right[one], (right * given)[one], right[given], ~given[(wanted == 0) & (own > 0)]]
        parts.append(least[wanted == 2] >= threshold)
        print(
            f"{family:28}{len(rows):9}", *(f"{x.mean():9.1%}" if len(x) else " " * 9 for x in parts)
        )


def _narrow_matcher() -> Matcher:
    """A model such as a user trains from nothing, on the indexed wordings of the written FAQs."""
    if not (folder := BUILD / "search" / "narrow").exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        train_on([x for faq in written_faqs() for x in faq.entries], folder)
    return Matcher.load(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="answer")
    parser.add_argument("--defaults", action="store_true", help="for models that have no weights")
    parser.add_argument("--write", action="store_true", help="save the weights")
    parser.add_argument("--check", action="store_true", help="only report on the present weights")
    parser.add_argument("--scale", type=float, default=1.0, help="use this share of the trials")
    arguments = parser.parse_args()
    matcher = Matcher.load(arguments.model)
    chosen = [*trials(arguments.scale)]
    faqs = built(matcher, chosen[:: 3 if arguments.defaults else 1])
    if arguments.defaults:  # they must suit a user's small model, and a shipped one that is tuned
        faqs = [*faqs, *built(_narrow_matcher(), narrow_trials(chosen))]
    if arguments.check:
        weights = Weights.of(matcher)
    else:
        weights = fitted(faqs, None if arguments.defaults else small_talk.fit(matcher))
    if arguments.defaults:  # the tickets say little of the model that will use them
        weights = replace(weights, threshold=0.5)
    if arguments.write and arguments.defaults:
        DEFAULTS.write_text(json.dumps(weights.to_dict(), indent=1) + "\n")
    elif arguments.write:
        update_model(open_model(arguments.model).path, {SEARCH: weights.to_dict()})
    report(outcomes(faqs, weights), weights.threshold)


if __name__ == "__main__":
    main()
