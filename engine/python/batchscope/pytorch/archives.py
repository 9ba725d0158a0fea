import io
import itertools
import json
import posixpath
import re
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, cast

import numpy as np
import torch

from .files import data_file, read_range
from .folders import MediaFiles
from .unpacked import Unpacked, is_packed

Place = tuple[Path, int, int]
"""A member's tar file, offset and size."""


class Members:
    """The members of some tar files."""

    def __init__(self, files: list[Path]) -> None:
        packed = [file for file in files if is_packed(file)]
        self.unpacked = Unpacked(packed) if packed else None

    def headers(self, file: Path) -> list[tarfile.TarInfo]:
        if not self.unpacked or file not in self.unpacked.ranges:
            with tarfile.open(file, "r:", ignore_zeros=True, encoding="utf-8") as tar:
                return list(tar)
        own, stream = self.unpacked.ranges[file], cast(IO[bytes], self.unpacked.view)
        stream.seek(own.start)
        with tarfile.open(None, "r:", stream, ignore_zeros=True, encoding="utf-8") as tar:
            return list(itertools.takewhile(lambda member: member.offset in own, tar))

    def places(self, file: Path) -> Iterator[tuple[str, Place]]:
        """Yields each visible file's name and place, following links."""
        members = [(posixpath.normpath(member.name).lstrip("/"), member) for member in self.headers(file)]
        by_name = dict(members)
        for name, entry in members:
            member: tarfile.TarInfo | None = entry
            for _ in range(16):
                if member and member.linkname:
                    beside = posixpath.dirname(member.name) if member.issym() else ""
                    member = by_name.get(posixpath.normpath(posixpath.join(beside, member.linkname)).lstrip("/"))
            if member and member.isfile() and not re.search(r"(^|/)(\._|(\.[^/]*|__MACOSX)/)", name):
                yield name, (file, member.offset_data, member.size)

    def read(self, file: Path, offset: int, size: int) -> bytes:
        if self.unpacked and file in self.unpacked.ranges:
            return self.unpacked.read(offset, size)
        return read_range(file, offset, size)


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

    def __init__(
        self,
        root: Path,
        files: list[str],
        decoders: dict[str, Callable[..., Any]],
        joined: dict[str, str] | None = None,
    ) -> None:
        """`joined` gives the field of each extension that is not a field by itself."""
        self.decoders = decoders
        self.members = Members([data_file(root, file) for file in files])
        self.samples: list[tuple[str, str, dict[str, Place]]] = []
        for file in files:
            latest, first = dict[str, Any](), len(self.samples)
            for name, place in self.members.places(data_file(root, file)):
                parts = re.fullmatch(r"(?!__[^/]*__(?:/|$))((?:.*/)?[^./]+)\.([^/]+)", name, re.S)
                if parts is None:
                    continue
                stem, field = parts[1], (joined or {}).get(parts[2].lower(), parts[2].lower())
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
        return self.decoders.get(field, bytes)(self.members.read(*places[field]))


class TarFolders(MediaFiles):
    """Class folders inside tar files, as they were when this was exported."""

    def __init__(self, root: Path, files: list[str], listing: Path) -> None:
        listed = json.loads(listing.read_text("utf-8"))
        super().__init__(root, listed["keys"], listed.get("labels"))
        self.members = Members([data_file(root, file) for file in files])
        self.places = {
            f"{file}#{name}": place for file in files for name, place in self.members.places(data_file(root, file))
        }

    def read(self, index: int, field: str) -> Any:
        return self.labels[index] if field == "label" else self.members.read(*self.places[self.keys[index]])
