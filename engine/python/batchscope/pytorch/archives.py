import functools
import gzip
import io
import json
import posixpath
import re
import shutil
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .folders import MediaFiles, data_file


@functools.cache
def unpacking_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory()


def seekable(file: Path) -> Path:
    """Gzip cannot be read out of order, so a gzipped shard is unpacked to a folder that lasts until exit."""
    with file.open("rb") as stream:
        if stream.read(2) != b"\x1f\x8b":
            return file
    with gzip.open(file) as packed, tempfile.NamedTemporaryFile(dir=unpacking_folder().name, delete=False) as plain:
        shutil.copyfileobj(packed, plain)
    return Path(plain.name)


def list_members(file: Path) -> Iterator[tuple[str, tuple[Path, int, int]]]:
    """Yields each visible file's name and (tar file, offset, size), following links."""
    file = seekable(file)
    with tarfile.open(file, ignore_zeros=True) as tar:
        members = [(posixpath.normpath(member.name).lstrip("/"), member) for member in tar]
    by_name = dict(members)
    for name, entry in members:
        member: tarfile.TarInfo | None = entry
        for _ in range(16):
            if member and member.linkname:
                beside = posixpath.dirname(member.name) if member.issym() else ""
                member = by_name.get(posixpath.normpath(posixpath.join(beside, member.linkname)).lstrip("/"))
        if member and member.isfile() and not re.search(r"(^|/)(\._|(\.[^/]*|__MACOSX)/)", name):
            yield name, (file, member.offset_data, member.size)


def read_member(file: Path, offset: int, size: int) -> bytes:
    with file.open("rb") as stream:
        stream.seek(offset)
        return stream.read(size)


def member_text(data: bytes) -> str:
    return data.decode("utf-8-sig")


def member_label(data: bytes, classes: dict[str, int] | None = None) -> int:
    text = member_text(data).strip()
    return int(text) if classes is None else classes[text]


def member_json(data: bytes) -> Any:
    return json.loads(data)


def member_array(data: bytes) -> Any:
    array = np.load(io.BytesIO(data))
    if array.dtype.kind in "US":
        return array.tolist()
    return torch.from_numpy(array.astype(array.dtype.newbyteorder("="), order="C"))


class TarShards:
    """WebDataset shards, read by offset so that any order is possible. A key ends at its base name's first dot."""

    def __init__(self, root: Path, files: list[str], decoders: dict[str, Callable[..., Any]]) -> None:
        self.decoders = decoders
        self.samples: list[tuple[str, str, dict[str, tuple[Path, int, int]]]] = []
        for file in files:
            latest, first = dict[str, Any](), len(self.samples)
            for name, place in list_members(data_file(root, file)):
                parts = re.fullmatch(r"(?!__[^/]*__(?:/|$))((?:.*/)?[^./]+)\.([^/]+)", name, re.S)
                if parts is None:
                    continue
                stem, field = parts[1], parts[2].lower()
                if stem not in latest or field in latest[stem]:
                    latest[stem] = {}
                    self.samples.append((f"{file}#{len(self.samples) - first}", stem, latest[stem]))
                latest[stem][field] = place

    def __len__(self) -> int:
        return len(self.samples)

    def key(self, index: int) -> str:
        return self.samples[index][0]

    def read(self, index: int, field: str) -> Any:
        _, stem, places = self.samples[index]
        if field not in places:
            return stem if field == "__key__" else None
        return self.decoders.get(field, bytes)(read_member(*places[field]))


class TarFolders(MediaFiles):
    """Class folders inside tar files, as they were when this was exported."""

    def __init__(self, root: Path, files: list[str], listing: Path) -> None:
        listed = json.loads(listing.read_text("utf-8"))
        super().__init__(root, listed["keys"], listed.get("labels"))
        self.places = {f"{file}#{name}": place for file in files for name, place in list_members(data_file(root, file))}

    def read(self, index: int, field: str) -> Any:
        return self.labels[index] if field == "label" else read_member(*self.places[self.keys[index]])
