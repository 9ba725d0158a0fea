import errno
import json
import os
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .files import read_file

MAX_VISITS_THROUGH_NESTED_LINKS = 16
SYSTEM_FOLDERS = ("lost+found", "System Volume Information", "$RECYCLE.BIN")


def _holds(test: Callable[[], bool]) -> bool:
    """A link that leads back to itself is neither a file nor a folder."""
    try:
        return test()
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENOTDIR):
            return False
        raise


def list_files(top: Path, pattern: str) -> Iterator[tuple[Path, list[str]]]:
    """Yields (folder, sorted names) as ImageFolder would, without hidden entries or links that loop."""
    visits = Counter[Path]()

    def visit(folder: Path, above: tuple[Path, ...], links: int) -> Iterator[tuple[Path, list[str]]]:
        with os.scandir(folder) as listed:
            entries = sorted((entry for entry in listed if not entry.name.startswith("._")), key=lambda one: one.name)
        yield (
            folder,
            [entry.name for entry in entries if re.search(pattern, entry.name, re.I) and _holds(entry.is_file)],
        )
        for entry in entries:
            inner, is_link = folder / entry.name, entry.is_symlink()
            if not _holds(entry.is_dir) or entry.name.startswith(".") or entry.name == "__MACOSX":
                continue
            if entry.name in SYSTEM_FOLDERS and not os.access(inner, os.R_OK):
                continue
            real = inner.resolve()
            # Folders that all link to one another have factorially many paths, though none of them loops.
            visits[real] += is_link and links > 0
            tangled = links > 0 and visits[real] > MAX_VISITS_THROUGH_NESTED_LINKS
            if not (is_link and (tangled or any(parent.is_relative_to(real) for parent in above))):
                yield from visit(inner, (*above, real), links + is_link)

    return visit(top, (top.resolve(),), 0)


def existing_spelling(root: Path, name: str) -> str:
    """macOS may spell an accent in a file's name otherwise than a table does."""
    forms = [] if name.isascii() else [name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
    return next((form for form in forms if (root / form).exists()), name)


def _in_any_form(classes: dict[str, int]) -> dict[str, int]:
    """Names that differ only in Unicode form are one name."""
    composed = {unicodedata.normalize("NFC", name): label for name, label in classes.items()}
    return composed | {unicodedata.normalize("NFD", name): label for name, label in classes.items()} | classes


class MediaFiles:
    def __init__(self, root: Path, keys: list[str], labels: Any = None) -> None:
        self.root, self.keys, self.labels = root, keys, labels

    def __len__(self) -> int:
        return len(self.keys)

    def key(self, index: int) -> str:
        return self.keys[index]

    def read(self, index: int, field: str) -> Any:
        return self.labels[index] if field == "label" else read_file(self.root / self.keys[index], self.root)


def class_folders(root: Path, folder: str, pattern: str, classes: dict[str, int]) -> MediaFiles:
    classes = _in_any_form(classes)
    files = sorted(
        (inner.relative_to(root / folder).parts[0], inner.relative_to(root).as_posix(), names)
        for inner, names in list_files(root / folder, pattern)
        if names and inner != root / folder
    )
    if unknown := {name for name, _, _ in files} - classes.keys():
        raise ValueError(f"{root} has new classes: {sorted(unknown)}. Add them at the end of CLASSES.")
    keys = [f"{inner}/{name}" for _, inner, names in files for name in names]
    return MediaFiles(root, keys, [classes[name] for name, _, names in files for _ in names])


def flat_folder(root: Path, folder: str, pattern: str) -> MediaFiles:
    _, names = next(list_files(root / folder, pattern))
    return MediaFiles(root, [Path(folder, name).as_posix() for name in names])


def listed_files(root: Path, listing: Path) -> MediaFiles:
    """The files that matched when this was exported."""
    listed = json.loads(listing.read_text("utf-8"))
    return MediaFiles(root, listed["keys"], listed.get("labels"))


class MetadataFolder:
    """The rows of a metadata table. `media` gives the column that names each media field's files."""

    def __init__(
        self,
        root: Path,
        table: Callable[..., Any],
        media: dict[str, str],
        folder: str = "",
        class_depth: int | None = None,
        classes: dict[str, int] | None = None,
    ) -> None:
        self.classes = _in_any_form(classes or {})
        self.root, self.table, self.media, self.class_depth = root, table(root), media, class_depth
        keys = [self.path(row, next(iter(media))) for row in range(len(self.table))]
        self.rows = [(row, key) for row, key in enumerate(keys) if key.startswith(folder)]

    def __len__(self) -> int:
        return len(self.rows)

    def path(self, row: int, field: str) -> str:
        name = self.table.read(row, self.media[field])
        key: str = posixpath.normpath(posixpath.join(posixpath.dirname(self.table.key(row)), name.replace("\\", "/")))
        return existing_spelling(self.root, key)

    def key(self, index: int) -> str:
        return self.rows[index][1]

    def read(self, index: int, field: str) -> Any:
        row, key = self.rows[index]
        if field in self.media:
            return read_file(self.root / self.path(row, field), self.root)
        if field == "label" and self.class_depth is not None:
            return self.classes[key.split("/")[self.class_depth]]
        return self.table.read(row, field)
