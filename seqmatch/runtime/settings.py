"""Fill settings dataclasses from TOML or JSON tables, checking every name and type."""

import dataclasses
import math
import sys
from collections.abc import Mapping
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from seqmatch.errors import SeqmatchError

S = TypeVar("S")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def updated(defaults: S, table: object, *, name: str, path: str | PathLike[str] | None) -> S:
    """`defaults`, a dataclass, with the values of `table`. Errors cite `path` and `name`."""
    current: Any = defaults
    kinds = {field.name: field.type for field in dataclasses.fields(current)}
    try:
        if not isinstance(table, Mapping):
            raise SeqmatchError("must be a table of settings")
        if unknown := [key for key in table if key not in kinds]:
            raise SeqmatchError(f"has no setting {unknown[0]!r}; it has {', '.join(kinds)}")
        values = {key: _checked(key, value, kinds[key]) for key, value in table.items()}
        result: S = dataclasses.replace(current, **values)
    except SeqmatchError as error:
        raise SeqmatchError(f"[{name}] {error}", path=path) from None
    return result


def check_range(settings: object, low: float, high: float, *names: str) -> None:
    """Raise unless each named setting is None or lies in low..high."""
    for name in names:
        value = getattr(settings, name)
        if value is not None and not low <= value <= high:
            wanted = f"at least {low}" if high == math.inf else f"between {low} and {high}"
            raise SeqmatchError(f"{name} must be {wanted}, not {value}")


def _checked(key: str, value: Any, kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        (inner,) = (argument for argument in arguments if argument is not NoneType)
        return None if value is None else _checked(key, value, inner)
    if origin is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_checked(key, item, arguments[0]) for item in items)
    if origin is dict and isinstance(value, dict):
        return {k: _checked(f"{key}.{k}", item, arguments[1]) for k, item in value.items()}
    if origin is Literal and value in arguments:
        return value
    if kind is float:
        # Neither NaN nor a whole number that overflows passes this.
        if type(value) in (int, float) and (abs(value) <= sys.float_info.max or value == math.inf):
            return float(value)
    elif type(value) is kind:
        return value
    choices = f"one of {', '.join(map(str, arguments))}" if origin is Literal else "a table"
    raise SeqmatchError(f"{key} must be {_KINDS.get(kind, choices)}, not {value!r}")
