"""A conversation's text, and the parts of it that the assistant writes: the twin of the engine's `ChatFormat`."""

import functools
import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import Template
from jinja2.sandbox import ImmutableSandboxedEnvironment

from .tokenizer_files import TokenizerFiles
from .tokens import Span

Message = dict[str, Any]

# Noncharacters, which no text holds.
_OPEN, _CLOSE, _STAND_IN = "\ufdd0(\ufdd0", "\ufdd0)\ufdd0", "\ufdd0?\ufdd0"
_BLANKS = " \t\r\n"


def _refuse(message: str) -> NoReturn:
    raise ValueError(f"The template refuses the conversation: {message}")


@functools.cache
def _compiled(source: str) -> Template:
    """Kept apart, because a compiled template cannot be sent to a spawned worker."""
    source = re.sub(r"\{%(-?)\s*generation\s*(-?)%\}", rf"{{%\1 if true %}}{_OPEN}{{% if true \2%}}", source)
    source = re.sub(r"\{%(-?)\s*endgeneration\s*(-?)%\}", rf"{{%\1 endif %}}{_CLOSE}{{% endif \2%}}", source)
    jinja = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"])
    jinja.filters["tojson"] = functools.partial(json.dumps, ensure_ascii=False)
    return jinja.from_string(
        source, {"raise_exception": _refuse, "strftime_now": lambda form: f"{datetime.now():{form}}"}
    )


class ChatFormat:
    def __init__(self, source: str, variables: Mapping[str, Any], files: TokenizerFiles) -> None:
        self._source, self._variables = source, {"documents": None, **files.named, **variables}
        starts = {files.named.get("bos_token")} - {files.named.get("eos_token")}
        ends = (token for token in files.added if token not in starts and token.strip(_BLANKS))
        self._end_tokens = tuple(sorted(ends, key=len, reverse=True))
        self._opening = self._find_opening()

    def apply(self, messages: list[Message], tools: Any, train_on: str) -> tuple[str, list[Span]]:
        text, blocks = self._render(messages, tools)
        if train_on == "all":
            return text, []
        turns = [at for at, message in enumerate(messages) if message["role"] in ("assistant", "model")]
        first = -1 if train_on == "completion" else 0
        if blocks and (first == 0 or len(blocks) == len(turns)):
            return text, [self._with_end_token(text, *block) for block in blocks[first:]]
        return text, [self._span_of(text, messages, tools, turn) for turn in turns[first:]]

    def _render(self, messages: list[Message], tools: Any, prompts: bool = False) -> tuple[str, list[Span]]:
        own = {"messages": messages, "tools": tools, "add_generation_prompt": prompts}
        text, *rest = _compiled(self._source).render(self._variables | own).split(_OPEN)
        blocks = []
        for piece in rest:
            blocks.append((len(text), len(text) + piece.find(_CLOSE)))
            text += piece.replace(_CLOSE, "", 1)
        return text, blocks

    def _attempt(self, messages: list[Message], tools: Any, prompts: bool = False) -> str | None:
        try:
            return self._render(messages, tools, prompts)[0]
        except Exception:
            return None

    def _find_opening(self) -> str:
        asked = [{"role": "user", "content": "Hello"}]
        bare, prompt = (self._attempt(asked, None, prompts) for prompts in (False, True))
        answered = self._attempt([*asked, {"role": "assistant", "content": _STAND_IN}], None) or ""
        before = answered.split(_STAND_IN)[0]
        opening = before[len(prompt) :] if prompt is not None and before.startswith(prompt) else ""
        return opening if prompt != bare or not opening.strip(_BLANKS) else ""

    def _closing(self, text: str) -> int:
        rest = text.lstrip(_BLANKS)
        return next((len(text) - len(rest) + len(token) for token in self._end_tokens if rest.startswith(token)), 0)

    def _with_end_token(self, text: str, start: int, end: int) -> Span:
        is_ended = text[start:end].rstrip(_BLANKS).endswith(self._end_tokens)
        return start, end if is_ended else end + self._closing(text[end:])

    def _span_of(self, text: str, messages: list[Message], tools: Any, turn: int) -> Span:
        swapped = [*messages[:turn], {"role": messages[turn]["role"], "content": _STAND_IN}, *messages[turn + 1 :]]
        if len(pieces := (self._attempt(swapped, tools) or "").split(_STAND_IN)) == 2:
            before, after = pieces[0].removesuffix(self._opening), pieces[1][self._closing(pieces[1]) :]
            if len(before) + len(after) <= len(text) and text.startswith(before) and text.endswith(after):
                return len(before), len(text) - len(after)
        raise ValueError(
            f"The template does not write message {turn + 1} in one place of its own, so the tokens to train on are "
            "not certain.\nPut {% generation %} and {% endgeneration %} around the assistant's part of the template."
        )
