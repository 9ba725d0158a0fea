"""A report as plain text."""

import os
import textwrap

from .events import Event
from .wording import duration, figure, percent, plural, size

_WIDTH = 100


def _table(rows: list[list[str]]) -> list[str]:
    """The first column is words, and the others are figures."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in rows)
    return [f"  {'  '.join(row)}".rstrip() for row in cells]


def _paragraph(text: str, first: str = "  ") -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=first, subsequent_indent=" " * len(first))


def _ms(value: float) -> str:
    return duration(value / 1000)


def _ranks(loader: Event) -> list[str]:
    head = ["", "step", "wait", "waiting", "queue", "epoch start", "cores", "memory"]
    rows = [
        [
            f"rank {rank['rank']}{' (straggler)' * rank['straggler']}",
            _ms(rank["stepMs"]),
            _ms(rank["waitMs"]),
            percent(rank["waitShare"]),
            f"{rank['queueDepth']:.1f}",
            _ms(rank["epochStallMs"]),
            f"{rank['cpuCores']:.1f}",
            size(rank["memoryBytes"]),
        ]
        for rank in loader["ranks"]
    ]
    return _table([head, *rows])


def _stages(loader: Event) -> list[str]:
    total = sum(stage["msPerSample"] for stage in loader["stages"]) or 1
    rows = [["", "ms a sample", ""]]
    for stage in loader["stages"]:
        rows.append([stage["name"], f"{stage['msPerSample']:.3f}", percent(stage["msPerSample"] / total)])
        for line in loader["hotLines"][:3] if stage["kind"] == "rest" else []:
            if line["msPerSample"] > 0.05 * total:
                place = f"  {os.path.basename(line['file'])}:{line['line']} {line['code']}"
                rows.append([place[:70], f"{line['msPerSample']:.3f}", ""])
    slowest = ", ".join(f"{sample['sample']} at {_ms(sample['ms'])}" for sample in loader["slowestSamples"][:3])
    return _table(rows) + _paragraph(f"Slowest samples: {slowest}." if slowest else "")


def _loader(loader: Event) -> list[str]:
    verdict, batch = loader["verdict"], f" of {loader['batchSize']}" if loader["batchSize"] else ""
    lines = [
        f"{loader['name']}: {plural(loader['batches'], 'batch', 'batches')}{batch}, "
        f"{plural(loader['numWorkers'], 'worker')}, {figure(loader['samplesPerSecond'])} samples a second",
        *_ranks(loader),
        "",
        *_stages(loader),
        "",
        *_paragraph(f"{verdict['headline']} {verdict['evidence']}"),
    ]
    for change in verdict["changes"]:
        lines += _paragraph(change["text"], "  - ")
    for finding in loader["findings"]:
        lines += ["", *_paragraph(f"{finding['kind']}: {finding['message']}", "  ! ")]
        lines += _paragraph(finding["fix"], "    Fix: ")
    return lines


def as_text(report: Event) -> str:
    loaders = report["loaders"]
    notes = dict.fromkeys(note for loader in loaders for note in loader["verdict"]["notes"])
    blocks = [*map(_loader, loaders), list(notes)] if loaders else [["No batch has been taken."]]
    return "\n\n".join("\n".join(lines) for lines in blocks)
