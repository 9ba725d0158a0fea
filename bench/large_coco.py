"""Usage: large_coco.py write FILE OBJECTS | measure COMMAND... The second prints what the command took."""

import json
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

OBJECTS_AN_IMAGE = 7.27
SHAPES = 1000


def write(file: Path, objects: int) -> None:
    """With the proportions of train2017, where 860,000 objects take 450 MB."""
    draw = random.Random(0)
    images = [
        {"license": 1, "file_name": f"{number:012}.jpg", "height": 480, "width": 640, "id": number, "url": "x" * 180}
        for number in draw.sample(range(600_000), round(objects / OBJECTS_AN_IMAGE))
    ]
    polygons = [[round(draw.uniform(0, 480), 2) for _ in range(2 * draw.randint(5, 45))] for _ in range(SHAPES)]
    annotations = [
        {
            "segmentation": [draw.choice(polygons)],
            "area": draw.uniform(1, 9999),
            "iscrowd": 0,
            "image_id": draw.choice(images)["id"],
            "bbox": [round(draw.uniform(1, 240), 2) for _ in range(4)],
            "category_id": draw.randint(1, 80),
            "id": number,
        }
        for number in range(objects)
    ]
    categories = [{"id": number, "name": f"class {number}"} for number in range(1, 81)]
    content = {"images": images, "annotations": annotations, "categories": categories}
    file.write_text(json.dumps(content, separators=(",", ":")))
    print(json.dumps([image["file_name"] for image in images]))


def measure(command: list[str]) -> None:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"output": output, "seconds": seconds, "bytes": peak}))


if sys.argv[1] == "write":
    write(Path(sys.argv[2]), int(sys.argv[3]))
else:
    measure(sys.argv[2:])
