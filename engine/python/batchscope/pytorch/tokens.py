from pathlib import Path

import torch
from tokenizers import Tokenizer

from .._errors import BatchscopeError


class Tokenize:
    def __init__(self, file: Path, max_length: int | None = None, add_special_tokens: bool = True) -> None:
        self.tokenizer = Tokenizer.from_str(file.read_text(encoding="utf-8-sig"))
        self.add_special_tokens = add_special_tokens
        self.tokenizer.no_padding()
        own = self.tokenizer.truncation
        limit, direction = (own["max_length"], own["direction"]) if own and not max_length else (max_length, "right")
        if limit is None:
            return
        if add_special_tokens and limit < self.tokenizer.num_special_tokens_to_add(False):
            raise BatchscopeError(f'The special tokens of {file} do not fit. Raise "maxLength".', "CONFIG_INVALID")
        self.tokenizer.enable_truncation(limit, direction=direction)

    def __call__(self, text: str) -> torch.Tensor:
        ids = self.tokenizer.encode(text, add_special_tokens=self.add_special_tokens).ids
        return torch.tensor(ids, dtype=torch.int64)
