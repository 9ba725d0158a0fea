"""How much of a wait left the GPU with nothing to do.

One event is queued as the wait begins, and one as it ends. The first completes when the GPU has finished the work
before it, so the time between the two is idle time. They are read later, once done: nothing here waits for the GPU.
"""

from collections import deque
from typing import Any

from ..events import harmless


class IdleTimer:
    def __init__(self, torch: Any) -> None:
        self._torch = torch
        self._pending: deque[tuple[Any, Any, bool]] = deque(maxlen=1024)
        self._began: Any = None
        self._stream: Any = None

    def _busy_stream(self) -> Any:
        cuda = self._torch.cuda
        if not cuda.is_initialized():
            return None
        # An event on a device that the script has not used would make a context there, which takes its memory.
        devices = [cuda.current_device(), *range(cuda.device_count())]
        device = next((device for device in devices if self._torch._C._cuda_hasPrimaryContext(device)), None)
        if device is None or (device == devices[0] and cuda.is_current_stream_capturing()):
            return None
        return cuda.current_stream(device)

    def _mark(self) -> Any:
        event = self._torch.cuda.Event(enable_timing=True)
        event.record(self._stream)
        return event

    @harmless
    def begin(self) -> None:
        self._began = None
        self._stream = self._busy_stream()
        if self._stream is not None:
            self._began = self._mark()

    @harmless
    def end(self, counted: bool) -> bool:
        """Whether this wait is being timed on the GPU."""
        if self._began is None:
            return False
        self._pending.append((self._began, self._mark(), counted))
        return True

    @harmless
    def finished(self) -> float:
        """The idle seconds of the counted waits that the GPU has passed since the last call."""
        seconds = 0.0
        while self._stream is not None and self._pending and self._pending[0][1].query():
            began, ended, counted = self._pending.popleft()
            seconds += counted * began.elapsed_time(ended) / 1000
        return seconds
