"""Samples are known by their content, so that renaming or touching a file redoes no work."""

from pathlib import Path

from coupdate.errors import FailureToAcquire, changed_meanwhile
from coupdate.files import digest, digest_bytes, digest_file

MAX_FILE_BYTES = 500_000_000
LEAST_VALUES_OF_A_DUPLICATE = 8
"""Shorter vectors can be equal by chance."""


def sample_digest(path: str) -> str:
    """A file that cannot be used is known by its path instead."""
    try:
        _check_size(path)
        return digest_file(path)
    except (OSError, FailureToAcquire):
        return digest(path)


def read_sample_file(path: str, expected: str) -> bytes:
    """The file's bytes, provided that `sample_digest` would still give `expected`.

    Raises InputError if the file has changed, and FailureToAcquire if it never could be read.
    """
    try:
        _check_size(path)
        data = Path(path).read_bytes()
    except (OSError, FailureToAcquire) as error:
        if expected == digest(path):
            raise FailureToAcquire(f"unreadable ({getattr(error, 'strerror', error)})") from None
    else:
        if digest_bytes(data) == expected:
            return data
    raise changed_meanwhile(path)


def _check_size(path: str) -> None:
    if Path(path).stat().st_size > MAX_FILE_BYTES:
        raise FailureToAcquire(f"over the limit of {MAX_FILE_BYTES:,} bytes")
