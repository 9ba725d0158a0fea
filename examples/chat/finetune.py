"""Trains a tiny Llama from scratch for a few steps, on packed conversations made from GSM8K's questions and answers.

pip install engine/python transformers
python examples/chat/finetune.py /data/gsm8k/test.jsonl
python examples/chat/finetune.py /data/gsm8k/test.jsonl --tokenizer /models/Qwen2.5-0.5B-Instruct
"""

import argparse
import json
import tempfile
from itertools import islice
from pathlib import Path

import torch
from batchscope import Loader
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

CONFIG = Path(__file__).with_name("loader.json")
CHAT_ML = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def save_tiny_tokenizer(corpus: str, folder: str) -> None:
    trained = ByteLevelBPETokenizer()
    trained.train([corpus], 1000, show_progress=False, special_tokens=["<|pad|>", "<|im_start|>", "<|im_end|>"])
    trained.save(file := f"{folder}/tokenizer.json")
    named = {"pad_token": "<|pad|>", "eos_token": "<|im_end|>"}
    PreTrainedTokenizerFast(tokenizer_file=file, chat_template=CHAT_ML, **named).save_pretrained(folder)


def train(data: str, tokenizer: str, steps: int) -> None:
    config = json.loads(CONFIG.read_text())
    config["transforms"]["chat"][-1]["path"] = tokenizer
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(AutoTokenizer.from_pretrained(tokenizer)), **sizes))
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-2)
    with Loader(config, root=data) as loader:
        for step, batch in enumerate(islice(loader, steps), 1):
            # With no mask and no cache, the model keeps a row's samples apart by their positions.
            inputs = {name: batch[name] for name in ("input_ids", "position_ids", "labels")}
            loss = model(**inputs, use_cache=False).loss
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            print(f"Step {step}: loss {loss.item():.3f} on {len(batch['__index__'])} conversations")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", help='a JSON Lines file with the columns "question" and "answer"')
    parser.add_argument("--tokenizer", help="a folder from save_pretrained; by default a tiny one is trained")
    parser.add_argument("--steps", type=int, default=20, help="the most to take, within one epoch")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.tokenizer:
            save_tiny_tokenizer(arguments.data, folder)
        train(arguments.data, arguments.tokenizer or folder, arguments.steps)


if __name__ == "__main__":
    main()
