"""Undo what OCR does to the numbers in an address: it reads 0 as O, and 1 as l or I."""

import re

_MISREAD = re.compile(
    r"(?<![A-Za-z])(?:[Ool]{1,2}\d(?![层楼fF])|\d+(?:[Ool]|I\d))[\dOolI]*(?![A-Za-z])(?<![Oo]2[Oo])"
    r"|(?<![A-Za-z\d])l(?=[号室栋幢弄]|\d楼)"  # before 层 or F, a floor may really be l1
)
_DIGITS = str.maketrans("OolI", "0011")


def with_digits(text: str) -> str:
    """`text` with digits in place of the letters that stand for them. Offsets are kept."""
    return _MISREAD.sub(lambda found: found[0].translate(_DIGITS), text)
