"""Trains a tiny keyword spotter on log-mel spectrograms for a few steps, fed by the Batchscope client.

pip install engine/python
python examples/speech/keywords.py /data/words
"""

import argparse
from itertools import chain, islice, repeat
from pathlib import Path

import torch
from batchscope import Loader
from torch import nn

CONFIG = Path(__file__).with_name("loader.json")
BANDS = 40


def tiny_spotter(classes: int) -> nn.Module:
    """Takes [N, 1, bands, columns], and treats the bands as channels."""
    return nn.Sequential(
        nn.Flatten(1, 2),
        nn.Conv1d(BANDS, 32, 9, stride=2),
        nn.ReLU(),
        nn.AdaptiveMaxPool1d(1),
        nn.Flatten(),
        nn.Linear(32, classes),
    )


def main(command_line: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", help="a folder of clips for each word")
    parser.add_argument("--steps", type=int, default=30)
    arguments = parser.parse_args(command_line)
    torch.manual_seed(0)
    with Loader(CONFIG, root=arguments.root) as loader:
        model = tiny_spotter(len(loader.classes))
        optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
        epochs = chain.from_iterable(repeat(loader))
        for step, batch in enumerate(islice(epochs, arguments.steps), 1):
            loss = nn.functional.cross_entropy(model(batch["audio"]), batch["label"])
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            optimizer.step()
            print(f"Step {step}: loss {loss.item():.3f}")


if __name__ == "__main__":
    main()
