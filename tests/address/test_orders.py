import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqmatch import SeqmatchError

A, B = "13900004321", "13800001234"
HOME = "苏州市吴中区青石路18号3栋201"
NAMES = ["何静", "孟岚", "欧阳舟", "钱小川", "苗禾", "贺野", "施雨", "范一鸣"]


def rows(orders):
    return [(x.name, x.phone, x.detail, x.remarks, x.lines) for x in orders]


def test_a_row_for_each_person(parser, marked):
    source = (
        f"#接龙 脐橙\n1. <name 何静> <phone {A}> <address {HOME}> 2箱\n"
        f"2. <name 孟岚> <phone {B}> 1箱 <pickup 自提>\n"
        "3. <name 苗禾> <same 地址同1号> 大果5斤，周末送\n"
        "4. 🌸 +1\n"
    )
    orders = parser.orders(**marked(source))
    assert rows(orders) == [
        ("何静", A, "青石路18号3栋201", "2箱", (2,)),
        ("孟岚", B, None, "1箱", (3,)),
        ("苗禾", None, "青石路18号3栋201", "大果5斤，周末送", (4,)),
        (None, None, None, "🌸 +1", (5,)),
    ]
    checks = ["", "自提，不用发货", "缺少电话", "缺少地址；缺少收件人；缺少电话"]
    assert [order.check for order in orders] == checks
    assert [order.verdict for order in orders] == ["accept", "confirm", "fix", "fix"]


@pytest.mark.parametrize("label", ["name", "other_name"])
def test_a_nickname_before_the_recipient_is_a_remark(parser, marked, label):
    source = (
        f"1. <name 何静> <phone {A}> <address {HOME}> 1箱\n"
        f"2. <{label} 豆豆妈> 2箱 <name 孟岚> <phone {B}> <address {HOME}>\n"
        "3. <name 苗禾> 3箱\n"
    )
    assert rows(parser.orders(**marked(source))) == [
        ("何静", A, "青石路18号3栋201", "1箱", (1,)),
        ("孟岚", B, "青石路18号3栋201", "豆豆妈 2箱", (2,)),
        ("苗禾", None, None, "3箱", (3,)),
    ]


def test_a_repeated_order_keeps_its_row(parser, marked):
    first, second = parser.orders(**marked(f"<name 何静> <phone {A}> <address {HOME}>\n" * 2))
    assert (first.check, second.check) == ("", "与第1行重复")


def test_a_cancelled_order_has_a_row_but_no_address(parser, marked):
    source = f"<name 何静> <phone {A}> <address {HOME}>\n这单<cancel 不要了>"
    (order,) = parser.orders(**marked(source))
    assert (order.name, order.address, order.verdict) == ("何静", None, "fix")
    assert order.check == f"已取消，不要发货：{HOME}"


def test_remarks_leave_out_labels_and_the_shops_words(parser, marked):
    source = (
        f"买家：你好，收件人：<name 何静>，手机号码：<phone {A}>\n客服：请问要几箱\n"
        f"买家：两箱红心的，寄到<address {HOME}>就行，谢谢\n备注：别放驿站"
    )
    assert parser.orders(**marked(source))[0].remarks == "两箱红心的，别放驿站"


people = st.lists(
    st.tuples(st.permutations(range(4)), st.booleans(), st.sampled_from(["own", "none", "same"])),
    min_size=2,
    max_size=len(NAMES),
)


@given(people, st.sampled_from([" ", "，"]), st.sampled_from(["{}. ", "{}、", "（{}）"]))
def test_nobody_is_lost_and_nobody_gets_anothers_phone(parser, people, gap, number):
    lines, wanted = [], []
    for at, (order, has_phone, where) in enumerate(people):
        phone = f"1390000432{at}" if has_phone else None
        place = {"own": f"苏州市吴中区青石路{at + 1}号", "none": "自提", "same": "地址同上"}[where]
        fields = [NAMES[at], phone, place, "2箱"]
        lines.append(number.format(at + 1) + gap.join(filter(None, (fields[x] for x in order))))
        wanted.append(phone)
    orders = parser.orders("\n".join(lines))
    assert [order.phone for order in orders] == wanted
    for name, order in zip(NAMES, orders, strict=False):
        assert name in f"{order.name} {order.remarks} {order.detail}"


LABELS = ["address", "name", "phone"]
LABELS += [f"{party}_{kind}" for party in ("sender", "old", "new") for kind in LABELS]
LABELS += ["more_address", "repeated_address", "new_part", "old_part", "other_phone"]
LABELS += ["same", "pickup", "cancel"]


@given(st.lists(st.tuples(st.sampled_from(LABELS), st.sampled_from(" \n，；")), max_size=8))
def test_every_name_and_phone_comes_out_whatever_the_labels(parser, marked, spans):
    words = {"same": "同上", "pickup": "自提", "cancel": "取消"}
    source, wanted = "", []
    for at, (label, gap) in enumerate(spans):
        kind = label.rpartition("_")[2]
        words |= {"name": NAMES[at], "phone": f"1390000432{at}", "part": f"{at}01"}
        words["address"] = f"苏州市吴中区青石路{at % 3}号"
        source += f"<{label} {words[kind]}>{gap}"
        wanted += [words[kind]] * (kind in ("name", "phone"))
    parsed = parser.read(**marked(source)).to_dict()
    orders = [order.to_dict() for order in parser.orders(**marked(source))]
    for shown in (str([parsed["addresses"], parsed["contacts"]]), str(orders)):
        assert [x for x in wanted if x not in shown] == []


@pytest.mark.parametrize(
    ("row", "codes"),
    [
        (("何静", "139 0000 4321", HOME), []),
        (("何静", "1390000432", HOME), ["bad_phone"]),
        (("何*", A, HOME), ["masked"]),
        (("", "", HOME), ["no_name", "no_phone"]),
        (("何静", A, " "), ["no_address"]),
        (("何静", A, "苏州市吴中区"), ["no_street"]),
    ],
)
def test_an_edited_row_is_checked_again(parser, row, codes):
    order = parser.check(*row)
    assert [flag.code for flag in order.flags] == codes
    assert (order.verdict == "accept") == (not codes) == (not order.check)


def test_marks_give_the_same_result_again(parser):
    parsed = parser.read(f"寄件人孟岚 {B} 武汉江岸区大连路7号\n收件人何静 {A} {HOME}")
    again = parser.read(parsed.text, spans=[mark[1:4] for mark in parsed.marks])
    assert [(x.text, x.name, x.phone, x.role) for x in again.addresses] == [
        ("武汉江岸区大连路7号", "孟岚", B, "sender"),
        (HOME, "何静", A, "recipient"),
    ]


@pytest.mark.parametrize("spans", [[(0, 99, "name")], [(0, 2, "name"), (1, 3, "name")], [(0, 1)]])
def test_bad_spans_are_refused(parser, spans):
    with pytest.raises(SeqmatchError, match="`spans`"):
        parser.orders("何静收", spans=spans)


def test_a_parser_can_go_to_another_process(parser):
    text = f"何静 {A} {HOME}"
    assert pickle.loads(pickle.dumps(parser)).orders(text) == parser.orders(text)
