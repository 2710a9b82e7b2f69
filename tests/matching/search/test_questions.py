"""Kinds of message that the shipped model must get right. None of these was fitted on."""

import pytest

from seqmatch import Index, Matcher

MATCHER = Matcher.load("answer")
SHOP = {
    "怎么换货": "在订单页申请售后，选择换货。",
    "怎么查物流": "打开订单详情就能看到快递进度。",
    "优惠券怎么使用": "结算时勾选可用的券。",
    "支持哪些付款方式": "微信、支付宝和银行卡都可以。",
    "如何修改收货地址": "发货前可以在订单里修改。",
    "怎么取消到货提醒": "在消息设置里关掉即可。",
}
INDEX = Index.build(SHOP, MATCHER)


def answered(index, message):
    return [answer.question for answer in index.search(message).answers]


@pytest.mark.parametrize(
    "message",
    [
        "收货地址想改一下",
        "订单号882019475530164，收货地址想改一下",
        "我的订单882019475530164收货地址想改一下",
        "收货地址想改一下 https://shop.example.com/order?id=5531&tab=2",
        "你好呀，今天忙了一整天，收货地址想改一下，辛苦啦",
        "收货地址想改一下。我家狗最近掉毛特别厉害",
        "阳台那盆月季总算开了，收货地址想改一下",
        "收货地直想改一下",
        "shouhuo dizhi想改一下",
    ],
)
def test_noise_does_not_lose_the_answer(message):
    assert answered(INDEX, message) == ["如何修改收货地址"]


@pytest.mark.parametrize("message", ["怎么幻货", "怎么huanhuo"])
def test_a_short_question_survives_a_slip(message):
    assert answered(INDEX, message) == ["怎么换货"]


@pytest.mark.parametrize(
    "message",
    ["如何换货，还有物流怎么查", "物流在哪查？另外怎么换货？", "怎样换货还有物流怎么查询"],
)
def test_two_questions_get_both_answers(message):
    assert sorted(answered(INDEX, message)) == ["怎么换货", "怎么查物流"]


def test_a_greeting_is_not_taken_for_a_question_that_the_faq_lacks():
    index = Index.build({**SHOP, "你好": "您好，请讲。"}, MATCHER)
    assert answered(index, "你好") == ["你好"]
    assert answered(index, "你好，保修期是几年") == []


def test_another_question_in_the_same_words_gets_no_answer():
    assert answered(INDEX, "怎么取消预约") == []


@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_tiny_faq_answers_its_own_questions_and_no_others(size):
    index = Index.build(dict([*SHOP.items()][:size]), MATCHER)
    assert answered(index, "请问如何换货") == ["怎么换货"]
    assert [answered(index, x) for x in ("怎么办签证", "你们老板是谁", "好的")] == [[], [], []]
