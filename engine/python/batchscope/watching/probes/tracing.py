"""Splits one sample's time into stages and lines, with Python's trace function. Only a few samples pay for that."""

import functools
import linecache
import re
import sys
from collections import defaultdict
from types import CodeType, FrameType
from typing import Any, NamedTuple

from ..events import Event, clock, harmless
from .code import is_users
from .transforms import is_random, is_transform, members_of, name_of

#: Matched against "module:function".
_READER = re.compile(
    r"PIL\.Image:open$|PIL\.(?!Image:)\w+:load$|torchvision\.datasets\.folder:\w+_loader$|pathlib[\w.]*:read_"
    r"|(numpy|torch|torchaudio|librosa|nibabel|safetensors|json)\b[\w.]*:(loads?|loadtxt|load_file)$"
    r"|datasets\.[\w.]+:(decode_example|query_table|extract_(row|batch))$|webdataset\.autodecode:"
    r"|(torchvision\.io|pandas\.io|skimage\.io|scipy\.io|soundfile|h5py|imageio|tifffile|torchcodec|decord|pydicom"
    r"|zarr|rasterio|pyarrow|fsspec|gzip|tarfile|zipfile|wave)[.:]"
)
#: Readers that are written in C make no frame, so only the line that calls them tells.
_READING_LINE = re.compile(r"imread|imdecode|\bopen\(|\.read\w*\(|fromfile\(|pickle\.load")
_SEEDS = re.compile(r"seed(_all|_everything)?\(|set_?(rng_)?state\(")
_DRAWS = re.compile(r"\b(rand\w*|uniform_?|normal_?|gauss|choices?|integers|bernoulli_?|multinomial|permutation)\(")
_DATASET_METHODS = ("__getitem__", "__getitems__", "__iter__")
#: A sample that loops for longer than this is not followed to its end.
_MOST_EVENTS = 40_000

#: Its kind, and a transform's name or a line's file and number.
Place = tuple[str, str, int]
_REST: Place = ("rest", "", 0)
_READ: Place = ("read", "", 0)


class _Code(NamedTuple):
    reads: bool
    callable: bool
    by_line: bool
    #: What running it shows: "seeds", "draws" or "asksWorker".
    signs: frozenset[str]


_PLAIN = _Code(False, False, False, frozenset())
#: By `id`, since hashing a code object is slow. The list keeps those ids taken.
_known: dict[int, _Code] = {}
_classified: list[CodeType] = []


def _classify(frame: FrameType) -> _Code:
    code, module = frame.f_code, str(frame.f_globals.get("__name__"))
    _classified.append(code)
    own, signs = is_users(code.co_filename), set()
    if own:
        lines = {line for _, _, line in code.co_lines() if line}
        source = "".join(linecache.getline(code.co_filename, line).split("#")[0] for line in lines)
        signs = {sign for sign, pattern in (("seeds", _SEEDS), ("draws", _DRAWS)) if pattern.search(source)}
    elif code.co_name in ("manual_seed", "set_rng_state", "setstate", "set_random_seed"):
        signs = {"seeds"}
    elif code.co_name == "get_worker_info":
        signs = {"asksWorker"}
    dataset_method = code.co_name in _DATASET_METHODS and module.startswith(("torchvision.datasets", "datasets."))
    found = _Code(
        reads=not own and _READER.match(f"{module}:{code.co_name}") is not None,
        callable=code.co_name in ("__call__", "forward") and code.co_argcount > 0,
        by_line=own or dataset_method,
        signs=frozenset(signs),
    )
    return _PLAIN if found == _PLAIN else found


@functools.cache
def _source(file: str, line: int) -> str:
    return linecache.getline(file, line).strip()[:160]


class Tracer:
    def __init__(self) -> None:
        self._spent: defaultdict[Place, float] = defaultdict(float)
        self._signs: set[str] = set()
        self._random: set[str] = set()
        #: Each followed frame, the place to go back to, and its members if it is a container's.
        self._stack: list[tuple[FrameType, Place, dict[int, Any]]] = []
        self._place = _REST
        self._since = 0.0
        self._events = 0

    def start(self) -> bool:
        """A debugger or a coverage tool keeps its place."""
        if sys.gettrace() is not None:
            return False
        self._since = clock()
        sys.settrace(self._on_call)
        return True

    def stop(self) -> None:
        if sys.gettrace() == self._on_call:
            sys.settrace(None)
        self._move(_REST)
        self._stack.clear()

    @harmless
    def summary(self) -> Event:
        stages: defaultdict[str, float] = defaultdict(float)
        lines: list[tuple[str, int, str, float]] = []
        for (kind, name, line), seconds in self._spent.items():
            if line and _READING_LINE.search(_source(name, line)):
                kind = "read"
            elif line:
                lines.append((name, line, _source(name, line), seconds))
            stages[f"{kind}:{name if kind == 'transform' else ''}"] += seconds
        signs = self._signs | ({"cut"} if self._events > _MOST_EVENTS else set())
        lines.sort(key=lambda entry: entry[3], reverse=True)
        return {"stages": stages, "lines": lines[:8], "signs": sorted(signs), "random": sorted(self._random)}

    def _move(self, place: Place) -> None:
        self._spent[self._place] += clock() - self._since
        self._place = place
        self._since = clock()

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        self._events += 1
        if self._events > _MOST_EVENTS:
            return sys.settrace(None)
        return None if _known.get(id(frame.f_code)) is _PLAIN else self._enter(frame)

    @harmless
    def _enter(self, frame: FrameType) -> Any:
        before = self._place
        self._move(before)
        code = _known.get(id(frame.f_code)) or _known.setdefault(id(frame.f_code), _classify(frame))
        self._signs |= code.signs
        owner = frame.f_locals.get(frame.f_code.co_varnames[0]) if code.callable else None
        members = members_of(owner) if code.callable and before != _READ else []
        frame.f_trace_lines = bool(members)
        if members:
            if [type(member).__name__ for member in members].count("Normalize") > 1:
                self._signs.add("normalisesTwice")
        elif code.reads and before != _READ:
            self._place = _READ
        elif before[0] == "rest" and code.callable and is_transform(owner):
            self._place = self._transform(owner)
        elif before[0] == "rest" and code.by_line:
            frame.f_trace_lines = True
            self._place = ("rest", frame.f_code.co_filename, frame.f_lineno)
        else:
            frame.f_trace_lines = True
            self._since = clock()
            return None
        self._stack.append((frame, before, {id(member): member for member in members}))
        self._since = clock()
        return self._on_frame

    def _transform(self, transform: Any) -> Place:
        name = name_of(transform)
        if name not in self._random and is_random(transform):
            self._random.add(name)
        return ("transform", name, 0)

    @harmless
    def _on_frame(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not self._stack or self._stack[-1][0] is not frame:
            return None
        self._move(self._place)
        _, before, members = self._stack[-1]
        self._events += 1
        if event == "return":
            # A generator's frame lives on.
            frame.f_trace, frame.f_trace_lines = None, True
            self._stack.pop()
            self._place = before
        elif self._events > _MOST_EVENTS:
            sys.settrace(None)
        elif members:
            # The loop's variable names the member at work, even one that is written in C.
            member = next((members[id(value)] for value in frame.f_locals.values() if id(value) in members), None)
            self._place = before if member is None else self._transform(member)
        elif event == "line":
            self._place = ("rest", frame.f_code.co_filename, frame.f_lineno)
        self._since = clock()
        return None
