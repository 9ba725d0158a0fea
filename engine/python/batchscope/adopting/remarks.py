"""What is said about a loader while it is taken apart."""

from collections.abc import Collection
from dataclasses import dataclass, field


def name_of(part: object) -> str:
    """A function's name, or else its class's."""
    return getattr(part, "__name__", type(part).__name__).strip("<>")


def overridden(part: object, base: type, methods: Collection[str]) -> list[str]:
    """Those of `methods` that are not the ones that `base` has."""
    return [
        name
        for name in methods
        if name in getattr(part, "__dict__", ()) or getattr(type(part), name, None) is not getattr(base, name, None)
    ]


@dataclass
class Remarks:
    unsupported: list[dict[str, str]] = field(default_factory=list)
    #: How the adopted loader will differ.
    notes: list[str] = field(default_factory=list)

    def refuse(self, name: str, reason: str) -> None:
        self.unsupported.append({"name": name, "reason": reason})

    def refuse_overrides(self, part: object, base: type, methods: Collection[str]) -> bool:
        if names := overridden(part, base, methods):
            self.refuse(name_of(part), f"It overrides {base.__name__}'s {' and '.join(names)}.")
        return bool(names)
