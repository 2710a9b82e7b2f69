from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqmatch import Matcher
from seqmatch.matching.explain import explain
from seqmatch.matching.heatmaps import page

MATCHER = Matcher.load("answer")


def test_a_text_meets_itself_along_the_diagonal():
    found = explain(MATCHER, "怎麼 退货", "怎么 退货")
    assert (found.rows, found.columns) == (list("怎麼退货"), list("怎么退货"))
    assert len(found.maps) == 9
    for name in ("rr", "ff", "bb"):
        assert np.diag(found.maps[name]) == pytest.approx(1, abs=1e-3)
    assert found.maps["fb"] == pytest.approx(found.maps["bf"].T, abs=1e-5)


def test_of_a_long_answer_the_window_that_answers_is_shown():
    answer = "春眠不觉晓，处处闻啼鸟。" * 70 + "忘记密码可以用短信验证码重置。"
    found = explain(MATCHER, "忘记密码如何重置", answer)
    assert len(found.columns) == MATCHER.settings.answer_length
    assert "".join(found.columns).endswith("重置。")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.names = [], set()
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.names |= {name for name, _ in attrs}


TEXT = st.text(max_size=8) | st.sampled_from(["<script>x</script>", '"><img src=x>', "<!--", "&"])


@given(TEXT, TEXT)
def test_any_pair_gives_cosines_and_a_page_that_holds_it_as_text(a, b):
    found = explain(MATCHER, a, b)
    for values in found.maps.values():
        assert values.shape == (len(found.rows), len(found.columns))
        assert np.abs(values).max() < 1.001
    parsed = Page("".join(page([([a, b], found.to_dict())])))
    assert parsed.tags.count("caption") == len(found.maps)
    assert not {"script", "img", "link"} & set(parsed.tags)
    assert not {"src", "href"} & parsed.names
