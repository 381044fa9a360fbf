"""The bytes of a policy file or an account: a JSON header, raw arrays and a checksum."""

import ast
import json
import struct
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from coupdate.errors import InputError

FORMAT_VERSION = 1
NUMBERS = struct.Struct("<III")
"""The format's version, the checksum of all that follows, and the header's length."""


def pack(kind: str, header: dict[str, Any], arrays: Sequence[np.ndarray]) -> bytes:
    """Bytes from which `unpack` gets the header and arrays back. `kind` says what they hold."""
    layouts = [(repr(np.lib.format.dtype_to_descr(array.dtype)), array.shape) for array in arrays]
    text = json.dumps(header | {"arrays": layouts}).encode()
    body = text + b"".join(array.tobytes() for array in arrays)
    return _opening(kind) + NUMBERS.pack(FORMAT_VERSION, zlib.crc32(body), len(text)) + body


def unpack(kind: str, data: bytes, place: str) -> tuple[dict[str, Any], list[np.ndarray]]:
    """Raises InputError, naming `place`, unless these are the whole bytes of this kind."""
    opening, data = _opening(kind), bytes(data)
    if not data.startswith(opening[: len(data)]):
        raise InputError(f"{place} is not a coupdate {kind}.")
    damaged = InputError(f"{place} is cut short or damaged. Restore it, or make it again.")
    if len(data) < len(opening) + NUMBERS.size:
        raise damaged
    version, checksum, offset = NUMBERS.unpack_from(data, len(opening))
    body = data[len(opening) + NUMBERS.size :]
    if version > FORMAT_VERSION:
        raise InputError(
            f"{place} has format {version}, and this coupdate reads up to {FORMAT_VERSION}."
            " Upgrade coupdate."
        )
    if zlib.crc32(body) != checksum or not version:
        raise damaged
    try:
        header, arrays = json.loads(body[:offset]), []
        for description, shape in header.pop("arrays"):
            dtype = np.lib.format.descr_to_dtype(ast.literal_eval(description))
            array = np.frombuffer(body, dtype, int(np.prod(shape)), offset)  # refuses objects
            arrays.append(array.reshape(shape).copy())
            offset += array.nbytes
    except (ValueError, TypeError, KeyError, SyntaxError):
        raise damaged from None
    return header, arrays


def _opening(kind: str) -> bytes:
    return f"coupdate {kind}\n".encode()
