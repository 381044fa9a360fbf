"""How hot loops are compiled.

numba's disk cache watches only the file a kernel is in, so kernels call kernels of their own file
alone, unless they take a policy's PARTS record, whose type changes with the code behind it.
Division follows NumPy: a check for zero would stop loops from vectorising.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba.extending import intrinsic


def _compiler(**options: Any) -> Any:
    jit = partial(
        numba.njit, **{"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True} | options
    )

    def compiled(function: Callable) -> Any:
        try:
            return jit(function, cache=True)
        except RuntimeError:  # numba can write neither beside the source nor in the user's home
            return jit(function)

    return compiled


kernel = _compiler()

# May reorder sums, so it is for finite values only.
fast_kernel = _compiler(fastmath=True)

# For a small kernel that allocates nothing, and need not count references to its arrays. Called
# out of line, it would round differently when just compiled than when loaded from the cache.
inner_kernel = _compiler(fastmath=True, _nrt=False, forceinline=True)

# For a kernel that takes a PARTS record. It keeps the interpreter lock, for plug-ins.
calling_parts = _compiler(nogil=False)

# For what only compiled code calls, and is cached with its caller.
internal: Any = partial(
    numba.njit, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True
)

# For such a function that allocates nothing. Passing it many arrays would cost more than it does.
inlined: Any = internal(_nrt=False, forceinline=True)


def _popcount(typing_context: Any, word: Any) -> Any:
    """The number of set bits, as one processor instruction."""
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


popcount: Any = intrinsic(_popcount)
