import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")


class Template:
    """Makes a text, or the parts of a prompt and its completion, from a sample's `columns`."""

    makes = True

    def __init__(
        self,
        text: str,
        completion: str | None = None,
        system: str | None = None,
        columns: Sequence[str] = (),
        floats: Collection[str] = (),
        classes: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        parts = {"system": system, "prompt": text, "completion": completion}
        self.parts = {name: part for name, part in parts.items() if part is not None}
        self.columns, self.floats, self.classes = columns, floats, classes or {}

    def __call__(self, _: None, sample: Mapping[str, Any]) -> Any:
        filled = {name: self._fill(part, sample) for name, part in self.parts.items()}
        return filled if len(filled) > 1 else filled["prompt"]

    def _fill(self, part: str, sample: Mapping[str, Any]) -> Any:
        alone = _PLACEHOLDER.fullmatch(part)
        if alone and alone[1] and isinstance(whole := self._find(alone[1], sample)[1], list):
            return whole
        return _PLACEHOLDER.sub(lambda match: self._spell(match[1], sample) if match[1] else match[0][0], part)

    def _find(self, placeholder: str, sample: Mapping[str, Any]) -> tuple[str, Any]:
        name, *keys = [placeholder] if placeholder in sample else placeholder.split(".")
        value = sample[name].tolist() if hasattr(sample[name], "tolist") else sample[name]
        for key in keys:
            members = {str(at): item for at, item in enumerate(value)} if isinstance(value, list) else value
            value = members.get(key) if isinstance(members, dict) else None
        return name, value

    def _spell(self, placeholder: str, sample: Mapping[str, Any]) -> str:
        name, value = self._find(placeholder, sample)
        if value is None or isinstance(value, list | dict):
            raise ValueError(f"{{{placeholder}}} is {'missing' if value is None else 'no text or number'}.")
        if isinstance(value, str | bool):
            return str(value)
        if name in self.classes and 0 <= value < len(self.classes[name]):
            return self.classes[name][int(value)]
        return str(float(value) if name in self.floats or isinstance(value, float) or value % 1 else int(value))
