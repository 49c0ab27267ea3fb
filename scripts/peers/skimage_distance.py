"""Compute distances with NumPy, SciPy and scikit-image for app/realism/distance/peer_test.go.

Reads one JSON job on stdin and prints a JSON answer. A job is two tables of features,
or two lists of 224x224 grey pictures, whose radiomic features are computed first.
"""

import json
import sys
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import linalg, special
from skimage.feature import graycomatrix, graycoprops

Array = NDArray[Any]
LEVELS = 32


def frechet(a: Array, b: Array) -> float:
    """The textbook formula, with a matrix square root."""
    first, second = np.cov(a, rowvar=False), np.cov(b, rowvar=False)
    shift = a.mean(0) - b.mean(0)
    root = linalg.sqrtm(first @ second)
    return float(shift @ shift + np.trace(first + second) - 2 * np.trace(root).real)


def kernel(a: Array, b: Array) -> float:
    def mean(x: Array, y: Array) -> float:
        values = (x @ y.T / x.shape[1] + 1) ** 3
        return float((values[~np.eye(len(x), dtype=bool)] if x is y else values).mean())

    return mean(a, a) + mean(b, b) - 2 * mean(a, b)


def first_order(band: Array) -> list[float]:
    shares = np.bincount(band.ravel(), minlength=LEVELS) / band.size
    mean = shares @ np.arange(LEVELS)
    second, third, fourth = (
        shares @ (np.arange(LEVELS) - mean) ** n for n in (2, 3, 4)
    )
    entropy = special.entr(shares).sum()
    return [mean, second**0.5, third / second**1.5, fourth / second**2, entropy]


def cooccurrence(band: Array) -> list[float]:
    angles = np.arange(4) * np.pi / 4
    matrix = graycomatrix(band, [1], angles, LEVELS, symmetric=True, normed=True)
    names = ("contrast", "homogeneity", "ASM", "correlation", "entropy")
    return [graycoprops(matrix, name).mean() for name in names]


def row_runs(band: Array) -> list[Any]:
    begins = np.ones(band.shape, bool)
    np.not_equal(band[:, 1:], band[:, :-1], out=begins[:, 1:])
    starts = np.flatnonzero(begins)
    by_level = np.bincount(band.ravel()[starts]) / len(starts)
    by_length = np.bincount(np.diff(starts, append=band.size))[1:] / len(starts)
    squares = np.arange(1, len(by_length) + 1) ** 2
    return [
        (by_length / squares).sum(),
        by_length @ squares,
        by_level @ by_level,
        by_length @ by_length,
        len(starts) / band.size,
    ]


def radiomic(path: str) -> Array:
    picture = np.asarray(Image.open(path).convert("L"))
    bands, coarse = [picture // (256 // LEVELS)], picture.astype(np.int16)
    for _ in range(2):
        p, q, r, s = (coarse[y::2, x::2] for y in (0, 1) for x in (0, 1))
        coarse = (p + q + r + s + 2) >> 2
        for change in (p + q - r - s, p - q + r - s, p - q - r + s):
            bands.append(np.minimum(np.abs(change) >> 1, LEVELS - 1).astype(np.uint8))
    families: list[Any] = []
    for band in bands:
        runs = np.mean([row_runs(band), row_runs(np.ascontiguousarray(band.T))], 0)
        families += [first_order(band), cooccurrence(band), runs]
    return np.concatenate(families)


def answer(job: dict[str, Any]) -> dict[str, Any]:
    if "reference" in job:
        a, b = np.array(job["reference"]), np.array(job["other"])
        return {"frechet": frechet(a, b), "kernel": kernel(a, b)}
    start = time.perf_counter()
    a, b = (np.array([radiomic(path) for path in paths]) for paths in job["pictures"])
    units = a.std(0, ddof=1)
    distance = frechet(a / units, b / units)
    seconds = time.perf_counter() - start
    return {"frechet": distance, "features": a.tolist(), "seconds": seconds}


if __name__ == "__main__":
    json.dump(answer(json.load(sys.stdin)), sys.stdout)
