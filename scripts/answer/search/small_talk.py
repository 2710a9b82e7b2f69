"""Tell small talk from questions, by logistic regression on a matcher's vectors."""

import random

import numpy as np

from scripts.answer.chats import intents
from scripts.answer.search.noise import asides
from scripts.answer.search.sets import bank_questions
from scripts.answer.sources import allowed, faqs
from scripts.public import tsv
from seqmatch.matching.matcher import Matcher
from seqmatch.matching.search.messages import clauses
from seqmatch.matching.search.weights import sigmoid
from seqmatch.text.normalize import fold
from seqmatch.text.units import Floats

THRESHOLD = 0.3

_QUESTIONS = 6_000
_PENALTY = 2e-4


def fit(matcher: Matcher) -> Floats:
    """A weight for each dimension, and then a bias."""
    draw = random.Random(0)
    chats = [found for name, found in intents().items() if name != "chat-manners"]
    sources = [*faqs().values(), *chats * 3, bank_questions().entries]
    asked = [
        fold(draw.choice(draw.choice(draw.choice(sources)).questions)) for _ in range(_QUESTIONS)
    ]
    questions = [max(found, key=len)[:40] for found in map(clauses, dict.fromkeys(asked)) if found]
    questions += draw.sample(_statements(), _QUESTIONS // 2)
    talk = asides()
    x = np.pad(matcher.embed([*talk, *questions]), [(0, 0), (0, 1)], constant_values=1)
    y = np.arange(len(x)) < len(talk)
    # To lose a question costs more than to keep an aside.
    worth = np.where(y, 0.3 / len(talk), 0.7 / len(questions))
    weights = np.zeros(x.shape[1], np.float32)
    for _ in range(12):  # Newton's method
        chance = sigmoid(x @ weights)
        slope = x.T @ (worth * (chance - y)) + _PENALTY * weights
        curve = (x.T * (worth * chance * (1 - chance))) @ x + _PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    return weights


def _statements() -> list[str]:
    """Customers' longer clauses in real chats. Most say what happened, which is no small talk."""
    turns = (fold(row[-1]) for row in tsv("jddc", "chat_0.1per.txt") if row[2:3] == ["0"])
    found = dict.fromkeys(part.strip(",?。! ") for turn in turns for part in clauses(turn))
    return [part for part in found if 6 <= len(part) <= 30 and part.isalpha() and allowed(part)]
