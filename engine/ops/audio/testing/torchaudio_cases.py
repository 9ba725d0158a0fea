"""For each case on stdin: its first batch as torchaudio makes it, and as its PyTorch export does."""

import json
import re
import runpy
import sys
import warnings

import soundfile
import torch
from torchaudio import transforms

warnings.simplefilter("ignore")


def apply(op, sound, rate):
    name = op.pop("op")
    given = {re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), key): value for key, value in op.items()}
    if name == "mono":
        return sound.mean(0, keepdim=True), rate
    if name == "resample":
        return transforms.Resample(rate, given.pop("rate"), **given)(sound), op["rate"]
    if name in ("padOrTrim", "randomTimeCrop"):
        spare = sound.shape[-1] - op["length"]
        start = int(torch.randint(spare + 1, (1,))) if spare > 0 and name == "randomTimeCrop" else 0
        return torch.nn.functional.pad(sound, (-start, start - spare)), rate
    value = [given.pop("mask_value")] if "mask_value" in given else []
    made = getattr(transforms, name[0].upper() + name[1:])
    return made(**given, **({"sample_rate": rate} if name == "melSpectrogram" else {}))(sound, *value), rate


def plain(tensor):
    return {"shape": tensor.shape, "values": tensor.flatten().tolist()}


def reference(case):
    for file, seed in zip(case["files"], case["seeds"], strict=True):
        samples, rate = soundfile.read(file, dtype="float32", always_2d=True)
        sound = torch.from_numpy(samples.T.copy())
        torch.manual_seed(seed)
        for op in case["ops"]:
            sound, rate = apply(dict(op), sound, rate)
        yield plain(sound)


def exported(script):
    try:
        loader = runpy.run_path(script)["make_loader"]()
        batch = {name: plain(value) for name, value in next(iter(loader)).items()}
    except Exception as error:
        return {"error": f"{getattr(error, 'code', '')} {error}"}
    return {"batch": batch, "rates": loader.dataset.sample_rates}


cases = json.load(sys.stdin)
print(json.dumps([{"torchaudio": list(reference(case)), **exported(case["script"])} for case in cases]))
