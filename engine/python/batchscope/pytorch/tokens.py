from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from .._errors import BatchscopeError
from .drawn import Entries
from .padding import IGNORED
from .tokenizer_files import TokenizerFiles

Span = tuple[int, int]


def labels_within(spans: Sequence[Span], encoding: Any) -> list[int]:
    """The ids of the tokens that hold any of the spans' characters."""
    offsets = torch.tensor(encoding.offsets).view(-1, 2)
    trained = torch.zeros(len(offsets), dtype=torch.bool)
    for start, end in spans:
        trained |= (offsets[:, 1] > start) & (offsets[:, 0] < end) & (start < end)
    return torch.where(trained, torch.tensor(encoding.ids), IGNORED).tolist()


def truncated(ids: list[int], max_length: int | None, cuts_start: bool, frame: Span = (0, 0)) -> torch.Tensor:
    """`frame` counts the special tokens before the text and after it, which are kept."""
    cut = max(0, len(ids) - (max_length or len(ids)))
    at = frame[0] if cuts_start else len(ids) - cut - frame[1]
    return torch.tensor(ids[:at] + ids[at + cut :], dtype=torch.int64)


def _frame(encoding: Any) -> Span:
    special = encoding.special_tokens_mask
    return (special.index(0), special[::-1].index(0)) if 0 in special else (len(special), 0)


class Tokenize:
    def __init__(
        self,
        location: Path,
        max_length: int | None = None,
        add_special_tokens: bool = True,
        train_on: str | None = None,
        add_end_token: bool | None = None,
        prefix: str = "",
    ) -> None:
        files = TokenizerFiles(location)
        self.tokenizer, self.add_special_tokens = files.tokenizer, add_special_tokens
        self.train_on, self.prefix, self.limit = train_on, prefix, (max_length, files.cuts_start)
        if files.truncation and not max_length:
            self.limit = files.truncation["max_length"], files.truncation["direction"] == "left"
        if add_special_tokens and self.limit[0] and self.limit[0] < self.tokenizer.num_special_tokens_to_add(False):
            raise BatchscopeError(f'The special tokens of {location} do not fit. Raise "maxLength".', "CONFIG_INVALID")
        ends = train_on is not None if add_end_token is None else add_end_token
        if ends and "eos_token" not in files.named:
            raise BatchscopeError(f"{location} names no end token. Give its whole folder.", "CONFIG_INVALID")
        self.end: list[Any] = [self.tokenizer.token_to_id(files.named["eos_token"])] if ends else []

    def __call__(self, value: Any) -> torch.Tensor | Entries:
        prompt, completion = (value["prompt"], value["completion"]) if isinstance(value, dict) else (value, "")
        text = prompt + completion
        encoding = self.tokenizer.encode(text, add_special_tokens=self.add_special_tokens)
        own, (before, after) = encoding.ids, _frame(encoding)
        ids, frame = (own, (before, after)) if not self.end or own[-1:] == self.end else (own + self.end, (before, 0))
        if self.train_on is None:
            return truncated(ids, *self.limit, frame)
        first = 0
        if self.train_on == "completion":
            labels = labels_within([(len(prompt), len(text))], encoding)
            first = next((at for at, label in enumerate(labels) if label != IGNORED), len(own) - after)
        lists = {"input_ids": ids, "labels": [IGNORED] * first + ids[first:]}
        return Entries({self.prefix + name: truncated(each, *self.limit, frame) for name, each in lists.items()})
