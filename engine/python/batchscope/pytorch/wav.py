import re
import struct

import numpy as np
import torch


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


def decode_wav(data: bytes) -> tuple[torch.Tensor, int]:
    """PCM or float WAV as float32 [channels, frames], scaled as torchaudio scales it, and its rate."""
    header, frames = wav_chunks(data)
    encoding, channels, rate, _, frame_bytes, bits = struct.unpack_from("<HHIIHH", header)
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
    return torch.from_numpy(values.reshape(-1, channels).T.astype(np.float32, order="C")), rate
