"""Just enough of the FlatBuffers format to read a CatBoost model."""

from dataclasses import dataclass
from struct import unpack_from
from typing import Any

import numpy as np

from skshap._typing import Array


@dataclass(frozen=True)
class Record:
    """A table at ``start``. Its fields go by their position in the schema."""

    data: bytes
    start: int

    @classmethod
    def pointed_to(cls, data: bytes, at: int) -> "Record":
        return cls(data, _follow(data, at))

    def number(self, field: int, code: str, default: int) -> int:
        at = self._locate(field)
        return default if at is None else unpack_from(code, self.data, at)[0]

    def record(self, field: int) -> "Record":
        at = self._locate(field)
        assert at is not None
        return self.pointed_to(self.data, at)

    def array(self, field: int, dtype: Any) -> Array:
        start, count = self._vector(field)
        return np.frombuffer(self.data, dtype, count, start)

    def records(self, field: int) -> list["Record"]:
        start, count = self._vector(field)
        return [self.pointed_to(self.data, start + 4 * i) for i in range(count)]

    def _vector(self, field: int) -> tuple[int, int]:
        at = self._locate(field)
        if at is None:
            return 0, 0
        at = _follow(self.data, at)
        return at + 4, unpack_from("<I", self.data, at)[0]

    def _locate(self, field: int) -> int | None:
        layout = self.start - unpack_from("<i", self.data, self.start)[0]
        slot = 4 + 2 * field
        if slot >= unpack_from("<H", self.data, layout)[0]:
            return None
        offset = unpack_from("<H", self.data, layout + slot)[0]
        return self.start + offset if offset else None


def _follow(data: bytes, at: int) -> int:
    return at + unpack_from("<I", data, at)[0]
