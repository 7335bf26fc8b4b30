"""A vector of ``float32`` lanes for kernels, which LLVM lowers to AVX-512, AVX2 or NEON.

numba's auto-vectoriser will not keep several rows' sums in registers, so the search spells its
vectors out. numba's cache does not watch this file: after an edit, touch ``search.py``.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, extending, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # Its stub keeps the first parameter, which callers omit.

_CHOSEN = vars(config)["CPU_FEATURES"]
_FEATURES = get_host_cpu_features() if _CHOSEN is None else _CHOSEN

# Two registers a vector (four on NEON), so that four rows keep eight sums in flight.
LANES = 32 if "+avx512f" in _FEATURES else 16

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)

Typed = tuple[Any, Callable[..., ir.Value]]


class _Vector(types.Type):
    pass


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _Vector) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_vector = _Vector("mixatlas_vector")


@intrinsic
def load(_typing: Any, array: Any, start: Any) -> Typed:
    """Read ``LANES`` numbers from a flat ``float32`` array, with no check of bounds."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> ir.Value:
        first = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        return builder.load(builder.bitcast(first, _VECTOR.as_pointer()), align=4)

    return _vector(array, types.int64), emit


@intrinsic
def splat(_typing: Any, _number: Any) -> Typed:
    """Put one number in every lane."""
    return _vector(types.float32), lambda _c, builder, _s, args: _splat(builder, args[0])


@intrinsic
def add(_typing: Any, _first: Any, _second: Any) -> Typed:
    return _vector(_vector, _vector), lambda _c, builder, _s, args: builder.fadd(*args)


@intrinsic
def add_product(_typing: Any, _total: Any, _number: Any, _factors: Any) -> Typed:
    """Return ``total + number * factors``."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> ir.Value:
        return _call(builder, "fmuladd", _VECTOR, _splat(builder, args[1]), args[2], args[0])

    return _vector(_vector, types.float32, _vector), emit


@intrinsic
def keep_lower(_typing: Any, _best: Any, _best_at: Any, _score: Any, _at: Any) -> Typed:
    """Return, lane by lane, the lower of two scores and its place. A tie keeps the first."""
    pair = types.UniTuple(_vector, 2)

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> ir.Value:
        best, best_at, score, at = args
        lower = builder.fcmp_ordered("<", score, best)
        kept = [builder.select(lower, score, best), builder.select(lower, at, best_at)]
        return context.make_tuple(builder, pair, kept)

    return pair(_vector, _vector, _vector, _vector), emit


@intrinsic
def place_of_lowest(_typing: Any, _best: Any, _best_at: Any) -> Typed:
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
    # keep_lower never keeps a NaN, and saying so lets LLVM halve the vector instead of walking it.
    return _call(builder, "vector.reduce.fmin", _FLOAT, vector, fastmath=("nnan", "nsz"))


def _call(builder: Any, name: str, result: ir.Type, *args: ir.Value, **flags: Any) -> ir.Value:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, args, **flags)
