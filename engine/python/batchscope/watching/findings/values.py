"""Values that no model should be given."""

from ..tally import Tally
from ..wording import figure
from .finding import Finding

_ONE_LEVEL = 1 / 255 + 1e-5
_SCALE_ONCE = "Scale once: ToTensor, ToDtype(scale=True) and Albumentations' Normalize each divide by 255 already."
_SCALE = "Divide by 255, before any Normalize: ToTensor and ToDtype(torch.float32, scale=True) do."


def _fault(tally: Tally, lows: list[float], highs: list[float]) -> tuple[str, str] | None:
    """Narrow on purpose: depth, spectrograms, 16-bit pictures and pixels less their mean have their own ranges."""
    low, high, colour = min(lows), max(highs), len(lows) >= 3
    whole = all(batch["whole"] for batch in tally.ranges)
    varied = any(batch["levels"] > 16 for batch in tally.ranges)
    spread = max(batch["spread"] for batch in tally.ranges)
    if tally.signs["normalisesTwice"]:
        return "go through Normalize twice", "Remove one Normalize."
    if not varied:
        return None
    if low >= 0 and 200 <= high <= 255 and (whole or colour or high > 254):
        return "are floats that were never scaled", f"{_SCALE} If the model scales them itself, send uint8."
    if 255 < high < 2600 and (low < 0 or (colour and not whole)) and low > -5 and spread > 50:
        return "were normalised without being scaled first", _SCALE
    if low >= 0 and _ONE_LEVEL / 2 < high <= _ONE_LEVEL:
        return "were divided by 255 twice", _SCALE_ONCE
    if high < -0.2 and all(0.002 < top - bottom < 0.04 for bottom, top in zip(lows, highs, strict=True)):
        return "are all but black: they were scaled twice, or normalised with a mean meant for 0 to 255", _SCALE_ONCE
    imagenet_twice = colour and -11.5 < low < -9 and 5 < high < 10 and spread > 2.5
    if imagenet_twice or (abs(low + 3) < 1e-4 and abs(high - 1) < 1e-4):
        return "were normalised twice", "Remove one Normalize."
    return None


def wrong_scale(tally: Tally, role: str) -> Finding | None:
    ranges = [batch for batch in tally.ranges if len(batch["low"]) == len(tally.ranges[0]["low"])]
    lows = [min(channel) for channel in zip(*(batch["low"] for batch in ranges), strict=True)]
    highs = [max(channel) for channel in zip(*(batch["high"] for batch in ranges), strict=True)]
    fault = _fault(tally, lows, highs) if ranges else None
    if fault is None:
        return None
    what, fix = fault
    span = f"{figure(min(lows))} to {figure(max(highs))}"
    return Finding("value-range", f"The pictures in field {ranges[0]['field']} {what}. They run from {span}.", fix)


def not_finite(tally: Tally, role: str) -> Finding | None:
    if not tally.not_finite:
        return None
    first = tally.not_finite[0]
    where = f", first in sample {first['sample']}" if "sample" in first else ""
    return Finding(
        "value-range",
        f"Field {first['field']} holds {first['what']}{where}. "
        f"That was in {len(tally.not_finite)} of the {tally.checked} batches checked.",
        "Look for missing values in the data, a division by a zero deviation, or the logarithm of zero.",
    )
