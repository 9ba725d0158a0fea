"""Turns the engine's description of a value into a tensor, an array or a plain Python value."""

import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._ring import Lease

_STORED_AS = {"bool32": "uint32", "bfloat16": "uint16", "qint8": "int8"}


def import_torch(required: bool) -> Any:
    try:
        return importlib.import_module("torch")
    except ImportError:
        if required:
            raise
        return None


class ValueReader:
    """Makes torch tensors if it is given the torch module, and otherwise NumPy arrays."""

    def __init__(self, torch: Any, pin_memory: bool) -> None:
        self._torch = torch
        self._pin_memory = pin_memory and torch is not None and torch.cuda.is_available()

    def read(self, value: Any, lease: Lease) -> Any:
        if isinstance(value, list):
            return [self.read(item, lease) for item in value]
        if not isinstance(value, dict):
            return value
        if "record" in value:
            return {name: self.read(item, lease) for name, item in value["record"].items()}
        if "number" in value:
            return (float if value["float"] else int)(value["number"])
        stored = lease.read(value["offset"], value["byteLength"])
        return self._tensor(value, stored) if "dtype" in value else stored.tobytes()

    def _tensor(self, value: dict[str, Any], stored: NDArray[np.uint8]) -> Any:
        dtype, torch = value["dtype"], self._torch
        array = stored.view(_STORED_AS.get(dtype, dtype)).reshape(value["shape"])
        if dtype == "bool32":
            array = array.astype(bool)
        elif dtype == "qint8":
            quantization = value["quantization"]
            array = np.asarray((array.astype(float) - quantization["zeroPoint"]) * quantization["scale"], np.float32)
        elif dtype == "bfloat16" and torch is None:
            array = np.asarray(array.astype(np.uint32) << np.uint32(16)).view(np.float32)
        if torch is None:
            return array
        if dtype == "bfloat16":
            tensor = torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
        else:
            tensor = torch.from_numpy(array)
        return tensor.pin_memory() if self._pin_memory else tensor
