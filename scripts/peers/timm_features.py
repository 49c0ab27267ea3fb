"""Run timm's DINOv2 or Inception-v3 for app/realism/distance/peer_test.go.

Reads a JSON job on stdin: a safetensors file, and image files of the network's size.
Prints each image's features.
"""

import json
import sys
from typing import Any

import numpy as np
import timm
import torch
from PIL import Image
from safetensors.torch import load_file


def features(job: dict[str, Any]) -> Any:
    weights = load_file(job["weights"])
    network: Any
    if "pos_embed" in weights:
        network = timm.create_model("vit_small_patch14_dinov2", dynamic_img_size=True)
    else:
        network = timm.create_model("inception_v3.tv_in1k", num_classes=0)
    missing, _ = network.load_state_dict(weights, strict=False)
    assert not missing, missing
    pixels = np.stack([Image.open(path).convert("RGB") for path in job["pictures"]])
    colours = torch.tensor(pixels).permute(0, 3, 1, 2) / 255
    mean, deviation = (
        torch.tensor(network.pretrained_cfg[key]).view(1, 3, 1, 1)
        for key in ("mean", "std")
    )
    with torch.no_grad():
        return network.eval()((colours - mean) / deviation).tolist()


if __name__ == "__main__":
    json.dump({"features": features(json.load(sys.stdin))}, sys.stdout)
