"""XGBoost's binary JSON, read without making a Python object for each node."""

from collections.abc import Callable
from struct import Struct
from typing import Any, NamedTuple

import numpy as np

from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError

_FORMATS = {"i": "b", "U": "B", "I": "h", "l": "i", "L": "q", "d": "f", "D": "d"}
_NUMBERS = {ord(mark): Struct(f">{code}") for mark, code in _FORMATS.items()}
_CONSTANTS = {ord("T"): True, ord("F"): False, ord("Z"): None}
_LENGTH = _NUMBERS[ord("L")]


class Joined(NamedTuple):
    """One array of every tree, end to end, and each tree's share of it."""

    values: Array
    sizes: Array


class Parser:
    """Parses a model. Its "trees" become a dict of joined arrays.

    ``wanted`` names those arrays, given the first tree.
    """

    def __init__(self, data: bytes, wanted: Callable[[Any], set[str]]) -> None:
        self.data, self.wanted, self.at = data, wanted, 0

    def value(self) -> Any:
        """Read whatever comes next."""
        mark = self.data[self.at]
        self.at += 1
        if number := _NUMBERS.get(mark):
            self.at += number.size
            return number.unpack_from(self.data, self.at - number.size)[0]
        if mark in _CONSTANTS:
            return _CONSTANTS[mark]
        if mark == ord("S"):
            return self._text()
        return self._object() if mark == ord("{") else self._array()

    def _text(self) -> str:
        length = self.value()
        self.at += length
        return self.data[self.at - length : self.at].decode(errors="replace")

    def _object(self) -> dict[str, Any]:
        members = {}
        while self.data[self.at] != ord("}"):
            key = self._text()
            members[key] = self._trees() if key == "trees" else self.value()
        self.at += 1
        return members

    def _array(self) -> Any:
        if self.data[self.at] == ord("#"):
            self.at += 1
            return [self.value() for _ in range(self.value())]
        dtype = np.dtype(_NUMBERS[self.data[self.at + 1]].format)
        self.at += len("$d#")
        values = np.frombuffer(self.data, dtype, self.value(), self.at)
        self.at += values.nbytes
        return values

    def _trees(self) -> dict[str, Joined]:
        """Learn the layout from the first tree, then hop from array to array."""
        self.at += len("[#")
        count, start = self.value(), self.at
        if not count:
            raise UnsupportedModelError("it has no trees")
        first = self.value()
        wanted = self.wanted(first)
        names = [name for name in first if name in wanted]
        pieces: list[list[bytes]] = [[] for _ in names]
        steps = [
            (_key(name) + b"[$", len(_key(name) + b"[$d#L"), first[name].itemsize, own)
            for name, own in zip(names, pieces, strict=True)
        ]
        data, at = self.data, start
        try:
            for marker, header, itemsize, own in steps * count:
                start = data.index(marker, at) + header + 8
                at = start + itemsize * _LENGTH.unpack_from(data, start - 8)[0]
                own.append(data[start:at])
        except ValueError:
            raise UnsupportedModelError("its trees are of several kinds") from None
        self.at = data.index(_key("tree_param"), at)
        self._object()
        return {
            name: _join(own, first[name].dtype)
            for name, own in zip(names, pieces, strict=True)
        }


def _key(name: str) -> bytes:
    return b"L" + _LENGTH.pack(len(name)) + name.encode()


def _join(pieces: list[bytes], dtype: np.dtype) -> Joined:
    values = np.frombuffer(b"".join(pieces), dtype).astype(dtype.newbyteorder("="))
    return Joined(values, np.array(list(map(len, pieces))) // dtype.itemsize)
