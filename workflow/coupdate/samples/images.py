"""The one image loader."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from coupdate.errors import FailureToAcquire
from coupdate.samples.contents import read_sample_file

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
        if data.startswith(WSQ_MAGIC):
            return _decode_wsq(data)
        with Image.open(io.BytesIO(data)) as image:
            _check_size(image)
            return _grey(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise FailureToAcquire(f"over the limit of {MAX_PIXELS:,} pixels; scale it down") from None
    except UnidentifiedImageError:
        raise FailureToAcquire("not an image") from None
    except (OSError, ValueError, SyntaxError) as error:
        raise FailureToAcquire(f"a damaged image ({error})") from None


def _check_size(image: Image.Image) -> None:
    if image.width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError


def _decode_wsq(data: bytes) -> np.ndarray:
    """The plug-in is imported only here, so that no fault of its own reaches other formats."""
    try:
        from wsq import WsqImagePlugin
    except Exception as error:
        raise FailureToAcquire(
            f"WSQ needs the extra, which did not load ({error}): pip install 'coupdate[wsq]'"
        ) from None
    try:
        _check_size(WsqImagePlugin.WsqImageFile(io.BytesIO(data)))
        # Not Image.load(): the plug-in's tiles are plain tuples, which Pillow 13.1 cannot read.
        pixels, width, height, _ = WsqImagePlugin._wsq.decompress(data)
    except Image.DecompressionBombError:
        raise
    except Exception as error:  # the codec raises nothing narrower
        raise ValueError(error) from None
    return np.frombuffer(pixels, np.uint8).reshape(height, width).copy()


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
