"""torchaudio's transforms, with its results and its draws, in plain torch. Time is the last axis."""

import functools
import math
from dataclasses import dataclass

import torch
import torch.nn.functional as F

from .clips import Clip
from .ops import pad_or_trim


def mono(sound: Clip | torch.Tensor) -> Clip | torch.Tensor:
    if isinstance(sound, Clip):
        return Clip(sound.samples.mean(0, keepdim=True), sound.rate)
    return sound.float().mean(0, keepdim=True) if sound.ndim > 1 else sound.float()


@dataclass(frozen=True)
class Resample:
    new_freq: int
    #: For a tensor. A `Clip` has its own.
    orig_freq: int = 0
    resampling_method: str = "sinc_interp_hann"
    lowpass_filter_width: int = 6
    rolloff: float = 0.99
    beta: float = 14.769656459379492

    def __call__(self, sound: Clip | torch.Tensor) -> torch.Tensor:
        samples, rate = sound if isinstance(sound, Clip) else (sound.float(), self.orig_freq)
        length = self._length(samples.shape[-1], rate)
        if rate == self.new_freq or length == 0:
            return samples
        weights, stride, reach = _sinc_filter(self, rate)
        padded = F.pad(samples.reshape(-1, 1, samples.shape[-1]), (reach, reach + stride))
        phases = F.conv1d(padded, weights[:, None], stride=stride)
        return phases.mT.reshape(*samples.shape[:-1], -1)[..., :length]

    def real_shape(self, shape: list[int]) -> list[int]:
        return [*shape[:-1], self._length(shape[-1], self.orig_freq)]

    def _length(self, frames: int, rate: int) -> int:
        """torchaudio rounds it to float32 first."""
        exact = self.new_freq * frames / rate
        return frames if rate == self.new_freq else min(math.ceil(torch.tensor(exact)), int(exact) + 1)


@functools.lru_cache(maxsize=16)
def _sinc_filter(op: Resample, rate: int) -> tuple[torch.Tensor, int, int]:
    """A row of weights for each phase, how many frames a round of phases spans, and how far the weights reach back."""
    divisor = math.gcd(rate, op.new_freq)
    stride, phases = rate // divisor, op.new_freq // divisor
    cutoff = min(stride, phases) * op.rolloff
    reach = math.ceil(op.lowpass_filter_width * stride / cutoff)
    times = torch.arange(-reach, reach + stride, dtype=torch.float64) / stride
    crossings = (times - torch.arange(phases, dtype=torch.float32)[:, None] / phases) * cutoff
    place = (crossings / op.lowpass_filter_width).clamp(-1, 1)
    if op.resampling_method == "sinc_interp_hann":
        window = torch.cos(place * math.pi / 2) ** 2
    else:
        window = torch.i0(op.beta * (1 - place**2).sqrt()) / torch.i0(place.new_tensor(op.beta))
    return (crossings.sinc() * window * (place.abs() < 1) * cutoff / stride).float(), stride, reach


@dataclass(frozen=True)
class MelSpectrogram:
    sample_rate: int
    n_fft: int
    win_length: int
    hop_length: int
    n_mels: int
    f_max: float
    f_min: float = 0
    pad: int = 0
    power: float = 2
    normalized: bool | str = False
    center: bool = True
    pad_mode: str = "reflect"
    norm: str | None = None
    mel_scale: str = "htk"

    def __call__(self, sound: torch.Tensor) -> torch.Tensor:
        window = torch.hann_window(self.win_length)
        if self.normalized:
            window /= math.sqrt(self.n_fft) if self.normalized == "frame_length" else window.norm()
        rows = F.pad(sound.float(), (self.pad, self.pad)).reshape(math.prod(sound.shape[:-1]), -1)
        spectrum = torch.stft(
            rows, self.n_fft, self.hop_length, self.win_length, window, self.center, self.pad_mode, return_complex=True
        )
        mels = self._bands @ (spectrum.real**2 + spectrum.imag**2) ** (self.power / 2)
        return mels.reshape(*sound.shape[:-1], *mels.shape[-2:])

    def real_shape(self, shape: list[int]) -> list[int]:
        frames = shape[-1] + 2 * (self.pad + self.center * (self.n_fft // 2))
        return [*shape[:-1], self.n_mels, shape[-1] and max(0, 1 + (frames - self.n_fft) // self.hop_length)]

    @functools.cached_property
    def _bands(self) -> torch.Tensor:
        """Triangles, evenly spaced in mels. Slaney's scale is linear up to 1 kHz, which is 15 mels."""
        ends, step = torch.tensor([self.f_min, self.f_max], dtype=torch.float64), math.log(6.4) / 27
        places = torch.linspace(0, 1, self.n_mels + 2, dtype=torch.float64)
        if self.mel_scale == "htk":
            low, high = (ends / 700).log1p()
            edges = 700 * low.lerp(high, places).expm1()
        else:
            low, high = torch.where(ends < 1000, ends * 15 / 1000, 15 + (ends / 1000).log() / step)
            mels = low.lerp(high, places)
            edges = torch.where(mels < 15, mels * 1000 / 15, 1000 * (step * (mels - 15)).exp())
        hertz = torch.linspace(0, self.sample_rate // 2, self.n_fft // 2 + 1, dtype=torch.float64)
        start, peak, end = edges[:-2, None], edges[1:-1, None], edges[2:, None]
        bands = torch.minimum((hertz - start) / (peak - start), (end - hertz) / (end - peak)).clamp(min=0)
        return (bands * 2 / (end - start) if self.norm else bands).float()


def amplitude_to_db(values: torch.Tensor, stype: str = "power", top_db: float | None = None) -> torch.Tensor:
    decibels = (10 if stype == "power" else 20) * values.float().clamp(min=1e-10).log10()
    if top_db is None or not decibels.numel():
        return decibels
    return decibels.maximum(decibels.amax(list(range(-min(3, values.ndim), 0)), keepdim=True) - top_db)


def mask_band(
    values: torch.Tensor, axis: int, mask_param: int, iid_masks: bool = False, p: float = 1, mask_value: float = 0
) -> torch.Tensor:
    """Masks time along axis -1, and frequency along -2."""
    length = values.shape[axis]
    widest = mask_param if p == 1 else min(mask_param, int(length * p))
    if widest < 1:
        return values
    masks = (*values.shape[:-2], 1, 1) if iid_masks else (1, 1)
    size = torch.rand(masks) * widest
    start = (torch.rand(masks) * (length - size)).long()
    places = torch.arange(length).view((1, -1) if axis == -1 else (-1, 1))
    return values.masked_fill((places >= start) & (places < start + size.long()), mask_value)


def random_time_crop(values: torch.Tensor, length: int, value: float = 0) -> torch.Tensor:
    spare = values.shape[-1] - length
    start = int(torch.randint(spare + 1, ())) if spare > 0 else 0
    return pad_or_trim(values[..., start:], length, -1, value)
