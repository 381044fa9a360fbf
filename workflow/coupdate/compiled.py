"""How hot loops are compiled.

numba's disk cache watches only the file a kernel is in, so kernels call kernels of their own file
alone. Division follows NumPy: a check for zero would stop loops from vectorising.
"""

from typing import Any

import numba
from numba.extending import intrinsic

kernel = numba.njit(cache=True, nogil=True, error_model="numpy")

# May reorder sums, so it is for finite values only.
fast_kernel = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)

# For a kernel that allocates nothing. Counting references to its arrays would cost more than it does.
inner_kernel = numba.njit(cache=True, error_model="numpy", fastmath=True, _nrt=False)


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    """The number of set bits, as one processor instruction."""
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])
