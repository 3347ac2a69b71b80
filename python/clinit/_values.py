"""Python's values to the tagged JSON of `clinit call --batch`, and back."""

import math
import struct
from collections.abc import Mapping, Sequence, Set
from typing import Any, TypeAlias

Argument: TypeAlias = (
    "bool | int | float | str | bytes | bytearray | Sequence[Any] | Set[Any] | Mapping[Any, Any] | None"
)
Result: TypeAlias = "bool | int | float | str | bytes | list[Result] | dict[Any, Result] | None"

# Java's text is UTF-16 that need not be valid. Python keeps a stray surrogate as a character of its own.
_UTF_16 = ("utf-16-le", "surrogatepass")


def encode(value: Argument) -> object:
    match value:
        case float() if not math.isfinite(value):
            return {"$double": str(value)}
        case int() if not -(2**63) <= value < 2**63:
            # As a JSON number it would be rounded. A BigInteger is made from its text.
            return str(value)
        case str() if any("\ud800" <= character <= "\udfff" for character in value):
            return {"$units": [unit for (unit,) in struct.iter_unpack("<H", value.encode(*_UTF_16))]}
        case None | bool() | int() | float() | str():
            return value
        case bytes() | bytearray():
            return {"$bytes": value.hex()}
        case Mapping():
            return {"$map": [[encode(key), encode(item)] for key, item in value.items()]}
        case Set():
            return {"$set": [encode(item) for item in value]}
        case Sequence():
            return [encode(item) for item in value]
    raise TypeError(f"Java has no value for a {type(value).__name__}")


def decode(json: Any) -> Result:
    match json:
        case None | bool() | int() | float() | str():
            return json
        case list():
            return [decode(item) for item in json]
        case {"$bytes": digits}:
            return bytes.fromhex(digits)
        case {"$double": text}:
            return float(text)
        case {"$units": units}:
            return struct.pack(f"<{len(units)}H", *units).decode(*_UTF_16)
        case {"$map": pairs}:
            return {_hashable(decode(key)): decode(item) for key, item in pairs}
    raise ValueError("an unknown tag")


def _hashable(key: Result) -> object:
    if isinstance(key, dict):
        return tuple((inner, _hashable(item)) for inner, item in key.items())
    return tuple(map(_hashable, key)) if isinstance(key, list) else key
