"""Export an Inception-v3 with random weights for app/realism/distance/peer_test.go.

Reads a JSON job on stdin: where to write the network, and two lists of pictures.
Prints PyTorch's pooled features of each picture, prepared as pytorch-fid does.
"""

import importlib.util
import json
import sys
from typing import Any

import numpy as np
import torch
from PIL import Image

SIDE = 299


def prepared(path: str) -> Any:
    pixels = torch.tensor(np.asarray(Image.open(path).convert("RGB"))) / 255
    batch = pixels.permute(2, 0, 1)[None]
    return 2 * torch.nn.functional.interpolate(batch, SIDE, mode="bilinear") - 1


def answer(job: dict[str, Any]) -> dict[str, Any]:
    import torchvision

    torch.manual_seed(1)
    network = torchvision.models.inception_v3(aux_logits=False, init_weights=False)
    network.fc = torch.nn.Identity()
    for module in network.modules():
        if isinstance(module, torch.nn.Conv2d):  # keeps the pictures apart at any depth
            torch.nn.init.kaiming_normal_(module.weight)
    network.eval()
    example = (torch.zeros(1, 3, SIDE, SIDE),)
    torch.onnx.export(network, example, job["network"], dynamo=False)
    with torch.no_grad():
        reference, other = (
            [network(prepared(path))[0].tolist() for path in paths]
            for paths in job["pictures"]
        )
    return {"features": reference, "other": other}


if __name__ == "__main__":
    installed = importlib.util.find_spec("torchvision") is not None
    json.dump(answer(json.load(sys.stdin)) if installed else {}, sys.stdout)
