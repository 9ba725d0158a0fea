import codecs
import json
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from .unpacked import read_unpacked

# What JavaScript's trim() removes, which is not quite what strip() does.
SPACES = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
# What Python's codecs make of the bytes that the engine, like a browser, reads as other characters.
DISPUTED = {
    "cp950": re.compile("[\u0400-\u04ff\u2460-\u247d\u2593\u3005\u3041-\u30fe]"),
    "gb18030": re.compile("[\ue5e5\ue78d-\ue796\ue7c7\ue81e-\ue864]"),
}


def control_character(error: UnicodeError) -> tuple[str, int]:
    """Windows reads a byte that its code page leaves out as the control character of that number."""
    assert isinstance(error, UnicodeDecodeError)
    return chr(error.object[error.start]), error.start + 1


codecs.register_error("as-windows", control_character)


def read_text(file: Path, encoding: str) -> str:
    text = read_unpacked(file).decode(encoding, "as-windows" if encoding.startswith("windows") else "strict")
    if encoding in DISPUTED and DISPUTED[encoding].search(text):
        raise ValueError(f"{file} has characters on which {encoding} decoders disagree. Save it as UTF-8.")
    return text.removeprefix("\ufeff")


def _plain(cell: str) -> str:
    return re.sub(r'^"(.*)"$', r"\1", cell.strip(SPACES))


def read_csv(
    file: Path,
    columns: Iterable[str],
    names: list[str | None],
    encoding: str = "utf-8",
    delimiter: str = ",",
    skip_lines: int = 1,
    footer: int = 0,
    quotes: bool = True,
    trim: bool = False,
    skip_like: list[str] | None = None,
) -> dict[str, Any]:
    """The csv module cannot say which cells were quoted, and only the others may lose their spaces."""
    text = re.sub(rf"\A(?:.*?(?:\r\n?|\n|\Z)){{{skip_lines}}}", "", read_text(file, encoding), count=1)
    spaces, mark = " \t".replace(delimiter, ""), re.escape(delimiter)
    in_quotes = f'[{spaces}]*"([^"]*(?:""[^"]*)*)"[{spaces}]*' if quotes else "(?!)()"
    rows, row, filled = [], [], False
    for cell in re.finditer(rf"(?:{in_quotes}|([^{mark}\r\n]*))({mark}|\r\n?|\n|\Z)", text):
        quoted, bare, end = cell.groups()
        row.append((bare.strip(spaces) if trim else bare) if quoted is None else quoted.replace('""', '"'))
        filled = filled or bool(quoted or (bare or "").strip(spaces))
        if end != delimiter:
            is_header = skip_like and [_plain(each) for each in row[: len(skip_like)]] == skip_like
            if (filled or (len(row) == 1 and quoted is not None)) and not is_header:
                rows.append(dict(zip(names, row, strict=False)))
            row, filled = [], False
    return {name: [row.get(name) or None for row in rows[: len(rows) - footer]] for name in columns}


def read_jsonl(file: Path, columns: Iterable[str], encoding: str = "utf-8") -> dict[str, Any]:
    text = read_text(file, encoding)
    if re.match(r"\s*\[", text):
        rows = json.loads(text, strict=False)
    else:
        rows = [json.loads(line, strict=False) for line in re.split(r"[\r\n]", text) if line.strip()]
    return {name: [row.get(name) for row in rows] for name in columns}


def read_partition(
    file: Path, columns: Iterable[str], read: Callable[..., Any], constants: dict[str, Any]
) -> dict[str, Any]:
    """Adds the columns that folders such as year=2024/ give to each row of a file."""
    stored: dict[str, Any] = read(file, [name for name in columns if name not in constants])
    rows = len(next(iter(stored.values())))
    return stored | {name: [value] * rows for name, value in constants.items()}


MISSING = "NA|N/A|n/a|NaN|nan|-NaN|-nan|NULL|null|None|<NA>|#N/A|#N/A N/A|#NA|1.#IND|-1.#IND|1.#QNAN|-1.#QNAN"


def unless_missing(value: Any, markers: Collection[str]) -> Any:
    return None if value in markers else value


def text_cell(text: str, markers: Collection[str] = (), trim: bool = False) -> str | None:
    bare = text.strip(SPACES)
    return None if text in markers or bare in markers else (bare or None) if trim else text


def parse_cell(text: str, kind: type, decimal: str = ".", markers: Collection[str] = ()) -> Any:
    if text in markers or text.strip() in ("", *markers, *MISSING.split("|")):
        return None
    grouping = "," if decimal == "." else "."
    text = "".join(text.split()).replace("−", "-").replace(grouping, "").replace(decimal, ".")
    return text.lower() == "true" if kind is bool else kind(text)
