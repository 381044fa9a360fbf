"""The one image loader."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from coupdate.errors import FailureToAcquire
from coupdate.samples.contents import read_sample_file

with suppress(ImportError):
    import wsq  # noqa: F401 (teaches Pillow the format)

MAX_PIXELS = 50_000_000
WSQ_MAGIC = b"\xff\xa0"

# Pillow's own warning comes at a size that is refused here anyway.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def load_image(path: str | Path) -> np.ndarray:
    """An upright 2-D uint8 array, whatever the file's mode, depth and extension."""
    return decode_image(Path(path).read_bytes())


def is_image(path: Path) -> bool:
    with suppress(FailureToAcquire, OSError):
        return load_image(path).size > 0
    return False


def decode_image(data: bytes) -> np.ndarray:
    try:
        with Image.open(io.BytesIO(data)) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return _grey(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise FailureToAcquire(f"over the limit of {MAX_PIXELS:,} pixels; scale it down") from None
    except UnidentifiedImageError:
        wsq_hint = "WSQ needs the extra: pip install 'coupdate[wsq]'"
        raise FailureToAcquire(wsq_hint if data[:2] == WSQ_MAGIC else "not an image") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise FailureToAcquire(f"a damaged image ({error})") from None


def _grey(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        return _to_eight_bits(np.nan_to_num(np.asarray(image, dtype=np.float64)).clip(min=0))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return np.array(image.convert("L"))


def _to_eight_bits(values: np.ndarray) -> np.ndarray:
    """Deep images hold 0-1, 8, 12 or 16 bits; the brightest pixel tells which."""
    brightest = values.max()
    if brightest > 255 and not (values % 256).any():
        return (values / 256).clip(max=255).astype(np.uint8)
    if brightest > 255 and not (values % 257).any():
        brightest = 65535
    white = next((top for top in (1, 255, 4095, 65535) if brightest <= top), brightest)
    return np.rint(values * (255 / white)).astype(np.uint8)


class ImageFiles:
    """Reads the samples of an `images` view."""

    def __call__(self, path: str, expected: str) -> np.ndarray:
        return decode_image(read_sample_file(path, expected))
