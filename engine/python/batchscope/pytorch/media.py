import io
import struct

import numpy as np
import torch
from PIL import Image, ImageOps


def open_image(data: bytes) -> Image.Image:
    return Image.open(io.BytesIO(data))


def upright(image: Image.Image) -> Image.Image:
    return ImageOps.exif_transpose(image)


def to_rgb(image: Image.Image) -> Image.Image:
    if image.format == "TIFF" and image.mode in ("F", "I"):
        raise ValueError("Float and signed TIFF have no fixed range of levels. Save the image with 8 or 16 bits.")
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image.convert("RGB")


def to_indices(image: Image.Image) -> Image.Image:
    """A mask's palette indices or grey values."""
    values = np.asarray(image)
    if image.mode in ("RGB", "RGBA") and (values[..., :3] != values[..., :1]).any():
        raise ValueError("The mask is in colour and has no palette. Save it as a palette or grey PNG.")
    if values.max() > 255:
        raise ValueError("The mask holds values above 255. Renumber its classes.")
    return Image.fromarray((values[..., 0] if values.ndim == 3 else values).astype(np.uint8))


def decode_wav(data: bytes) -> torch.Tensor:
    """PCM or float WAV as float32 [channels, frames], scaled as torchaudio scales it."""
    chunks, at = dict[bytes, bytes](), 12
    while not {b"fmt ", b"data"} <= chunks.keys():
        name, size = struct.unpack_from("<4sI", data, at)
        chunks[name] = data[at + 8 : at + 8 + size]
        if len(chunks[name]) < size < 0x7FFFF000:  # Larger sizes mark a file that was written to a pipe.
            raise ValueError("The WAV file is cut short.")
        at += 8 + size + size % 2
    encoding, channels, _, _, frame_bytes = struct.unpack_from("<HHIIH", chunks[b"fmt "])
    encoding = chunks[b"fmt "][24] if encoding == 0xFFFE else encoding
    width = frame_bytes // channels
    stored = np.frombuffer(chunks[b"data"], np.uint8, len(chunks[b"data"]) // frame_bytes * frame_bytes)
    if encoding == 3:
        values = stored.view(f"<f{width}")
    elif encoding != 1:
        raise ValueError("The WAV file is compressed.")
    elif width == 1:
        values = stored / 128 - 1
    else:
        values = np.pad(stored.reshape(-1, width), ((0, 0), (4 - width, 0))).view("<i4") / 2**31
    return torch.from_numpy(values.reshape(-1, channels).T.astype(np.float32, order="C"))
