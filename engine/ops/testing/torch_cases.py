"""Compares ops with their torchvision forms, and tokenize with Python's library. torch.test.ts runs this file."""

import json
import random
import runpy
import wave

import numpy as np
import pytest
import torch
from batchscope import BatchscopeError, Loader
from exporting import export_config
from PIL import Image
from tokenizers import Regex, Tokenizer, models, normalizers, processors, trainers
from tokenizers import pre_tokenizers as splits

pytestmark = pytest.mark.filterwarnings("ignore")

NUMBERS = np.random.default_rng(0)
CROP = {"op": "randomResizedCrop", "size": [9, 14]}
FLIP = {"op": "randomHorizontalFlip"}
SHIFT = {"op": "randomCrop", "size": 8, "padding": 2, "fill": 9}
UNIT = {"op": "normalize", "mean": 0.485, "std": 0.229}
PADDED = {"collate": {"kind": "pad"}}


def configure(folder, path, **settings):
    config = {"version": 1, "dataset": {"path": path}, "batchSize": 256, "workers": 0, **settings}
    (folder / "config.json").write_text(json.dumps(config))
    return folder / "config.json"


def from_engine(config):
    with Loader(config) as loader:
        return {name: value.clone() for name, value in next(iter(loader)).items()}


def from_export(config):
    export_config(config, "pytorch", config.parent / "out")
    return next(iter(runpy.run_path(str(config.parent / "out/loader.py"))["make_loader"]()))


def same_batch(config, **tolerances):
    ours, theirs = from_engine(config), from_export(config)
    assert ours.keys() == theirs.keys()
    for name, value in ours.items():
        assert (value.dtype, value.shape) == (theirs[name].dtype, theirs[name].shape), name
        assert (value.double() - theirs[name].double()).abs().max() <= tolerances.get(name, 0), name
    return ours


def test_masks_of_every_dtype_follow_an_array(tmp_path):
    ids = NUMBERS.integers(0, 2, (24, 12, 20)) * 7
    masks = {f"{dtype}_mask": ids.astype(dtype) for dtype in ("uint8", "uint16", "int64", "float32", "bool")}
    np.savez(tmp_path / "pairs.npz", image=NUMBERS.integers(0, 256, (24, 3, 12, 20), np.uint8), **masks)
    transforms = {"uint8_mask": [CROP, {**SHIFT, "fill": 255}], "image": [CROP, FLIP, SHIFT]}
    batch = same_batch(configure(tmp_path, "pairs.npz", transforms=transforms), image=1)
    assert batch["uint8_mask"].unique().tolist() == [0, 7, 255]
    assert torch.equal(batch["int64_mask"] == 7, batch["uint8_mask"] == 7)


def test_normalize_scales_once(tmp_path):
    levels = NUMBERS.integers(0, 256, (2, 3, 4, 5), np.uint8)
    for number, planes in enumerate(levels):
        Image.fromarray(planes.transpose(1, 2, 0)).save(tmp_path / f"{number}.png")
    expected = (torch.from_numpy(levels) / 255 - 0.485) / 0.229
    raw = {"op": "normalize", "mean": 0.485 * 255, "std": 0.229 * 255, "scale": False}
    for number, ops in enumerate([[{"op": "cast", "dtype": "float32"}, UNIT], [raw]]):
        (folder := tmp_path / str(number)).mkdir()
        batch = same_batch(configure(folder, "../*.png", transforms={"image": ops}), image=1e-5)
        torch.testing.assert_close(batch["image"], expected)


def test_ops_on_16_bits(tmp_path):
    levels = NUMBERS.integers(0, 65536, (6, 3, 12, 20), np.uint16)
    np.savez(tmp_path / "deep.npz", x=levels, grey=levels[:, :1], plain=levels)
    jitter = {"op": "colorJitter", "brightness": 0.3, "contrast": 0.3}
    transforms = {
        "x": [CROP, FLIP, SHIFT, {"op": "grayscale"}, {"op": "randomErasing", "value": 3}],
        "grey": [jitter],
        "plain": [{**UNIT, "scale": 65535}],
    }
    config = configure(tmp_path, "deep.npz", transforms=transforms, follow={"x": None})
    same_batch(config, x=1, grey=3, plain=1e-5)


@pytest.mark.parametrize(("op", "setting"), [(UNIT, "scale"), ({"op": "cast", "dtype": "int8"}, "lossy")])
def test_both_refuse_what_only_the_values_show(tmp_path, op, setting):
    levels = np.zeros((17, 4, 4), np.float32)
    levels[-1] = 200  # Past the samples that exporting tries.
    np.savez(tmp_path / "levels.npz", x=levels)
    config = configure(tmp_path, "levels.npz", transforms={"x": [op]})
    for load in (from_engine, from_export):
        with pytest.raises((BatchscopeError, ValueError), match=f'"{setting}"'):
            load(config)


def test_padded_sound_keeps_its_lengths_and_its_integers(tmp_path):
    clips = [NUMBERS.integers(-32768, 32768, frames, np.int16) for frames in (3, 9)]
    for number, clip in enumerate(clips):
        with wave.open(str(tmp_path / f"{number}.wav"), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(clip.tobytes())
    ops = [{"op": "padOrTrim", "length": 6}, {"op": "cast", "dtype": "int16"}]
    batch = same_batch(configure(tmp_path, "*.wav", transforms={"audio": ops}, **PADDED))
    assert batch["audio__lengths"].tolist() == [3, 6]
    assert batch["audio"][:, 0][batch["audio__mask"]].tolist() == [*clips[0], *clips[1][:6]]


PIECES = [
    *"abc -.,'1\t\n\x85\xa0\ufeff\u200d\u03a3\u03c3\u03c2İßéﬁ中\U00020000\U0001f600▁",
    "e\u0301",
    "ΔΩΣ",
    "--",
    "[SEP]",
    "  ",
]
BEHAVIOURS = ["removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous"]
KINDS = [
    *((models.BPE, None, splits.Split("-", behaviour)) for behaviour in BEHAVIOURS),
    (models.BPE, normalizers.NFC(), splits.ByteLevel()),
    (models.WordPiece, normalizers.BertNormalizer(), splits.BertPreTokenizer()),
    (models.WordLevel, normalizers.Lowercase(), splits.Whitespace()),
    (models.Unigram, normalizers.NFKC(), splits.Metaspace()),
    (models.Unigram, normalizers.Strip(), splits.Split(Regex(r"\w+"), "merged_with_next", invert=True)),
]


def trained(model, normalizer, splitter, texts):
    is_unigram = model is models.Unigram
    tokenizer = Tokenizer(model() if is_unigram else model(unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, splitter
    options = {"vocab_size": 120, "special_tokens": ["[UNK]", "[SEP]"], "show_progress": False}
    trainer = getattr(trainers, f"{'Bpe' if model is models.BPE else model.__name__}Trainer")
    tokenizer.train_from_iterator(texts, trainer(**options, **({"unk_token": "[UNK]"} if is_unigram else {})))
    tokenizer.post_processor = processors.TemplateProcessing(single="$A [SEP]", special_tokens=[("[SEP]", 1)])
    tokenizer.enable_truncation(20, direction="left" if is_unigram else "right")
    return tokenizer


def test_tokenize_gives_the_ids_of_the_python_library(tmp_path):
    draws = random.Random(0)
    texts = ["".join(draws.choices(PIECES, k=draws.randrange(1, 24))) for _ in range(256)]
    tokenizers = {f"text{number}": trained(*kind, texts[:40]) for number, kind in enumerate(KINDS)}
    for name, tokenizer in tokenizers.items():
        tokenizer.save(str(tmp_path / f"{name}.json"))
    (tmp_path / "rows.jsonl").write_text("\n".join(json.dumps(dict.fromkeys(tokenizers, text)) for text in texts))
    transforms = {name: [{"op": "tokenize", "path": f"{name}.json"}] for name in tokenizers}
    batch = same_batch(configure(tmp_path, "rows.jsonl", transforms=transforms, **PADDED))
    for name in tokenizers:
        # Reading a file rounds Unigram's scores, which decides ties.
        tokenizer = Tokenizer.from_file(str(tmp_path / f"{name}.json"))
        ids = [row[mask].tolist() for row, mask in zip(batch[name], batch[f"{name}__mask"], strict=True)]
        assert ids == [tokenizer.encode(text).ids for text in texts], name
