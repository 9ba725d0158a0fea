import gzip
import json
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any


def read_text(file: Path, encoding: str) -> str:
    data = file.read_bytes()
    return (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode(encoding).removeprefix("\ufeff")


def read_csv(
    file: Path,
    columns: Iterable[str],
    names: list[str | None],
    encoding: str = "utf-8",
    delimiter: str = ",",
    skip_lines: int = 1,
    footer: int = 0,
    quotes: bool = True,
    trim: bool = True,
) -> dict[str, Any]:
    """The csv module cannot say which cells were quoted, and only the others lose their spaces."""
    text = re.sub(rf"\A(?:.*?(?:\r\n?|\n|\Z)){{{skip_lines}}}", "", read_text(file, encoding), count=1)
    spaces, mark = " \t".replace(delimiter, ""), re.escape(delimiter)
    in_quotes = f'[{spaces}]*"([^"]*(?:""[^"]*)*)"[{spaces}]*' if quotes else "(?!)()"
    rows, row = [], []
    for cell in re.finditer(rf"(?:{in_quotes}|([^{mark}\r\n]*))({mark}|\r\n?|\n|\Z)", text):
        quoted, bare, end = cell.groups()
        row.append((bare.strip(spaces) if trim else bare) if quoted is None else quoted.replace('""', '"'))
        if end != delimiter:
            if any(row) or (len(row) == 1 and quoted is not None):
                rows.append(dict(zip(names, row, strict=False)))
            row = []
    return {name: [row.get(name) or None for row in rows[: len(rows) - footer]] for name in columns}


def read_jsonl(file: Path, columns: Iterable[str], encoding: str = "utf-8") -> dict[str, Any]:
    rows = [json.loads(line) for line in re.split(r"[\r\n]", read_text(file, encoding)) if line.strip()]
    return {name: [row.get(name) for row in rows] for name in columns}


MISSING = "NA|N/A|n/a|NaN|nan|-NaN|-nan|NULL|null|None|<NA>|#N/A|#N/A N/A|#NA|1.#IND|-1.#IND|1.#QNAN|-1.#QNAN"


def unless_missing(value: Any, markers: Collection[str]) -> Any:
    return None if value in markers else value


def parse_cell(text: str, kind: type, decimal: str = ".", markers: Collection[str] = ()) -> Any:
    if text in markers or text.strip() in ("", *markers, *MISSING.split("|")):
        return None
    grouping = "," if decimal == "." else "."
    text = "".join(text.split()).replace("−", "-").replace(grouping, "").replace(decimal, ".")
    return text.lower() == "true" if kind is bool else kind(text)
