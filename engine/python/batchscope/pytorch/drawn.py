from typing import Any


class Drawn(list[Any]):
    """The samples of a batch, and the seed of its own draws."""

    seed = 0


class Entries(dict[str, Any]):
    """The entries of a sample that take the place of one field."""
