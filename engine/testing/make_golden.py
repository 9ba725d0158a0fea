"""Writes the golden vectors from real PyTorch, torchvision, Pillow and tokenizers. Run it from the project's root."""

import base64
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import PIL
import torch
import torchvision
from PIL import Image
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from torch.utils.data import DistributedSampler, WeightedRandomSampler, random_split
from torchvision import transforms as T
from torchvision.transforms import functional as F

Json = dict[str, Any]
MADE_WITH = f"torch {torch.__version__}, torchvision {torchvision.__version__}, Pillow {PIL.__version__}"
NORMALIZE = {"op": "normalize", "mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}
FLIPS = [{"op": "randomHorizontalFlip"}, {"op": "randomVerticalFlip"}]
PADDING_MODES = ["constant", "edge", "reflect", "symmetric"]
PIPELINES: list[list[Json]] = [
    *(
        [{"op": "resize", "size": size, "interpolation": interpolation}]
        for interpolation in ["bilinear", "bicubic", "nearest"]
        for size in [7, [9, 30]]
    ),
    [{"op": "resize", "size": 12, "maxSize": 14}],
    [{"op": "centerCrop", "size": [8, 11]}],
    [{"op": "centerCrop", "size": [26, 6]}],
    [{"op": "resize", "size": 13}, {"op": "centerCrop", "size": 10}, NORMALIZE],
    [{"op": "randomResizedCrop", "size": 10}, *FLIPS, NORMALIZE],
    [{"op": "randomResizedCrop", "size": 10, "scale": [1, 1], "ratio": [3, 4], "interpolation": "bicubic"}],
    [*FLIPS, {"op": "resize", "size": 9}, {"op": "resize", "size": [12, 12]}],
    *([{"op": "randomCrop", "size": [20, 8], "padding": [1, 2, 3, 4], "paddingMode": mode}] for mode in PADDING_MODES),
    [{"op": "randomCrop", "size": [28, 6], "padding": 1, "padIfNeeded": True, "fill": 200}, *FLIPS],
    [{"op": "resize", "size": [9, 9]}, {"op": "randomCrop", "size": 9}, *FLIPS],
    [{"op": "centerCrop", "size": 12}, {"op": "grayscale"}],
    [{"op": "centerCrop", "size": 8}, {"op": "grayscale", "numOutputChannels": 3}],
    [{"op": "colorJitter", "brightness": 0.4, "contrast": 0.4, "saturation": 0.4, "hue": 0.3}],
    [{"op": "centerCrop", "size": 10}, {"op": "colorJitter", "contrast": [1.5, 2], "hue": [-0.2, -0.1]}],
    [{"op": "centerCrop", "size": 12}, {"op": "randomErasing", "p": 0.8, "value": [1, 2, 3]}],
    [{"op": "centerCrop", "size": 8}, NORMALIZE, {"op": "randomErasing", "p": 1}, {"op": "centerCrop", "size": 10}],
    [NORMALIZE, {"op": "resize", "size": 7}],
]


def sample_seed(seed: int, epoch: int, index: int, repeat: int) -> int:
    value = 0
    for part in (seed, epoch, index, repeat):
        value = (value + part + 0x9E3779B9) % 2**32
        value = (value ^ value >> 16) * 0x85EBCA6B % 2**32
        value = (value ^ value >> 13) * 0xC2B2AE35 % 2**32
        value ^= value >> 16
    return value


def seeded(seed: int) -> torch.Generator:
    return torch.Generator().manual_seed(seed)


def samplers() -> Json:
    def distributed(n: int, world: int, rank: int, shuffle: bool, drop: bool) -> Json:
        sampler: DistributedSampler[int] = DistributedSampler(range(n), world, rank, shuffle, 7, drop)  # type: ignore[arg-type]
        sampler.set_epoch(3)
        return {"n": n, "worldSize": world, "rank": rank, "shuffle": shuffle, "drop": drop, "order": list(sampler)}

    weights = [(index * 7 % 5) * 0.3 for index in range(40)]
    labels = [int(index % 10 == 0) + 2 * int(index > 34) for index in range(40)]
    balanced = [1 / labels.count(label) for label in labels]
    return {
        "seed": 7,
        "epoch": 3,
        "distributed": [
            distributed(n, world, rank, shuffle, drop)
            for n, world in [(23, 1), (23, 4), (2, 5), (700, 2)]
            for rank in sorted({0, world - 1})
            for shuffle in (True, False)
            for drop in (True, False)
            if shuffle or n < 100
        ],
        "weights": weights,
        "withReplacement": list(WeightedRandomSampler(weights, 400, True, seeded(10))),
        "withoutReplacement": list(WeightedRandomSampler(weights, 25, False, seeded(10))),
        "labels": labels,
        "classBalanced": list(WeightedRandomSampler(balanced, 40, True, seeded(10))),
        "randomSplit": [part.indices for part in random_split(range(23), [0.5, 0.3, 0.2], seeded(5))],  # type: ignore[arg-type, var-annotated]
        "sampleSeeds": [
            [*parts, sample_seed(*parts)] for parts in [(0, 0, 0, 0), (7, 3, 11, 1), (2**40 + 5, 9, 2**31, 0)]
        ],
    }


def apply(image: Any, op: Json) -> Any:
    options = {re.sub("[A-Z]", r"_\g<0>", key).lower(): value for key, value in op.items() if key != "op"}
    if "interpolation" in options:
        options["interpolation"] = T.InterpolationMode(options["interpolation"])
    if op["op"] == "normalize":
        image = F.to_tensor(image)
    elif op["op"] == "randomErasing" and isinstance(image, Image.Image):
        image = F.pil_to_tensor(image)
    return getattr(T, op["op"][0].upper() + op["op"][1:])(**options)(image)


def encode(image: Any) -> Json:
    array = (F.pil_to_tensor(image) if isinstance(image, Image.Image) else image).numpy()
    return {"dtype": str(array.dtype), "shape": array.shape, "base64": base64.b64encode(array.tobytes()).decode()}


def images() -> Json:
    noise = np.random.default_rng(0)
    inputs = [Image.fromarray(noise.integers(0, 256, (*size, 3), np.uint8)) for size in [(17, 23), (21, 14)]]

    def outputs(ops: list[Json]) -> list[Json]:
        results = []
        for index, image in enumerate(inputs):
            torch.manual_seed(sample_seed(7, 3, index, 0))
            for op in ops:
                image = apply(image, op)
            results.append(encode(image))
        return results

    def crop(index: int) -> list[int]:
        torch.manual_seed(sample_seed(7, 3, index, 0))
        box = T.RandomResizedCrop.get_params(torch.empty(3, 333, 500), [0.08, 1], [3 / 4, 4 / 3])
        return [*box, int(torch.rand(1) < 0.5)]

    return {
        "seed": 7,
        "epoch": 3,
        "inputs": [encode(image) for image in inputs],
        "pipelines": [{"ops": ops, "outputs": outputs(ops)} for ops in PIPELINES],
        "cropsOf333x500": [crop(index) for index in range(500)],
    }


def tokenizers() -> Json:
    texts = ["The loader waits, so the GPU idles.", "Naïve café — 42 батчей 🌼", "", "  two  spaces\nand a line"]
    word_piece = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    word_piece.normalizer = normalizers.BertNormalizer()
    word_piece.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = ["[UNK]", "[CLS]", "[SEP]"]
    word_piece.train_from_iterator(texts[:1], trainers.WordPieceTrainer(vocab_size=45, special_tokens=special))
    word_piece.post_processor = processors.TemplateProcessing(
        single="[CLS] $A [SEP]", special_tokens=[("[CLS]", 1), ("[SEP]", 2)]
    )
    byte_pairs = Tokenizer(models.BPE())
    byte_pairs.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    byte_pairs.decoder = decoders.ByteLevel()
    byte_pairs.train_from_iterator(texts, trainers.BpeTrainer(vocab_size=70))
    cases = []
    for tokenizer in (word_piece, byte_pairs):
        case = {"definition": json.loads(tokenizer.to_str()), "ids": [tokenizer.encode(text).ids for text in texts]}
        case["bare"] = [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]
        tokenizer.enable_truncation(5)
        cases.append({**case, "firstFive": [tokenizer.encode(text).ids for text in texts]})
    return {"texts": texts, "tokenizers": cases}


def write(name: str, vectors: Json) -> None:
    lines = [f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'))}" for key, value in vectors.items()]
    Path(name).write_text(f'{{"madeWith":"{MADE_WITH}",\n' + ",\n".join(lines) + "}\n")


if __name__ == "__main__":
    write("engine/sampling/golden/samplers.json", samplers())
    write("engine/ops/golden/images.json", images())
    write("engine/ops/golden/tokenizers.json", tokenizers())
