import io

import numpy as np
import torch
from PIL import Image, ImageOps

from .._errors import BatchscopeError

# Pillow reads more than the engine does. A file that only one of them loads would make their batches differ.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "PPM")
TIFF_COMPRESSIONS = ("raw", "tiff_lzw", "tiff_deflate", "tiff_adobe_deflate", "packbits", "jpeg")


def mixed(message: str) -> BatchscopeError:
    """A file of another bit depth than its field is no damaged sample, and is never skipped."""
    return BatchscopeError(message, "MEDIA_MIXED")


def open_image(data: bytes, upright: bool = False) -> Image.Image:
    image = Image.open(io.BytesIO(data), formats=FORMATS)
    if image.mode == "F" or (image.format == "TIFF" and image.mode in ("I", "LAB")):
        raise ValueError("Float, signed and Lab images are not supported. Save the image as PNG, with 8 or 16 bits.")
    if image.format == "TIFF" and image.info["compression"] not in TIFF_COMPRESSIONS:
        raise ValueError(f"TIFF with {image.info['compression']} compression is not supported. Save it as PNG.")
    return ImageOps.exif_transpose(image) if upright else image


def is_grey16(image: Image.Image) -> bool:
    return image.mode.startswith("I")


def mixed_depths(own: str, others: str) -> BatchscopeError:
    return mixed(
        f"The image is {own}, and others in its field are {others}. "
        'Set "decode.grey16" to "scale" and export again, or exclude the odd ones.'
    )


def decode_rgb(data: bytes, upright: bool = False, scale_grey16: bool = False) -> Image.Image:
    image = open_image(data, upright)
    if is_grey16(image):  # Pillow would clip it to white.
        if not scale_grey16:
            raise mixed_depths("16-bit grey", "8-bit")
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image.convert("RGB")


def decode_grey16(data: bytes, upright: bool = False) -> torch.Tensor:
    """uint16 [1, H, W]."""
    image = open_image(data, upright)
    if not is_grey16(image):
        raise mixed_depths("8-bit", "16-bit grey")
    return torch.from_numpy(np.asarray(image).astype(np.uint16))[None]


def decode_mask(data: bytes, upright: bool = False, dtype: torch.dtype = torch.uint8) -> torch.Tensor:
    """Palette indices or grey values, as [1, H, W]."""
    stored = open_image(data)
    if not is_grey16(stored) and ";16" in str(getattr(stored, "tile", "")) and stored.format != "BMP":
        raise ValueError("The mask has several 16-bit channels, which Pillow cuts to 8 bits. Save it as grey PNG.")
    values = np.asarray(ImageOps.exif_transpose(stored) if upright else stored)
    if stored.mode in ("RGB", "RGBA") and (values[..., :3] != values[..., :1]).any():
        raise ValueError("The mask is in colour and has no palette. Save it as a palette or grey PNG.")
    values = values[..., 0] if values.ndim == 3 else values
    if dtype == torch.uint8 and values.max() > 255:
        raise mixed("The mask holds values above 255, and others in its field are 8-bit. Save all in 16 bits.")
    return torch.from_numpy(values.astype(np.uint8 if dtype == torch.uint8 else np.uint16))[None]


def decode_colour_mask(data: bytes, colours: dict[str, int], upright: bool = False) -> torch.Tensor:
    """The id of each pixel's "R,G,B", as uint8 [1, H, W]."""
    image = open_image(data, upright)
    if is_grey16(image):
        raise ValueError("The mask is 16-bit grey, and has no colours. Save it in RGB.")
    ids = {int.from_bytes(bytes(map(int, colour.split(","))), "big"): number for colour, number in colours.items()}
    known = np.array(sorted(ids))
    levels = np.asarray(image.convert("RGB"))
    packed = levels @ np.array([1 << 16, 1 << 8, 1])
    places = np.searchsorted(known[:-1], packed)
    if (unknown := known[places] != packed).any():
        raise ValueError(
            f'The mask has the colour "{",".join(map(str, levels[unknown][0]))}", which has no class id. '
            'Add it to "dataset.maskColors" and export again, or exclude the sample.'
        )
    return torch.from_numpy(np.array([ids[colour] for colour in known], np.uint8)[places])[None]
