"""Time pydicom on one DICOM file, for BenchmarkAgainstPydicom in viewer/scan.

Usage: pydicom_decode.py FILE

Prints the least seconds taken to read the file and decode every frame to grey
or RGB, or 0 if none of pydicom's installed plugins can decode it.
"""

import sys
import time
import warnings

import pydicom
from pydicom.pixels.processing import apply_color_lut

MIN_ROUNDS = 5
MIN_SECONDS = 0.3


def decode(path: str) -> float:
    """Decode all frames and return the seconds taken."""
    start = time.perf_counter()
    dataset = pydicom.dcmread(path)
    pixels = dataset.pixel_array
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        apply_color_lut(pixels, dataset)
    return time.perf_counter() - start


def main() -> None:
    """Print the best time for the file named on the command line."""
    warnings.simplefilter("ignore")
    times: list[float] = []
    try:
        while len(times) < MIN_ROUNDS or sum(times) < MIN_SECONDS:
            times.append(decode(sys.argv[1]))
    except (RuntimeError, NotImplementedError):
        times = [0.0]
    print(min(times))


if __name__ == "__main__":
    main()
