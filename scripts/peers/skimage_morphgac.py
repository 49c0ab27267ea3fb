"""Time scikit-image's MorphGAC for segmenter/peertest.

Reads a JSON list of jobs on stdin, fails unless each gives the job's mask, and prints the
mean seconds that the edge map and the evolution took, without reading files.
"""

import json
import sys
import time
from typing import Any

import numpy as np
from PIL import Image
from skimage.segmentation import morphsnakes

# scikit-image keeps the smoothing's alternation in a global, which each job must start afresh.
snakes: Any = morphsnakes


def restart_smoothing() -> None:
    snakes._curvop = snakes._fcycle(
        [
            lambda u: snakes.sup_inf(snakes.inf_sup(u)),
            lambda u: snakes.inf_sup(snakes.sup_inf(u)),
        ]
    )


def run(job: dict[str, Any]) -> float:
    params = job["params"]
    scan = np.asarray(Image.open(job["image"]).convert("L")) / 255
    restart_smoothing()
    started = time.perf_counter()
    found = snakes.morphological_geodesic_active_contour(
        snakes.inverse_gaussian_gradient(scan, params["alpha"], params["sigma"]),
        params["iterations"],
        snakes.disk_level_set(
            scan.shape, center=(job["y"], job["x"]), radius=params["radius"]
        ),
        smoothing=params["smoothing"],
        threshold="auto" if params["auto_threshold"] else params["threshold"],
        balloon=params["balloon"],
    )
    seconds = time.perf_counter() - started
    if not np.array_equal(found > 0, np.asarray(Image.open(job["mask"])) > 0):
        sys.exit(f"scikit-image gives another mask with {params}")
    return seconds


if __name__ == "__main__":
    print(np.mean([run(job) for job in json.load(sys.stdin)]))
