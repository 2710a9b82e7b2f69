"""Slips that a first script makes."""

import json

import pytest
from click.testing import CliRunner
from seqmatch.cli.main import command

from seqmatch import Matcher, SeqmatchError


@pytest.mark.parametrize("pairs", [("好的", "是的"), "好", [("好", "是", "对")], [None]])
def test_texts_are_not_taken_for_pairs(pairs):
    with pytest.raises(SeqmatchError, match="expected pairs"):
        list(Matcher.load().score_many(pairs))


def test_an_empty_question_has_no_answer(tmp_path):
    (tmp_path / "a.txt").write_text("满99元包邮。\n", encoding="utf-8")
    result = CliRunner().invoke(command, ["match", "", str(tmp_path / "a.txt"), "-f", "json"])
    assert (result.exit_code, json.loads(result.stdout)["answers"]) == (0, [])
