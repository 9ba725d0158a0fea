"""Writes images of every kind into a folder, with what Pillow reads from each.

Usage: pillow_oracle.py OUTPUT [FOLDER ...]. Images under each FOLDER are read as well.
"""

import hashlib
import io
import json
import struct
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

Made = Iterator[tuple[str, bytes]]
random = np.random.default_rng(0)


def picture(mode: str = "RGB", width: int = 37, height: int = 29) -> Image.Image:
    if mode == "I;16":
        return Image.fromarray(random.integers(0, 65536, (height, width), dtype=np.uint16))
    coarse = Image.fromarray(random.integers(0, 256, (6, 7, 4), dtype=np.uint8))
    bands = [band.resize((width, height), Image.Resampling.BICUBIC) for band in coarse.split()]
    if mode in ("RGBA", "CMYK", "LA"):
        return Image.merge(mode, bands[: len(mode)])
    colour = Image.merge("RGB", bands[:3])
    return colour.quantize(200) if mode == "P" else colour.convert(mode)


def saved(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def noise(length: int, below: int = 256) -> bytes:
    return random.integers(0, below, length, dtype=np.uint8).tobytes()


def jpegs() -> Made:
    for mode in ("RGB", "L", "CMYK"):
        for progressive in (False, True):
            yield f"{mode}-{progressive}.jpg", saved(picture(mode), "JPEG", progressive=progressive)
    for subsampling in ("4:4:4", "4:2:2"):
        yield f"{subsampling.replace(':', '')}.jpg", saved(picture(), "JPEG", subsampling=subsampling)
    yield "restarts.jpg", saved(picture(), "JPEG", restart_marker_blocks=2)
    yield "stored-as-rgb.jpg", saved(picture(), "JPEG", keep_rgb=True)
    # A square image has as many blocks whichever way its brightness is sampled, so the factors can be swapped.
    for source, factors in (("4:2:2", 0x12), ("4:2:0", 0x41), ("4:2:0", 0x14)):
        data = bytearray(saved(picture("RGB", 64, 64), "JPEG", subsampling=source))
        data[data.index(b"\xff\xc0") + 11] = factors
        yield f"sampling-{factors:x}.jpg", bytes(data)
    inks = bytearray(saved(picture("CMYK"), "JPEG"))
    inks[inks.index(b"Adobe") + 11] = 2
    yield "ycck.jpg", bytes(inks)
    plain = saved(picture(), "JPEG")
    yield "stray-in-header.jpg", plain.replace(b"\xff\xc4", b"\0\1\2\xff\xc4", 1)
    yield "stray-after-scan.jpg", plain[:-2] + bytes(range(1, 40)) + plain[-2:]
    for mode, blocks in (("RGB", 3), ("L", 0), ("CMYK", 0)):
        data = bytearray(saved(picture(mode), "JPEG", restart_marker_blocks=blocks, optimize=True))
        yield f"{mode}-noise-after-scan.jpg", bytes(data[:-2] + noise(300, 255) + data[-2:])
    yield "trailer.jpg", plain + b"trailer"
    yield "jfif-2.jpg", plain.replace(b"JFIF\0\1", b"JFIF\0\2")
    yield "zero-spectrum.jpg", plain.replace(b"\x03\x11\x00\x3f\x00", b"\x03\x11\0\0\0")
    yield "xmp-turned.jpg", saved(picture(), "JPEG", xmp=b'<x tiff:Orientation="6"/>')


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def pngs() -> Made:
    """Random rows under random filters, which covers what no encoder would choose to write."""
    adam7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    kinds = [(0, 1, [1, 2, 4, 8, 16]), (2, 3, [8, 16]), (3, 1, [1, 2, 4, 8]), (4, 2, [8, 16]), (6, 4, [8, 16])]
    for colour, samples, depths in kinds:
        for depth in depths:
            for interlace, width, height in ((0, 13, 11), (1, 13, 11), (1, 1, 1), (1, 3, 2)):
                rows = b"".join(
                    noise(1, 5) + noise((len(range(left, width, across)) * samples * depth + 7) // 8)
                    for left, top, across, down in (adam7 if interlace else [(0, 0, 1, 1)])
                    if left < width
                    for _ in range(top, height, down)
                )
                data = zlib.compress(rows)
                chunks = [
                    png_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour, 0, 0, interlace)),
                    png_chunk(b"PLTE", noise(3 << depth)) if colour == 3 else b"",
                    png_chunk(b"IDAT", data[:5]) + png_chunk(b"IDAT", data[5:]) + png_chunk(b"IEND", b""),
                ]
                yield f"{colour}-{depth}-{interlace}-{width}.png", b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
    yield "transparent.png", saved(picture("P"), "PNG", transparency=3)
    yield "animated.png", saved(picture(), "PNG", save_all=True, append_images=[picture()])


def bmp(bits: int, compression: int, table: bytes, data: bytes, height: int = 3) -> bytes:
    header = struct.pack("<IiiHHI20x", 40, 6, height, 1, bits, compression) + table
    return b"BM" + struct.pack("<I4xI", 14 + len(header + data), 14 + len(header)) + header + data


def bmps() -> Made:
    for mode in ("1", "L", "P", "RGB", "RGBA"):
        yield f"{mode}.bmp", saved(picture(mode), "BMP")
    yield "4-bit.bmp", bmp(4, 0, noise(64), noise(12))
    yield "555.bmp", bmp(16, 0, b"", noise(36))
    yield "565.bmp", bmp(16, 3, struct.pack("<III", 0xF800, 0x7E0, 0x1F), noise(36))
    yield "fields.bmp", bmp(32, 3, struct.pack("<III", 0xFF000000, 0xFF0000, 0xFF00), noise(72))
    yield "top-down.bmp", bmp(24, 0, b"", noise(60), height=-3)
    yield "rle8.bmp", bmp(8, 1, noise(1024), bytes([3, 9, 0, 3, 1, 2, 3, 0, 0, 0, 2, 7, 0, 0, 6, 5, 0, 1]))
    yield "rle4.bmp", bmp(4, 2, noise(64), bytes([2, 0x12, 0, 4, 0x34, 0x56, 0, 0, 5, 0x78, 0, 0, 6, 0x9A, 0, 1]))
    yield "os2.bmp", b"BM" + struct.pack("<I4xIIHHHH", 818, 794, 12, 6, 3, 1, 8) + noise(768 + 24)


def pnms() -> Made:
    for mode in ("1", "L", "I;16", "RGB"):
        yield f"{mode[0]}.pnm", saved(picture(mode), "PPM")
    yield "plain.pbm", b"P1\n# note\n3 2\n101\n0 1 0\n"
    yield "plain.pgm", b"P2 3 2 10\n0 1 3 # note\n5 9 10\n"
    yield "plain.ppm", b"P3\r\n2 1\r\n255\r\n255 254 253 20 10 0\r\n"
    yield "shallow.ppm", b"P6 4 3 100\n" + noise(36, 101)
    yield "deep.ppm", b"P6 4 3 65535\n" + noise(72)
    yield "10-bit.pgm", b"P5 4 3 1023\n" + noise(24, 4)


def tiff(order: str, tags: dict[int, list[int]], blocks: list[bytes]) -> bytes:
    offsets = [8 + sum(map(len, blocks[:at])) for at in range(len(blocks))]
    offset_tag, length_tag = (324, 325) if 322 in tags else (273, 279)
    tags = {256: [20], 257: [18], offset_tag: offsets, length_tag: [len(block) for block in blocks], **tags}
    body, entries = b"".join(blocks), b""
    for tag, values in sorted(tags.items()):
        packed = struct.pack(f"{order}{len(values)}H", *values)
        place = packed.ljust(4, b"\0") if len(packed) <= 4 else struct.pack(f"{order}I", 8 + len(body))
        body += packed
        entries += struct.pack(f"{order}HHI", tag, 3, len(values)) + place
    start = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return start + body + struct.pack(f"{order}H", len(tags)) + entries + bytes(4)


def tiffs() -> Made:
    for mode in ("1", "L", "LA", "P", "I;16", "RGB", "RGBA", "CMYK"):
        for compression in ("raw", "tiff_lzw", "tiff_adobe_deflate", "packbits"):
            name = f"{mode.replace(';', '')}-{compression}.tif"
            yield name, saved(picture(mode), "TIFF", compression=compression, strip_size=1000)
    for mode in ("L", "RGB", "YCbCr", "CMYK"):
        yield f"{mode}-jpeg.tif", saved(picture(mode), "TIFF", compression="jpeg", strip_size=2000)
    for mode in ("RGB", "I;16"):
        yield f"{mode[0]}-predictor.tif", saved(picture(mode), "TIFF", compression="tiff_lzw", tiffinfo={317: 2})
    yield "long-lzw.tif", saved(picture("RGB", 150, 120), "TIFF", compression="tiff_lzw")
    rgb = {258: [8, 8, 8], 262: [2], 277: [3]}
    yield "tiled.tif", tiff("<", {**rgb, 259: [8], 322: [16], 323: [16]}, [zlib.compress(noise(768)) for _ in range(4)])
    yield "planar.tif", tiff("<", {**rgb, 284: [2]}, [noise(360) for _ in range(3)])
    yield "white-is-zero-16.tif", tiff("<", {258: [16], 262: [0]}, [noise(720)])
    yield "big-endian-16.tif", tiff(">", {**rgb, 258: [16, 16, 16]}, [noise(2160)])
    yield "premultiplied.tif", tiff("<", {**rgb, 258: [8] * 4, 277: [4], 338: [1]}, [noise(1440)])
    yield "white-is-zero-4.tif", tiff(">", {258: [4], 262: [0]}, [noise(180)])
    yield "low-bit-first.tif", tiff("<", {258: [1], 262: [0], 266: [2]}, [noise(54)])


def webps() -> Made:
    for mode in ("RGB", "RGBA", "L"):
        for lossless in (False, True):
            yield f"{mode}-{lossless}.webp", saved(picture(mode), "WEBP", lossless=lossless)
    yield "animated.webp", saved(picture(), "WEBP", save_all=True, append_images=[picture()])


def orientations() -> Made:
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[274] = orientation
        for kind in ("JPEG", "PNG", "WEBP", "TIFF"):
            yield f"turned-{orientation}.{kind.lower()}", saved(picture(), kind, exif=exif)
        yield f"turned-{orientation}-deep.png", saved(picture("I;16"), "PNG", exif=exif)


def refused() -> Made:
    yield "Float TIFF", saved(picture("F"), "TIFF")
    yield "Signed TIFF", saved(picture("I"), "TIFF")
    yield "YCbCr TIFF", saved(picture("YCbCr"), "TIFF")
    yield "BigTIFF", saved(picture(), "TIFF", big_tiff=True)
    yield "CCITT fax", saved(picture("1"), "TIFF", compression="group3")
    yield "3 bands", tiff("<", {258: [8, 8, 8], 262: [1], 277: [3]}, [noise(1080)])
    plain = saved(picture(), "JPEG")
    yield "12-bit JPEG", plain.replace(b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c")
    yield "Lossless JPEG", plain.replace(b"\xff\xc0", b"\xff\xc3")
    yield "Arithmetic-coded JPEG", plain.replace(b"\xff\xc0", b"\xff\xc9")


def summary(pixels: np.ndarray[Any, Any]) -> str:
    dtype = np.uint8 if pixels.itemsize == 1 else np.uint16
    return f"{pixels.shape[1]}x{pixels.shape[0]} {hashlib.sha1(pixels.astype(dtype).tobytes()).hexdigest()}"


def as_loaded(image: Image.Image) -> np.ndarray[Any, Any]:
    return np.asarray(image if image.mode.startswith("I") else image.convert("RGB"))


def as_rgb(image: Image.Image) -> np.ndarray[Any, Any]:
    # Pillow would clip 16-bit grey.
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.asarray(image.convert("RGB"))


def read(file: Path) -> dict[str, str | None]:
    with Image.open(io.BytesIO(file.read_bytes())) as image:
        image.load()
        return {
            "file": str(file),
            "ignore": summary(as_loaded(image)),
            "scaled": summary(as_rgb(image)),
            "apply": summary(as_loaded(ImageOps.exif_transpose(image))),
            "indices": summary(np.asarray(image)) if image.mode in ("1", "L", "P", "I", "I;16") else None,
        }


def main(output: Path, folders: list[Path]) -> None:
    for folder, makers in (("good", [jpegs, pngs, bmps, pnms, tiffs, webps, orientations]), ("refused", [refused])):
        (output / folder).mkdir()
        for make in makers:
            for name, data in make():
                (output / folder / name).write_bytes(data)
    files = sorted((output / "good").iterdir())
    files += sorted(file for folder in folders for file in folder.rglob("*") if file.suffix in (".jpg", ".png"))
    json.dump([read(file) for file in files], sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(folder) for folder in sys.argv[2:]])
