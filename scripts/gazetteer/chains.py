"""Real chains of divisions from the whole mainland, for generating training addresses."""

import re
from typing import NamedTuple

from scripts.gazetteer.sources import census

_PLACEHOLDER = re.compile("^(市辖区|县)$|直辖|虚拟")
_COMMITTEE = re.compile("(居民|村民|牧民|居|村|牧)?委员?会$")


class Chain(NamedTuple):
    """Full names as of 2023. A level that the place lacks is "", as is a municipality's city."""

    province: str
    city: str
    district: str
    town: str
    village: str
    code: str  # twelve digits; the first six are the district's and the first nine the town's


def chains() -> list[Chain]:
    """One chain for each of about 620,000 villages and urban communities, in code order."""
    names: dict[str, str] = {}
    for table in ("provinces", "cities", "areas", "streets"):
        names |= census(table)
    found = []
    for code, village in census("villages").items():
        province, city, district, town = (
            "" if _PLACEHOLDER.search(names[code[:n]]) else names[code[:n]] for n in (2, 4, 6, 9)
        )
        district = "" if district == city else district
        found.append(Chain(province, city, district, town, _as_written(village), code))
    return found


def _as_written(village: str) -> str:
    """The lists name each village's committee; an address names the village."""
    if _PLACEHOLDER.search(village):
        return ""
    name = _COMMITTEE.sub("", village)
    if name == village or name.endswith(("社区", "村", "嘎查")):
        return name
    return name + ("社区" if "居" in village[len(name) :] else "村")
