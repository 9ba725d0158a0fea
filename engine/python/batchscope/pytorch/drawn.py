from typing import Any


class Drawn(list[Any]):
    """The samples of a batch, and the seed of its own draws."""

    seed = 0
