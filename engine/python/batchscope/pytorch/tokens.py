from pathlib import Path

import torch
from tokenizers import Tokenizer


class Tokenize:
    def __init__(self, file: Path, max_length: int | None = None, add_special_tokens: bool = True) -> None:
        self.tokenizer = Tokenizer.from_str(file.read_text(encoding="utf-8-sig"))
        self.add_special_tokens = add_special_tokens
        self.tokenizer.no_padding()
        if max_length is not None:
            self.tokenizer.enable_truncation(max_length)

    def __call__(self, text: str) -> torch.Tensor:
        ids = self.tokenizer.encode(text, add_special_tokens=self.add_special_tokens).ids
        return torch.tensor(ids, dtype=torch.int64)
