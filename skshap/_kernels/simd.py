"""Eight float64 lanes as one Numba value.

Loops written with these stay in registers and compile to vector instructions
whatever LLVM's auto-vectoriser would have decided. They are plain LLVM vectors, so
they become one AVX-512 register, two of AVX2 or four of NEON.

Vectors support ``+ - * /``, with a scalar on either side. A *mask* is an integer
whose bit ``i`` belongs to lane ``i``. ``load`` and ``store`` address a C-contiguous
array of any shape by its flat index, and obey ``NUMBA_BOUNDSCHECK``. ``vectors_of``
gives longer vectors, which span several registers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
#: AVX-512's registers hold 256 numbers, and those of AVX2 or NEON 64.
HAS_AVX512 = "+avx512f" in (
    codegen.get_host_cpu_features()
    if config.CPU_FEATURES is None
    else config.CPU_FEATURES
)

_INT32 = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, count: int) -> None:
        super().__init__(name=f"skshap.Lanes{count}")
        self.count = count


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _doubles(numba_type.count))


def _doubles(count: int) -> Any:
    return ir.VectorType(ir.DoubleType(), count)


def _common(*operands: Any) -> _Lanes:
    """Give the type of the vectors among some operands; scalars make eight lanes."""
    (kind,) = {t for t in operands if isinstance(t, _Lanes)} or {_Lanes(LANES)}
    return kind


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    indices = ir.Constant(ir.VectorType(_INT32, len(order)), order)
    return builder.shuffle_vector(first, second, indices)


def _splat(builder: Any, value: Any, count: int = LANES) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, count), ir.Undefined)
    one = builder.insert_element(empty, value, _INT32(0))
    return _shuffle(builder, one, empty, [0] * count)


def _vector(context: Any, builder: Any, value: Any, numba_type: Any, count: int) -> Any:
    if isinstance(numba_type, _Lanes):
        return value
    number = context.cast(builder, value, numba_type, types.float64)
    return _splat(builder, number, count)


def _vectors(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    count = _common(signature.return_type, *signature.args).count
    pairs = zip(args, signature.args, strict=True)
    return [_vector(context, builder, *pair, count) for pair in pairs]


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> Any:
    """Point at ``vector`` in the array ``args[0]``, from flat index ``args[1]``."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    at = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        last = builder.add(at, at.type(vector.count - 1))
        for end in (at, last):
            negative = builder.icmp_signed("<", end, at.type(0))
            index = builder.select(negative, array.nitems, end)
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), vector.as_pointer())


def _holds(array: Any, dtype: Any) -> bool:
    return array.layout == "C" and array.dtype == dtype


def _mask(builder: Any, bits: Any, count: int = LANES) -> Any:
    narrow = builder.trunc(bits, ir.IntType(count))
    return builder.bitcast(narrow, ir.VectorType(ir.IntType(1), count))


def _bits(builder: Any, mask: Any) -> Any:
    packed = builder.bitcast(mask, ir.IntType(mask.type.count))
    return builder.zext(packed, ir.IntType(64))


def vectors_of(count: int) -> tuple[Any, Any]:
    """Give ``load`` and ``splat`` for so many lanes. All else follows its operands."""
    kind = _Lanes(count)

    @intrinsic
    def load(typer: Any, array: Any, at: Any) -> Any:
        """Read consecutive numbers."""

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            address = _address(context, builder, signature, args, _doubles(count))
            return builder.load(address, align=8)

        return (kind(array, at), emit) if _holds(array, types.float64) else None

    @intrinsic
    def splat(typer: Any, value: Any) -> Any:
        """Put one number in every lane."""

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return _vectors(context, builder, signature, args)[0]

        return kind(value), emit

    return load, splat


load, splat = vectors_of(LANES)


@intrinsic
def store(typer: Any, array: Any, at: Any, value: Any) -> Any:
    """Write consecutive numbers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = _vector(context, builder, args[2], value, _common(value).count)
        address = _address(context, builder, signature, args, vector.type)
        builder.store(vector, address, align=8)

    return (
        (types.void(array, at, value), emit) if _holds(array, types.float64) else None
    )


@intrinsic
def prefetch(typer: Any, array: Any, at: Any) -> Any:
    """Ask for a cell's cache line. A place past the array's end does no harm."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(
            builder.module, kind, "llvm.prefetch.p0"
        )
        # For reading, into the second-level cache, as data.
        builder.call(function, [address, _INT32(0), _INT32(2), _INT32(1)])

    return types.void(array, types.int64), emit


@intrinsic
def where(typer: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """Take ``chosen`` in the lanes of the mask's lowest bits, else ``other``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        _, yes, no = _vectors(context, builder, signature, args)
        return builder.select(_mask(builder, args[0], yes.type.count), yes, no)

    return _common(chosen, other)(types.int64, chosen, other), emit


@intrinsic
def total(typer: Any, vector: Any) -> Any:
    """Add eight lanes up."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[0]
        for step in (4, 2, 1):
            order = [i ^ step for i in range(LANES)]
            value = builder.fadd(value, _shuffle(builder, value, value, order))
        return builder.extract_element(value, _INT32(0))

    return types.float64(vector), emit


@intrinsic
def transpose(typer: Any, rows: Any) -> Any:
    """Transpose a tuple of eight vectors."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = cgutils.unpack_tuple(builder, args[0])
        for step in (1, 2, 4):
            low = [i + LANES - step if i & step else i for i in range(LANES)]
            high = [i + LANES if i & step else i + step for i in range(LANES)]
            for i in range(LANES):
                if not i & step:
                    first, second = vectors[i], vectors[i + step]
                    vectors[i] = _shuffle(builder, first, second, low)
                    vectors[i + step] = _shuffle(builder, first, second, high)
        return context.make_tuple(builder, signature.return_type, vectors)

    return rows(rows), emit


def _comparison(symbol: str) -> Any:
    @intrinsic
    def compare(typer: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            vectors = _vectors(context, builder, signature, args)
            return _bits(builder, builder.fcmp_ordered(symbol, *vectors))

        return types.int64(left, right), emit

    return compare


#: Masks of the lanes where a comparison holds. NaN fails both.
at_most, above = _comparison("<="), _comparison(">")


def _arithmetic(instruction: str) -> Any:
    @intrinsic
    def apply(typer: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            vectors = _vectors(context, builder, signature, args)
            return getattr(builder, instruction)(*vectors, flags=("contract",))

        return _common(left, right)(left, right), emit

    return apply


def _define(symbols: list[Callable[[Any, Any], Any]], instruction: str) -> None:
    apply = _arithmetic(instruction)

    def resolve(left, right):  # type: ignore[no-untyped-def]
        if isinstance(left, _Lanes) or isinstance(right, _Lanes):
            return lambda left, right: apply(left, right)

    for symbol in symbols:
        overload(symbol, jit_options={"_nrt": False, "forceinline": True})(resolve)


_define([operator.add, operator.iadd], "fadd")
_define([operator.sub, operator.isub], "fsub")
_define([operator.mul, operator.imul], "fmul")
_define([operator.truediv, operator.itruediv], "fdiv")


@intrinsic
def set_bit(typer: Any, keys: Any, at: Any, bit: Any, mask: Any) -> Any:
    """Make bit ``bit`` of 32 consecutive uint16 ``keys`` the 32 bits of ``mask``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        short = ir.IntType(16)
        address = _address(context, builder, signature, args, ir.VectorType(short, 32))
        old = builder.load(address, align=2)
        flag = _splat(builder, builder.shl(short(1), builder.trunc(args[2], short)), 32)
        on, off = builder.or_(old, flag), builder.and_(old, builder.not_(flag))
        builder.store(builder.select(_mask(builder, args[3], 32), on, off), address, 2)

    signature = types.void(keys, at, types.int64, types.int64)
    return (signature, emit) if _holds(keys, types.uint16) else None


@intrinsic
def strike(typer: Any, words: Any, at: Any, source: Any, mask: Any, bits: Any) -> Any:
    """Copy eight int64 words from ``source``, clearing ``bits`` in the mask's lanes.

    The result is the mask of the copies that are not zero.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(64), LANES)
        origin = _address(context, builder, signature, [args[0], args[2]], vector)
        old = builder.load(origin, align=8)
        cleared = builder.and_(old, _splat(builder, builder.not_(args[4])))
        new = builder.select(_mask(builder, args[3]), cleared, old)
        builder.store(new, _address(context, builder, signature, args, vector), 8)
        return _bits(builder, builder.icmp_signed("!=", new, vector(None)))

    signature = types.int64(words, *[types.int64] * 4)
    return (signature, emit) if _holds(words, types.int64) else None


@intrinsic
def lowest_bit(typer: Any, word: Any) -> Any:
    """Give the position of the lowest set bit of a non-zero word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(1))

    return types.int64(types.int64), emit


@intrinsic
def count_bits(typer: Any, word: Any) -> Any:
    """Count the set bits of a word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), emit
