"""Model-written addresses of each kind that the shipped element model must read."""

import pytest

from seqmatch import Tagger

# A piece is label:text, or bare text that is no element.
KINDS = {
    "urban": [
        "province:河南省|city:洛阳市|district:涧西区|road:景华路|road_number:24号|"
        "poi:青岚小区|building:7号楼|unit:2单元|room:502",
        "province:云南|city:红河州|district:蒙自|road:天马路|road_number:8号",
        "city:郑州|zone:高新区|road:枫杨街|road_number:17号|poi:启创大厦|building:B座|floor:12层",
        "city:上海市|district:普陀区|road:宜川路|road:351弄|road_number:6号|room:403室",
    ],
    "spaces and commas": [
        "province:广东省| |city:佛山市| |district:顺德区| |town:北滘镇| |"
        "road:林上路|road_number:9号",
        "province:山西省|，|city:太原市|，|district:小店区|，|road:平阳路|road_number:66号|，|"
        "building:3栋|room:801室",
        "district:江宁区| |poi:云杉 公寓| |building:5 栋| |room:1203",
    ],
    "brackets": [
        "district:天心区|road:书院路|road_number:90号|（|poi:第二医院|locator:对面|）",
        "road:金牛大道|road_number:12号|poi:汇景广场|(|poi:地铁C口|locator:旁|)",
    ],
    "digits": [
        "poi:澜山花园|building:9#|unit:1|-|floor:12|-|room:3",
        "poi:景泰家园|building:6|-|unit:2|-|room:1104",
        "poi:融创中心|building:１６栋|room:２１０５室",
    ],
    "rural and landmarks": [
        "province:四川省|city:达州市|district:渠县|town:三汇镇|community:石佛村|"
        "road:三组|road_number:15号",
        "district:鹿邑县|road:紫气大道|locator:与|road:真源路|locator:交叉口|locator:向北50米",
        "city:潍坊市|district:奎文区|poi:实验小学|locator:斜对面|subpoi:菜鸟驿站",
    ],
    "Hong Kong and Taiwan": [
        "province:香港|city:九龍|town:旺角|road:花園街|road_number:45號|"
        "poi:金源大廈|floor:8樓|room:B室",
        "city:臺中市|district:西屯區|road:福星路二段|road:88巷|road_number:12號|floor:5樓",
    ],
}


@pytest.fixture(scope="module")
def tagger():
    return Tagger.load("address-elements")


@pytest.mark.parametrize("written", [row for rows in KINDS.values() for row in rows])
def test_the_elements_are_exact(tagger, written):
    pieces = [piece.rpartition(":")[::2] for piece in written.split("|")]
    (spans,) = tagger.spans_many(["".join(text for _, text in pieces)])
    assert [(span.label, span.text) for span in spans] == [piece for piece in pieces if piece[0]]
