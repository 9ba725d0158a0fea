"""Audio files as tensors. All but WAV need soundfile."""

import io
from typing import NamedTuple

import numpy as np
import torch

from .._errors import BatchscopeError
from .containers import check_ogg, whole_flac, whole_mp3, without_id3
from .wav import decode_wav

_UNKNOWN_LENGTH = 2**63 - 1


class Clip(NamedTuple):
    """Sound that keeps its own rate until it is resampled."""

    samples: torch.Tensor
    rate: int


def _read(data: bytes, frames: int | None = None) -> Clip:
    import soundfile

    class Stream(soundfile.SoundFile):  # type: ignore[misc]
        def seekable(self) -> bool:  # soundfile seeks after each read, which fails in a file of unknown length.
            return False

    with Stream(io.BytesIO(data)) as file:
        if file.format == "OGG" and file.frames:
            file.seek(0)  # Only this cuts the pre-skip of an Opus stream that begins late.
        frames = file.frames if frames is None else frames
        parts, left = [np.zeros((0, file.channels), np.float32)], frames
        while left and len(part := file.read(min(left, 2**20), dtype="float32", always_2d=True)):
            parts.append(part)
            left -= len(part)
        if left and frames != _UNKNOWN_LENGTH:
            raise ValueError(f"The file is cut short or damaged: {left:,} of its {frames:,} samples do not decode.")
        return Clip(torch.from_numpy(np.concatenate(parts)).T.contiguous(), file.samplerate)


def decode(data: bytes) -> Clip:
    """float32 [channels, frames], and their rate."""
    data = without_id3(data)
    if data.startswith(b"RIFF"):
        return Clip(*decode_wav(data))
    if data.startswith(b"\xff"):
        return _read(*whole_mp3(data))
    if data.startswith(b"OggS"):
        check_ogg(data)
    elif data.startswith(b"fLaC"):
        data = whole_flac(data)
    else:
        raise ValueError("The file is not WAV, FLAC, MP3, Ogg Vorbis or Opus audio.")
    return _read(data)


def decode_at(data: bytes, sample_rate: int | None = None) -> torch.Tensor:
    """A clip of another rate than its field is no damaged sample, and is never skipped."""
    samples, rate = decode(data)
    if sample_rate in (None, rate):
        return samples
    raise BatchscopeError(
        f"The clip's sample rate is {rate:,} Hz, and its field's is {sample_rate:,} Hz. "
        'Start its transforms with "resample" and export again, or exclude the odd ones.',
        "MEDIA_MIXED",
    )
