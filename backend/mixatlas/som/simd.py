"""The search for each row's nearest unit, written in the processor's vector instructions.

numba will not keep several rows' sums in registers by itself, so this module defines a vector of
``float32`` lanes, which LLVM turns into AVX-512, AVX2 or NEON. That relies on numba's internals.
If a new numba breaks it, ``search.py`` falls back on a plain, slower search.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, extending, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

from mixatlas._core.compute import exact_kernel

# Typed as Any: numba's hints keep an intrinsic's first parameter, which callers omit.
intrinsic: Any = extending.intrinsic

_CHOSEN = vars(config)["CPU_FEATURES"]
_FEATURES = get_host_cpu_features() if _CHOSEN is None else _CHOSEN

# Two registers a vector (four on NEON), so that four rows keep eight sums in flight.
LANES = 32 if "+avx512f" in _FEATURES else 16

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)

_Intrinsic = tuple[Any, Callable[..., ir.Value]]
"""A signature, and the function that writes its LLVM code."""


class _Vector(types.Type):
    pass


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _Vector) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_vector = _Vector("mixatlas_vector")


@intrinsic
def load(_typing: Any, array: Any, start: Any) -> _Intrinsic:
    """Read ``LANES`` numbers from a flat ``float32`` array, with no check of bounds."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> ir.Value:
        first = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        return builder.load(builder.bitcast(first, _VECTOR.as_pointer()), align=4)

    return _vector(array, types.int64), emit


@intrinsic
def splat(_typing: Any, _number: Any) -> _Intrinsic:
    """Put one number in every lane."""
    return _vector(types.float32), lambda _c, builder, _s, args: _splat(builder, args[0])


@intrinsic
def add(_typing: Any, _first: Any, _second: Any) -> _Intrinsic:
    return _vector(_vector, _vector), lambda _c, builder, _s, args: builder.fadd(*args)


@intrinsic
def add_product(_typing: Any, _total: Any, _number: Any, _factors: Any) -> _Intrinsic:
    """Return ``total + number * factors``."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> ir.Value:
        return _call(builder, "fmuladd", _VECTOR, _splat(builder, args[1]), args[2], args[0])

    return _vector(_vector, types.float32, _vector), emit


@intrinsic
def keep_lower(_typing: Any, _best: Any, _best_at: Any, _score: Any, _at: Any) -> _Intrinsic:
    """Return, lane by lane, the lower of two scores and its place. A tie keeps the first."""
    pair = types.UniTuple(_vector, 2)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> ir.Value:
        best, best_at, score, at = args
        lower = builder.fcmp_ordered("<", score, best)
        kept = [builder.select(lower, score, best), builder.select(lower, at, best_at)]
        return context.make_tuple(builder, pair, kept)

    return pair(_vector, _vector, _vector, _vector), emit


@intrinsic
def place_of_lowest(_typing: Any, _best: Any, _best_at: Any) -> _Intrinsic:
    """Return the least ``best_at + lane`` among the lanes with the lowest score."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> ir.Value:
        best, best_at = args
        is_lowest = builder.fcmp_ordered("==", best, _splat(builder, _lowest(builder, best)))
        places = builder.fadd(best_at, ir.Constant(_VECTOR, [float(n) for n in range(LANES)]))
        nowhere = ir.Constant(_VECTOR, [float("inf")] * LANES)
        return builder.fptosi(_lowest(builder, builder.select(is_lowest, places, nowhere)), _INT)

    return types.int32(_vector, _vector), emit


def _splat(builder: Any, number: ir.Value) -> ir.Value:
    first = builder.insert_element(ir.Constant(_VECTOR, None), number, _INT(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INT, LANES), None))


def _lowest(builder: Any, vector: ir.Value) -> ir.Value:
    # keep_lower never keeps a NaN. Told so, LLVM finds the minimum by halves, not lane by lane.
    return _call(builder, "vector.reduce.fmin", _FLOAT, vector, fastmath=("nnan", "nsz"))


def _call(builder: Any, name: str, result: ir.Type, *args: ir.Value, **flags: Any) -> ir.Value:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, args, **flags)


@exact_kernel
def find_nearest(
    numbers: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    panel: np.ndarray,
    stride: int,
    known: np.ndarray,
    lookups: np.ndarray,
    units: np.ndarray,
) -> None:
    """Replace each row's excluded unit, or -1, by its nearest.

    ``panel`` is ``Codebook._panel``, flattened, and ``stride`` the length of its lines. Rows are
    taken four at a time, so that they share each load. ``known`` and ``lookups`` are work space,
    for those rows' numbers and for the starts of the lines that they add.
    """
    n_rows, n_numeric = numbers.shape
    spike = len(panel) - stride
    zeros, lengths = spike - stride, spike - 2 * stride
    last = n_rows - 1
    for first in range(0, n_rows, 4):
        n_lookups = 0
        for slot in range(4):
            row = first + slot if first + slot < last else last
            count = 0
            for column in range(codes.shape[1]):
                if codes[row, column] >= 0:
                    line = 2 * n_numeric + starts[column] + codes[row, column]
                    lookups[count, slot] = line * stride
                    count += 1
            for column in range(n_numeric):
                number = numbers[row, column]
                known[column, slot] = number
                if number != number:
                    known[column, slot] = 0
                    lookups[count, slot] = (n_numeric + column) * stride
                    count += 1
            if units[row] >= 0:
                lookups[count, slot] = spike - units[row]
                count += 1
            for spare in range(count, len(lookups)):
                lookups[spare, slot] = zeros
            if count > n_lookups:
                n_lookups = count

        best0 = best1 = best2 = best3 = splat(np.inf)
        at0 = at1 = at2 = at3 = splat(0)
        for tile in range(0, stride, LANES):
            sum0 = sum1 = sum2 = sum3 = load(panel, lengths + tile)
            for column in range(n_numeric):
                factors = load(panel, column * stride + tile)
                sum0 = add_product(sum0, known[column, 0], factors)
                sum1 = add_product(sum1, known[column, 1], factors)
                sum2 = add_product(sum2, known[column, 2], factors)
                sum3 = add_product(sum3, known[column, 3], factors)
            for lookup in range(n_lookups):
                sum0 = add(sum0, load(panel, lookups[lookup, 0] + tile))
                sum1 = add(sum1, load(panel, lookups[lookup, 1] + tile))
                sum2 = add(sum2, load(panel, lookups[lookup, 2] + tile))
                sum3 = add(sum3, load(panel, lookups[lookup, 3] + tile))
            here = splat(tile)
            best0, at0 = keep_lower(best0, at0, sum0, here)
            best1, at1 = keep_lower(best1, at1, sum1, here)
            best2, at2 = keep_lower(best2, at2, sum2, here)
            best3, at3 = keep_lower(best3, at3, sum3, here)

        units[first] = place_of_lowest(best0, at0)
        if first + 1 <= last:
            units[first + 1] = place_of_lowest(best1, at1)
        if first + 2 <= last:
            units[first + 2] = place_of_lowest(best2, at2)
        if first + 3 <= last:
            units[first + 3] = place_of_lowest(best3, at3)
