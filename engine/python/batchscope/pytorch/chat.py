import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._errors import BatchscopeError
from .chat_format import ChatFormat, Message
from .drawn import Entries
from .tokenizer_files import TokenizerFiles
from .tokens import labels_within, truncated

#: ShareGPT's names.
_ROLES = {"human": "user", "gpt": "assistant"}


def _parsed(value: Any) -> Any:
    return json.loads(value) if isinstance(value, str) else value


def _message(own: Any) -> Message:
    if isinstance(own, dict) and isinstance(sender := own.get("from"), str) and not own.get("role"):
        others = {name: value for name, value in own.items() if name not in ("from", "value")}
        own = others | {"role": _ROLES.get(sender, sender), "content": own.get("value")}
    if not isinstance(own, dict) or not isinstance(own.get("role"), str):
        raise ValueError('It needs a list of messages, each with a "role" and a "content".')
    # A table gives each message every member that any has, and templates ask whether one is there.
    return {name: value for name, value in own.items() if value is not None or name == "content"}


def _conversation(value: Any) -> list[Message]:
    if isinstance(value, dict) and "prompt" in value:
        parts = {"system": value.get("system") or None, "user": value["prompt"], "assistant": value.get("completion")}
        value = [
            message
            for role, content in parts.items()
            if content is not None
            for message in (content if isinstance(content, list) else [{"role": role, "content": content}])
        ]
    return [_message(message) for message in _parsed(value) or [None]]


class ChatTemplate:
    """`tools` is a column's name, or a list of JSON schemas."""

    def __init__(
        self,
        location: Path,
        max_length: int | None = None,
        train_on: str = "assistant",
        template: str | None = None,
        tools: str | list[Any] | None = None,
        variables: Mapping[str, Any] | None = None,
        prefix: str = "",
    ) -> None:
        files = TokenizerFiles(location)
        if (name := template or "default") not in files.templates:
            raise BatchscopeError(f'{location} has no chat template named "{name}".', "CONFIG_INVALID")
        for_tools = "tool_use" if template is None and "tool_use" in files.templates else name
        self.formats = [ChatFormat(files.templates[each], variables or {}, files) for each in (name, for_tools)]
        self.tokenizer, self.limit = files.tokenizer, (max_length, files.cuts_start)
        self.train_on, self.tools, self.prefix = train_on, tools, prefix
        self.columns = [tools] if isinstance(tools, str) else []

    def __call__(self, value: Any, sample: Mapping[str, Any]) -> Entries:
        listed = _parsed((sample[self.tools] if isinstance(self.tools, str) else self.tools) or [])
        tools = [_parsed(tool) for tool in listed or []] or None
        text, spans = self.formats[tools is not None].apply(_conversation(value), tools, self.train_on)
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        lists = {
            "input_ids": encoding.ids,
            "labels": encoding.ids if self.train_on == "all" else labels_within(spans, encoding),
        }
        return Entries({self.prefix + name: truncated(each, *self.limit) for name, each in lists.items()})
