import io
import re
import struct

import numpy as np
import torch
from PIL import Image, ImageOps

from .._errors import BatchscopeError

# Pillow reads more than the engine does. A file that only one of them loads would make their batches differ.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "PPM")
TIFF_COMPRESSIONS = ("raw", "tiff_lzw", "tiff_deflate", "tiff_adobe_deflate", "packbits", "jpeg")


def mixed(message: str) -> BatchscopeError:
    """A file of another bit depth or sample rate than its field is no damaged sample, and is never skipped."""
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


def holds_only_chunks(data: bytes, at: int) -> bool:
    """A recorder that was cut off leaves a data length of 0 before its frames. Only chunks follow an empty clip."""
    while at + 8 <= len(data) and re.fullmatch(rb"[\w ]{4}", data[at : at + 4]):
        size = int.from_bytes(data[at + 4 : at + 8], "little")
        at += 8 + size
        at += size % 2 if at < len(data) else 0
    return at == len(data)


def wav_chunks(data: bytes) -> tuple[bytes, bytes]:
    """The format chunk and the data chunk."""
    chunks, at = dict[bytes, bytes](), 12
    while not {b"fmt ", b"data"} <= chunks.keys():
        name, size = struct.unpack_from("<4sI", data, at)
        unfinished = name == b"data" and size == 0 and not holds_only_chunks(data, at + 8)
        chunks[name] = data[at + 8 : None if unfinished else at + 8 + size]
        if len(chunks[name]) < size < 0x7FFFF000:  # Larger sizes mark a file that was written to a pipe.
            raise ValueError("The WAV file is cut short.")
        at += 8 + size
        at += 0 if data[at : at + 1].isalpha() else size % 2  # Some writers forget the padding of an odd chunk.
    return chunks[b"fmt "], chunks[b"data"]


def decode_wav(data: bytes, sample_rate: int | None = None) -> torch.Tensor:
    """PCM or float WAV as float32 [channels, frames], scaled as torchaudio scales it."""
    header, frames = wav_chunks(data)
    encoding, channels, rate, _, frame_bytes, bits = struct.unpack_from("<HHIIHH", header)
    if sample_rate not in (None, rate):
        raise mixed(
            f"The clip's sample rate is {rate:,} Hz, and its field's is {sample_rate:,} Hz. "
            "Resample the files to one rate, or exclude the odd ones."
        )
    width = frame_bytes // channels
    stored = np.frombuffer(frames, np.uint8, len(frames) // frame_bytes * frame_bytes)
    if (encoding, width, bits) == (1, 4, 24) and stored[::4].any():  # The samples lie at the low end of their 4 bytes.
        stored, width = stored.reshape(-1, 4)[:, :3], 3
    encoding = header[24] if encoding == 0xFFFE else encoding
    if encoding == 3:
        values = stored.view(f"<f{width}")
    elif encoding != 1:
        raise ValueError("The WAV file is compressed.")
    elif width == 1:
        values = stored / 128 - 1
    else:
        values = np.pad(stored.reshape(-1, width), ((0, 0), (4 - width, 0))).view("<i4") / 2**31
    return torch.from_numpy(values.reshape(-1, channels).T.astype(np.float32, order="C"))
