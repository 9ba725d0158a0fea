"""FLAC to log-mel with soundfile and torchaudio. As a script, it writes COUNT clips into class folders in FOLDER."""

import sys
from pathlib import Path

import numpy as np
import soundfile
import torch
from torch.utils.data import Dataset

RATE, SECONDS = 16_000, 10


class LogMels(Dataset[tuple[torch.Tensor, int]]):
    def __init__(self, folder: str) -> None:
        from torchaudio import transforms

        self.files = sorted(Path(folder).glob("*/*.flac"))
        mel = transforms.MelSpectrogram(RATE, n_fft=400, hop_length=160, n_mels=80)
        self.transform = torch.nn.Sequential(mel, transforms.AmplitudeToDB())

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        file = self.files[index]
        samples, _ = soundfile.read(file, dtype="float32")
        return self.transform(torch.from_numpy(samples)[None]), int(file.parent.name)


def write_clips(folder: str, count: int) -> None:
    """Bursts of coloured noise, which FLAC packs to a little over half, as it does read speech."""
    random = np.random.default_rng(0)
    for index in range(count):
        loudness = np.interp(np.arange(RATE * SECONDS), np.arange(51) * RATE / 5, random.random(51) ** 3)
        noise = np.convolve(random.normal(0, 0.02, RATE * SECONDS), 0.9 ** np.arange(32), "same")
        file = Path(folder, str(index % 2), f"{index}.flac")
        file.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(file, noise * (loudness + 0.05), RATE)


if __name__ == "__main__":
    write_clips(sys.argv[1], int(sys.argv[2]))
