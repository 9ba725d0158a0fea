"""`write FOLDER COUNT` makes the data. `batchscope FOLDER` and `pytorch FOLDER` answer as pytorch_peer.py does."""

import json
import random
import re
import sys
import time
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "engine/python"))

import torch
from batchscope import Loader
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoTokenizer, PreTrainedTokenizerFast

BATCH_SIZE, MAX_LENGTH, WORKERS = 16, 1024, 2
TEMPLATE = (
    "{% for message in messages %}{{ '<|im_start|>' + message.role + '\n' }}{% if message.role == 'assistant' %}"
    "{% generation %}{{ message.content }}<|im_end|>{% endgeneration %}{% else %}{{ message.content }}<|im_end|>"
    "{% endif %}{{ '\n' }}{% endfor %}{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)


def write(folder: Path, count: int) -> None:
    """Conversations of one to three exchanges, cut from the guides, and a tokenizer that is trained on those."""
    guides = sorted(map(str, Path(__file__).parents[1].glob("docs/guides/*.md")))
    words = re.findall(r"[\w,.]+", " ".join(Path(guide).read_text("utf-8") for guide in guides))
    draw = random.Random(0)

    def message(role: str, most: int) -> dict[str, str]:
        start = draw.randrange(len(words) - most)
        return {"role": role, "content": " ".join(words[start : start + draw.randint(5, most)])}

    with (folder / "chats.jsonl").open("w") as file:
        for _ in range(count):
            turns = [message(*turn) for turn in [("user", 60), ("assistant", 200)] * draw.randint(1, 3)]
            print(json.dumps({"messages": turns}), file=file)
    trained = ByteLevelBPETokenizer()
    trained.train(guides, 8000, show_progress=False, special_tokens=["<|pad|>", "<|im_start|>", "<|im_end|>"])
    trained.save(saved := str(folder / "tokenizer.json"))
    # Most published templates have no markers. Only transformers is given them, since it needs them.
    unmarked = re.sub(r"\{% (end)?generation %\}", "", TEMPLATE)
    PreTrainedTokenizerFast(tokenizer_file=saved, pad_token="<|pad|>", chat_template=unmarked).save_pretrained(folder)


def collate(tokenizer: Any, lines: list[str]) -> dict[str, torch.Tensor]:
    batch = tokenizer.apply_chat_template(
        [json.loads(line)["messages"] for line in lines],
        chat_template=TEMPLATE,
        padding=True,
        truncation=True,
        max_length=MAX_LENGTH,
        return_assistant_tokens_mask=True,
        return_tensors="pt",
    )
    return {**batch, "labels": batch["input_ids"].masked_fill(batch["assistant_masks"] == 0, -100)}


def loader_for(side: str, folder: Path) -> Iterable[dict[str, torch.Tensor]]:
    if side == "pytorch":
        lines: Any = (folder / "chats.jsonl").read_text().splitlines()
        collator = partial(collate, AutoTokenizer.from_pretrained(folder))
        return torch.utils.data.DataLoader(
            lines, BATCH_SIZE, shuffle=True, num_workers=WORKERS, persistent_workers=True, collate_fn=collator
        )
    config = {
        "version": 1,
        "dataset": {"path": str(folder / "chats.jsonl")},
        "transforms": {"messages": [{"op": "chatTemplate", "path": str(folder), "maxLength": MAX_LENGTH}]},
        "sampler": {"kind": "shuffle"},
    }
    return Loader(config | {"batchSize": BATCH_SIZE, "workers": WORKERS}, tensors="torch")


def load_epoch(loader: Iterable[dict[str, torch.Tensor]]) -> dict[str, object]:
    started, samples, label_sum = time.perf_counter(), 0, 0
    for batch in loader:
        samples += len(batch["labels"])
        label_sum += int(batch["labels"].clamp(min=0).sum())
    return {"seconds": time.perf_counter() - started, "samples": samples, "labelSum": label_sum, "form": "int64 ids"}


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(Path(sys.argv[2]), int(sys.argv[3]))
    else:
        chosen = loader_for(sys.argv[1], Path(sys.argv[2]))
        for _request in sys.stdin:
            print(json.dumps(load_epoch(chosen)), flush=True)
