"""Names for the types that every layer uses."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

#: Rows in the model's columns: a pandas frame, a 2-D array or a CSR matrix.
Table: TypeAlias = Any

#: Numbers only: a float64 2-D array or CSR matrix.
Matrix: TypeAlias = Any
