import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import BatchscopeError
from .contents import checksum


class View:
    """The samples of `whole` that the engine chose for a split, such as one of "dataset.holdout"."""

    def __init__(self, whole: Any, root: Path, exported: Mapping[str, Any]) -> None:
        view = exported["view"]
        if checksum(root, exported["files"], whole, range(len(whole)), []) != view["checksum"]:
            raise BatchscopeError(
                f"{root} has changed since it was exported, and its splits were chosen from the samples that it had.\n"
                "Export loader.json again, which chooses them from those that it has now.",
                "SOURCE_CHANGED",
            )
        self.whole, self.indices = whole, np.frombuffer(base64.b64decode(view["indices"]), "<u4")

    def __len__(self) -> int:
        return len(self.indices)

    def key(self, index: int) -> Any:
        return self.whole.key(int(self.indices[index]))

    def read(self, index: int, field: str) -> Any:
        return self.whole.read(int(self.indices[index]), field)
