"""Writes the benchmark's photos in another form: convert_photos.py FORM PHOTOS OUT"""

import io
import sys
from functools import cache
from pathlib import Path

from PIL import Image

LARGE = (4000, 3000)
TILE = (400, 300)


def saved(image: Image.Image, kind: str, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


@cache
def converted(form: str, jpeg: bytes) -> bytes:
    image = Image.open(io.BytesIO(jpeg)).convert("RGB")
    if form == "webp":
        return saved(image, "WebP", quality=90)
    return saved(image.resize((32, 32)) if form == "small-png" else image, "PNG")


def mosaic(files: list[Path], first: int) -> bytes:
    """Tiles, since an enlarged photo has far less detail to decode than a camera's."""
    image = Image.new("RGB", LARGE)
    corners = [(left, top) for top in range(0, LARGE[1], TILE[1]) for left in range(0, LARGE[0], TILE[0])]
    for at, corner in enumerate(corners):
        image.paste(Image.open(files[(first + at) % len(files)]).resize(TILE), corner)
    return saved(image, "JPEG", quality=90)


def main() -> None:
    form, photos, out = sys.argv[1:]
    files = sorted(Path(photos).glob("*/*"))

    def write(like: Path, name: str, data: bytes) -> None:
        folder = Path(out, like.parent.name)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)

    if form == "large-jpeg":
        mosaics = [mosaic(files, 100 * number) for number in range(4)]
        for number, file in enumerate(files[::16]):
            write(file, f"{number}.jpg", mosaics[number % len(mosaics)])
        return
    for file in files:
        for copy in range(10 if form == "small-png" else 1):
            write(file, f"{copy}-{file.stem}.{form.removeprefix('small-')}", converted(form, file.read_bytes()))


if __name__ == "__main__":
    main()
