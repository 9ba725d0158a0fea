"""The engine's checks of FLAC, Ogg and MP3 files. libsndfile reads past damage in them, and takes a cut for the end."""

import functools
import re
import zlib

_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_KBITS = {
    True: (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    False: (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}
_TRAILER = re.compile(rb"\0*(TAG|APETAGEX|LYRICSBEGIN|ID3|\Z)|.*APETAGEX.{24}(TAG.{125})?\Z", re.DOTALL)
_TAG = re.compile(rb"TAG|APETAGEX|LYRICSBEGIN|ID3")
_MOST_TAGS = 8
_MP3_SYNC = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]")


def without_id3(data: bytes) -> bytes:
    while data.startswith(b"ID3") and len(data) >= 10:
        size = functools.reduce(lambda total, byte: total * 128 + byte, data[6:10])
        data = data[size + (20 if data[5] & 0x10 else 10) :].lstrip(b"\0")
    return data


def whole_flac(data: bytes) -> bytes:
    """What to give libsndfile, which stops at a stated length, and otherwise takes tags for damage."""
    at, is_last = 4, False
    while not is_last and at < len(data):
        at, is_last = at + 4 + int.from_bytes(data[at + 1 : at + 4], "big"), data[at] >= 0x80
    if data.find(b"fLaC\0\0\0\x22", at) >= 0:
        raise ValueError("The FLAC file has another joined to it.")
    if int.from_bytes(data[21:26], "big") % 2**36:  # It states its length, which shows a cut.
        return data
    # Whole blocks sum to 0. Their checksum is LAME's with the bits of each byte in the other order.
    tags = [tag.start() for tag in _TAG.finditer(data, at)][-_MOST_TAGS:]
    for end in (len(data), *reversed(tags)):
        if not _lame_checksum(data[at:end].translate(_MIRRORED)):
            return data[:end]
    raise ValueError("The FLAC file is cut short or damaged.")


def check_ogg(data: bytes) -> None:
    at, flags, expected = 0, 0, int.from_bytes(data[18:22], "little")
    while not flags & 4:  # The last page's.
        if not data.startswith(b"OggS", at) or at + 27 > len(data):
            raise ValueError("The Ogg file is cut short or damaged.")
        body = at + 27 + data[at + 26]
        page = data[at : body + sum(data[at + 27 : body])]
        # Ogg's checksum is zlib's with the bits of each byte in the other order.
        summed = zlib.crc32((page[:22] + bytes(4) + page[26:]).translate(_MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
        if summed.to_bytes(4, "big").translate(_MIRRORED) != page[22:26]:
            raise ValueError(f"The Ogg file is cut short or damaged in the page at byte {at}.")
        if int.from_bytes(page[18:22], "little") != expected:
            raise ValueError(f"The Ogg file lacks a page at byte {at}, or has several streams.")
        at, flags, expected = at + len(page), page[5], expected + 1
    if data.startswith(b"OggS", at):
        raise ValueError("Ogg with several streams is not supported.")


def _block_at(data: bytes, at: int) -> tuple[int, tuple[int, int, bool]] | None:
    """Its bytes, and then its frames, its rate and whether it is mono."""
    if at + 4 > len(data) or not _MP3_SYNC.match(data, at):
        return None
    version, speed, clock = data[at + 1] >> 3 & 3, data[at + 2] >> 4, data[at + 2] >> 2 & 3
    if speed in (0, 15) or clock == 3:
        return None
    frames, rate = 1152 if version == 3 else 576, (44_100, 48_000, 32_000)[clock] >> min(2, 3 - version)
    size = 125 * frames * _KBITS[version == 3][speed - 1] // rate + (data[at + 2] >> 1 & 1)
    return size, (frames, rate, data[at + 3] >> 6 == 3)


def _lame_checksum(data: bytes) -> int:
    """CRC-16 by x^16 + x^15 + x^2 + 1, on one long number: a loop over the bytes takes longer than decoding them."""
    number = int.from_bytes(data.translate(_MIRRORED), "big") << 16
    while (bits := number.bit_length()) > 16:
        # The polynomial with x^step in place of x is a multiple of it, for any power of 2.
        step = 1 << ((bits - 1) // 16).bit_length() - 1
        high = number >> 16 * step
        number ^= high << 16 * step ^ high << 15 * step ^ high << 2 * step ^ high
    return int(f"{number:016b}"[::-1], 2)


def whole_mp3(data: bytes) -> tuple[bytes, int | None]:
    """What to give libsndfile, and the number of frames where it would only guess that."""
    first = block = _block_at(data, 0)
    if first is None:
        raise ValueError("The file is not MP3 at a standard bit rate.")
    count = end = 0
    while block and block[1] == first[1]:
        count, end = count + 1, end + block[0]
        block = _block_at(data, end)
    trailer = data[end:]
    joined = trailer.startswith(b"ID3") and _MP3_SYNC.search(trailer[-1441:])
    if end > len(data) or joined or not _TRAILER.match(trailer):
        raise ValueError(f"The MP3 file is cut short or damaged at byte {min(end, len(data))}.")
    size, (frames, _, is_mono) = first
    xing = data[4 + ((17, 32) if frames == 1152 else (9, 17))[not is_mono] : size]
    has_xing = xing[:4] in (b"Xing", b"Info")
    if not (has_xing and xing[7] & 1 and any(xing[8:12])):
        sound, count = (data[size:end], count - 1) if has_xing else (data[:end], count)
        # It guesses from the file's size and the first block's, and stops there. No block has more bytes than this.
        return sound * (1 + 1441 * count // max(1, len(sound))), count * frames
    if int.from_bytes(xing[8:12], "big") != count - 1:
        raise ValueError("The MP3 file is cut short, or joined to another.")
    lame = xing[8 + sum(length for bit, length in enumerate((4, 4, 100, 4)) if xing[7] >> bit & 1) :]
    summed, checksum = int.from_bytes(lame[28:32], "big"), int.from_bytes(lame[32:34], "big")
    if checksum and summed == end and b"MP3GAIN" not in trailer and _lame_checksum(data[size:end]) != checksum:
        raise ValueError("The MP3 file is damaged: its sound has a wrong checksum.")
    return data[:end], None
