"""Scores pairs of masks with MONAI, for segmenter/metrics. Reads jobs as JSON and writes their scores."""

import base64
import json
import sys
from typing import Any

import torch
from monai import metrics


def one_hot(text: str, shape: list[int]) -> Any:
    """A batch of one mask with one channel."""
    return torch.frombuffer(bytearray(base64.b64decode(text)), dtype=torch.uint8).reshape(1, 1, *shape) > 0


def score(job: dict[str, Any]) -> dict[str, float]:
    """Overlap and surface distances of one pair."""
    pair = one_hot(job["found"], job["shape"]), one_hot(job["reference"], job["shape"])
    options = {"include_background": True, "spacing": job["spacing"]}
    return {
        "dice": float(metrics.compute_dice(*pair)),
        "iou": float(metrics.compute_iou(*pair)),
        "hd95": float(metrics.compute_hausdorff_distance(*pair, percentile=95, **options)),
        "msd": float(metrics.compute_average_surface_distance(*pair, symmetric=True, **options)),
    }


json.dump([score(job) for job in json.load(sys.stdin)], sys.stdout)
