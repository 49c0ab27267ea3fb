"""Compute scores and statistics with SciPy for segmenter/metrics/peer_test.go.

Reads a JSON list of jobs on stdin and prints a JSON list of answers. A job is two masks,
each as base64 of one byte a pixel, or a list of paired differences.
"""

import base64
import json
import sys
from typing import Any

import numpy as np
from scipy import ndimage, spatial, stats


def scores(job: dict[str, Any]) -> dict[str, float]:
    reference, found = (
        np.frombuffer(base64.b64decode(job[name]), np.uint8).reshape(job["shape"]) > 0
        for name in ("reference", "found")
    )
    rims = [mask & ~ndimage.binary_erosion(mask) for mask in (reference, found)]
    distances = [
        ndimage.distance_transform_edt(~target, sampling=job["spacing"])[source]
        for source, target in (rims, rims[::-1])
    ]
    shift = np.subtract(
        ndimage.center_of_mass(reference), ndimage.center_of_mass(found)
    )
    return {
        "dice": 1 - spatial.distance.dice(reference.ravel(), found.ravel()),
        "iou": 1 - spatial.distance.jaccard(reference.ravel(), found.ravel()),
        "precision": reference[found].mean(),
        "recall": found[reference].mean(),
        "center_error_pct": 100 * np.hypot(*shift) / np.hypot(*job["shape"]),
        "area_index_pct": 100 * abs(reference.mean() - found.mean()),
        "hd95": max(np.percentile(one_way, 95) for one_way in distances),
        "msd": np.concatenate(distances).mean(),
    }


def statistics(differences: list[float]) -> dict[str, float]:
    interval = stats.bootstrap(
        (differences,), np.mean, method="percentile", rng=1
    ).confidence_interval
    test = stats.permutation_test(
        (differences,), np.mean, permutation_type="samples", n_resamples=1 << 15, rng=1
    )
    return {"low": interval.low, "high": interval.high, "p": test.pvalue}


if __name__ == "__main__":
    answers = [
        statistics(job["differences"]) if "differences" in job else scores(job)
        for job in json.load(sys.stdin)
    ]
    json.dump(answers, sys.stdout)
