from typing import NamedTuple


class Finding(NamedTuple):
    kind: str
    #: What is wrong, with the evidence.
    message: str
    fix: str
