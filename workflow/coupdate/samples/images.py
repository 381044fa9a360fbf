"""The one image loader."""

import io
import re
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from coupdate.errors import FailureToAcquire
from coupdate.samples.contents import read_sample_file

MAX_PIXELS = 50_000_000
WHITES = (1, 255, 1023, 4095, 16383, 65535)
PHOTOMETRIC = 262
"""The TIFF tag that says which end is white. Pillow heeds it only for eight bits or fewer."""
NETPBM = re.compile(rb"P([56])" + rb"(?:\s|#[^\r\n]*[\r\n])+(\d+)" * 3 + rb"\s")
WSQ_MAGIC = b"\xff\xa0"

# Pillow's own warning comes at a size that is refused here anyway.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def load_image(path: str | Path) -> np.ndarray:
    """An upright 2-D uint8 array, whatever the file's mode, depth and extension."""
    return decode_image(Path(path).read_bytes())


def is_image(path: Path) -> bool:
    """Whether the file's contents decode as an image, whatever its name."""
    with suppress(FailureToAcquire, OSError):
        return load_image(path).size > 0
    return False


def decode_image(data: bytes) -> np.ndarray:
    """An upright 2-D uint8 array from an image file's bytes. Raises FailureToAcquire."""
    try:
        if data.startswith(WSQ_MAGIC):
            return _decode_wsq(data)
        with Image.open(io.BytesIO(_whole_rows(data))) as image:
            _check_size(image)
            white_is_zero = getattr(image, "tag_v2", {}).get(PHOTOMETRIC) == 0
            return _grey(ImageOps.exif_transpose(image), white_is_zero)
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


def _whole_rows(data: bytes) -> bytes:
    """Bytes to spare in a binary PGM or PPM would shift its pixels. Windows leaves one after the
    header, or one for each pixel that looks like a line break."""
    if not (header := NETPBM.match(data)):
        return data
    kind, width, height, top = map(int, header.groups())
    needed, body = width * height * (1 + 2 * (kind == 6)) * (1 + (top > 255)), data[header.end() :]
    ends_in_return = header[0].endswith(b"\r")
    for pixels in (body[1:], body[1:].replace(b"\r\n", b"\n")) if ends_in_return else ():
        if body[:1] == b"\n" and (len(pixels) == needed or pixels[needed:] in (b"\n", b"\r\n")):
            return header[0] + pixels[:needed]
    if body[needed:].strip():
        raise FailureToAcquire(f"a damaged image ({len(body) - needed:,} bytes to spare)")
    return data


def _grey(image: Image.Image, white_is_zero: bool) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        return _to_eight_bits(
            np.nan_to_num(np.asarray(image, dtype=np.float64), posinf=0, neginf=0), white_is_zero
        )
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return np.array(image.convert("L"))


def _to_eight_bits(values: np.ndarray, white_is_zero: bool) -> np.ndarray:
    """A deep image's file does not say how much of its range is used; its extremes do."""
    darkest, brightest = values.min(), values.max()
    if darkest < 0:  # signed: black is as far below 0 as white is above
        reach = max(-darkest, brightest)
        whole = reach > 1 and not (values % 1).any()
        half = 2.0 ** np.ceil(np.log2(max(-darkest, brightest + whole, 1)))
        values, brightest = (
            (values + half, 2 * half - 1) if whole else ((values + half) / (2 * half), 1)
        )
    white = next((top for top in WHITES if brightest <= top), brightest)
    if white > 255 and not (values % 257).any():
        white = 65535
    shift = (white + 1) / 256
    is_shifted = white > 255 and not (values % shift).any()  # eight bits, moved up
    levels = np.rint(values / shift if is_shifted else values * (255 / white)).astype(np.uint8)
    return 255 - levels if white_is_zero else levels


class ImageFiles:
    """Reads the samples of an `images` view."""

    def __call__(self, path: str, expected: str) -> np.ndarray:
        return decode_image(read_sample_file(path, expected))
