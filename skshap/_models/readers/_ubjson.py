"""XGBoost's binary JSON, read without making a Python object for each node."""

import re
from collections.abc import Callable
from itertools import islice
from struct import Struct
from typing import Any, NamedTuple

import numpy as np

from skshap._typing import Array
from skshap.exceptions import UnsupportedModelError

_FORMATS = {"i": "b", "U": "B", "I": "h", "l": "i", "L": "q", "d": "f", "D": "d"}
_NUMBERS = {ord(mark): Struct(f">{code}") for mark, code in _FORMATS.items()}
_CONSTANTS = {ord("T"): True, ord("F"): False, ord("Z"): None}
_LENGTH = _NUMBERS[ord("L")]
_SIZES = np.array([_NUMBERS[m].size if m in _NUMBERS else 0 for m in range(256)])
_MIXED = "its trees are of several kinds"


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
        """Learn the layout from the first tree, then read all trees in step."""
        self.at += len("[#")
        count, start = self.value(), self.at
        if not count:
            raise UnsupportedModelError("it has no trees")
        first = self.value()
        wanted, arrays = self.wanted(first), {}
        at = self._find(b"{" + _key(next(iter(first))), start, count) + 1
        # The last member is the tree's parameters.
        for name, example in list(first.items())[:-1]:
            at = self._expect(_key(name), at)
            if not isinstance(example, np.ndarray):
                at = at + 1 + _SIZES[self._at_each(np.uint8, at)]
                continue
            sizes = self._at_each(">i8", at + len("[$d#L")).astype(np.int64)
            starts = at + len("[$d#L") + 8
            at = starts + example.itemsize * sizes
            if name in wanted:
                arrays[name] = Joined(self._join(starts, at, example.dtype), sizes)
        self._expect(_key("tree_param"), at)
        self.at = int(at[-1])
        self._object()
        return arrays

    def _find(self, marker: bytes, at: int, count: int) -> Array:
        found = islice(re.compile(re.escape(marker)).finditer(self.data, at), count)
        places = [match.start() for match in found]
        if len(places) < count:
            raise UnsupportedModelError(_MIXED)
        return np.array(places)

    def _at_each(self, dtype: Any, at: Array) -> Array:
        """Read one item from each of these places, which need not be aligned."""
        count = len(self.data) - np.dtype(dtype).itemsize + 1
        return np.ndarray(count, dtype, self.data, strides=(1,))[at]

    def _expect(self, key: bytes, at: Array) -> Array:
        if self._at_each(f"V{len(key)}", at).tobytes() != key * len(at):
            raise UnsupportedModelError(_MIXED)
        return at + len(key)

    def _join(self, starts: Array, stops: Array, dtype: np.dtype) -> Array:
        filled, data = stops > starts, self.data
        pieces = zip(starts[filled].tolist(), stops[filled].tolist(), strict=True)
        values = np.frombuffer(b"".join([data[a:b] for a, b in pieces]), dtype)
        return values.astype(dtype.newbyteorder("="))


def _key(name: str) -> bytes:
    return b"L" + _LENGTH.pack(len(name)) + name.encode()
