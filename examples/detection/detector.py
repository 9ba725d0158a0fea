"""Trains a tiny Faster R-CNN from scratch for a few steps, fed by the Batchscope client.

pip install engine/python
python examples/detection/detector.py /data/coco
python examples/detection/detector.py /data/voc --label-offset 1
"""

import argparse
from itertools import islice
from pathlib import Path

import torch
from batchscope import Loader, for_detectors
from torch import nn
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.ops import MultiScaleRoIAlign

CONFIG = Path(__file__).with_name("loader.json")
SIDE = 160


class Backbone(nn.Sequential):
    out_channels = 16

    def __init__(self) -> None:
        super().__init__(nn.Conv2d(3, 8, 5, 4, 2), nn.ReLU(), nn.Conv2d(8, self.out_channels, 5, 4, 2), nn.ReLU())


def tiny_detector(classes: int) -> nn.Module:
    detector: nn.Module = FasterRCNN(
        Backbone(),
        classes,
        min_size=SIDE,
        max_size=SIDE,
        rpn_anchor_generator=AnchorGenerator(((16, 48, 128),), ((0.5, 1.0, 2.0),)),
        box_roi_pool=MultiScaleRoIAlign(["0"], output_size=3, sampling_ratio=2),
        box_batch_size_per_image=32,
    )
    return detector


def main(command_line: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", help="a COCO, Pascal VOC or YOLO dataset")
    parser.add_argument("--steps", type=int, default=20, help="the most to take, within one epoch")
    parser.add_argument("--label-offset", type=int, default=0, help="1 where a class has label 0, as in VOC and YOLO")
    arguments = parser.parse_args(command_line)
    torch.manual_seed(0)
    with Loader(CONFIG, root=arguments.root) as loader:
        model = tiny_detector(len(loader.classes) + arguments.label_offset)
        optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
        for step, batch in enumerate(islice(loader, arguments.steps), 1):
            images, targets = for_detectors(batch, label_offset=arguments.label_offset)
            loss = sum(model(images, targets).values())
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            print(f"Step {step}: loss {loss.item():.3f} on {sum(len(target['boxes']) for target in targets)} objects")


if __name__ == "__main__":
    main()
