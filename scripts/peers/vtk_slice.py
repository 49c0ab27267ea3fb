"""Cut a folder of tagged surfaces with VTK and sample each cut into an image of tags.

Reads {"folder", "size", "planes"} from standard input, and prints the mean seconds for one
slice and each slice's pixels. A surface has no cells to probe, so a stencil samples its cut.
"""

import base64
import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkPlane
from vtkmodules.vtkFiltersCore import vtkPolyDataPlaneCutter
from vtkmodules.vtkImagingStencil import (
    vtkImageStencilToImage,
    vtkPolyDataToImageStencil,
)
from vtkmodules.vtkIOLegacy import vtkPolyDataReader


def read_cutters(folder: Path) -> dict[int, Any]:
    """Return VTK's fastest plane cutter for each surface, by its tag."""
    cutters = {}
    for path in sorted(folder.glob("*.vtk")):
        reader = vtkPolyDataReader()
        reader.SetFileName(str(path))
        reader.Update()
        cutter = vtkPolyDataPlaneCutter()
        cutter.SetInputData(reader.GetOutput())
        cutter.InterpolateAttributesOff()
        cutters[int(path.name[:2])] = cutter
    return cutters


def cut(cutters: dict[int, Any], grid: dict[str, dict[str, float]], size: int) -> NDArray[np.uint8]:
    """Return the tag at each pixel of a grid in space."""
    origin, right, down = (np.array([grid[name][axis] for axis in "XYZ"]) for name in ("Origin", "Right", "Down"))
    plane = vtkPlane()
    plane.SetOrigin(*origin)
    plane.SetNormal(*np.cross(right, down))
    to_pixels = np.stack([right, down, np.zeros(3)], axis=1) / right.dot(right)
    tags = np.zeros((size, size), np.uint8)
    for tag, cutter in cutters.items():
        cutter.SetPlane(plane)
        cutter.Update()
        outline = cutter.GetOutput()
        if outline.GetNumberOfPoints() == 0:
            continue
        points = vtk_to_numpy(outline.GetPoints().GetData())
        points[:] = (points - origin) @ to_pixels
        outline.GetPoints().Modified()
        stencil = vtkPolyDataToImageStencil()
        stencil.SetInputData(outline)
        stencil.SetOutputWholeExtent(0, size - 1, 0, size - 1, 0, 0)
        image = vtkImageStencilToImage()
        image.SetInputConnection(stencil.GetOutputPort())
        image.Update()
        tags[vtk_to_numpy(image.GetOutput().GetPointData().GetScalars()).reshape(size, size) > 0] = tag
    return tags


def main() -> None:
    """Answer one request."""
    request = json.load(sys.stdin)
    cutters = read_cutters(Path(request["folder"]))
    cut(cutters, request["planes"][-1], request["size"])  # warms up
    start = time.perf_counter()
    slices = [cut(cutters, plane, request["size"]) for plane in request["planes"]]
    seconds = (time.perf_counter() - start) / len(slices)
    json.dump({"Seconds": seconds, "Tags": [base64.b64encode(tags.tobytes()).decode() for tags in slices]}, sys.stdout)


if __name__ == "__main__":
    main()
