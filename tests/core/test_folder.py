import errno
import json
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqmatch.errors import SeqmatchError
from seqmatch.runtime.batching import chunked, length_batches
from seqmatch.runtime.folder import open_model, write_folder
from seqmatch.runtime.settings import updated
from seqmatch.text.vocabulary import TextSettings


@pytest.fixture
def model(tmp_path):
    write_folder(tmp_path / "m", "model", {"task": "tagger"}, {"model.onnx": b"first"})
    return tmp_path / "m"


def rewrite(model):
    write_folder(model, "model", {"task": "tagger"}, {"model.onnx": b"second"}, overwrite=True)


def test_a_model_is_replaced_only_on_request_and_keeps_the_users_files(model):
    (model / "recipe.toml").write_text("mine")
    with pytest.raises(SeqmatchError, match="--overwrite"):
        write_folder(model, "model", {}, {})
    rewrite(model)
    assert open_model(model).read("model.onnx") == b"second"
    assert (model / "recipe.toml").read_text() == "mine"


def test_a_folder_that_is_no_model_is_never_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SeqmatchError, match="not a seqmatch model"):
        rewrite(tmp_path)


def test_a_full_disk_leaves_the_old_model_whole(model, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SeqmatchError, match="No space left"):
        rewrite(model)
    assert open_model(model).read("model.onnx") == b"first"
    assert list(model.parent.iterdir()) == [model]


def test_a_truncated_file_is_named(model):
    (model / "model.onnx").write_bytes(b"fir")
    with pytest.raises(SeqmatchError, match=r"model\.onnx: missing or damaged"):
        open_model(model).read("model.onnx")


def test_a_newer_format_is_refused_by_name(model):
    (model / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(SeqmatchError, match="format version 99"):
        open_model(model)


def test_the_wrong_task_and_an_unknown_name_are_explained(model):
    with pytest.raises(SeqmatchError, match="a tagger, not a matcher"):
        open_model(model, "matcher")
    with pytest.raises(SeqmatchError, match=r"shipped models are .*answer"):
        open_model("anser")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"units": "char"}, "no setting 'units'"),
        ({"unit": "byte"}, "one of char, word"),
        ({"min_count": True}, "whole number"),
        ({"ngrams": [4]}, "only 2 and 3"),
    ],
)
def test_a_wrong_setting_is_named_with_its_file(table, cause):
    with pytest.raises(SeqmatchError, match=rf"r\.toml: \[text\] .*{cause}"):
        updated(TextSettings(), table, name="text", path="r.toml")


@given(st.lists(st.integers(0, 300)), st.integers(1, 1000))
def test_length_batches_hold_each_filled_row_once_within_the_budget(lengths, budget):
    lengths = np.array(lengths, np.int64)
    batches = list(length_batches(lengths, budget))
    assert sorted(row for rows in batches for row in rows) == lengths.nonzero()[0].tolist()
    assert all(len(rows) == 1 or len(rows) * lengths[rows].max() <= budget for rows in batches)


@given(st.lists(st.text()), st.integers(1, 50))
def test_chunks_keep_everything_in_order(texts, budget):
    assert [text for chunk in chunked(texts, len, budget) for text in chunk] == texts
