from pathlib import Path

import torch
from tokenizers import Tokenizer

from .._errors import BatchscopeError


class Tokenize:
    def __init__(self, file: Path, max_length: int | None = None, add_special_tokens: bool = True) -> None:
        self.tokenizer = Tokenizer.from_str(file.read_text(encoding="utf-8-sig"))
        self.add_special_tokens = add_special_tokens
        self.tokenizer.no_padding()
        truncation = {"max_length": max_length, "direction": "right"} if max_length else self.tokenizer.truncation
        if not truncation:
            return
        if add_special_tokens and truncation["max_length"] < self.tokenizer.num_special_tokens_to_add(False):
            raise BatchscopeError(f'The special tokens of {file} do not fit. Raise "maxLength".', "CONFIG_INVALID")
        self.tokenizer.enable_truncation(truncation["max_length"], direction=truncation["direction"])

    def __call__(self, text: str) -> torch.Tensor:
        ids = self.tokenizer.encode(text, add_special_tokens=self.add_special_tokens).ids
        return torch.tensor(ids, dtype=torch.int64)
