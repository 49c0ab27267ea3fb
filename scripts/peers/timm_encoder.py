"""Run timm's DINOv2 for inference/train/encoder_test.go.

Reads a JSON job on stdin: a safetensors file, a number of blocks, and a square grey
picture with values from -1 to 1. Prints the patches' normalised features after them.
"""

import json
import math
import sys
from typing import Any

import timm
import torch
from safetensors.torch import load_file

PATCH, HEAD = 14, 64


def features(job: dict[str, Any]) -> Any:
    weights = load_file(job["weights"])
    _, tokens, width = weights["pos_embed"].shape
    network: Any = timm.create_model(
        "vit_small_patch14_dinov2",
        img_size=PATCH * math.isqrt(tokens - 1),
        embed_dim=width,
        num_heads=width // HEAD,
        depth=job["blocks"],
        dynamic_img_size=True,
        final_norm=False,
    )
    missing, _ = network.load_state_dict(weights, strict=False)
    assert not missing, missing
    side = math.isqrt(len(job["picture"]))
    grey = (torch.tensor(job["picture"]).view(1, 1, side, side) + 1) / 2
    grey = torch.nn.functional.interpolate(grey, side // 16 * PATCH, mode="bilinear")
    mean, deviation = (
        torch.tensor(network.pretrained_cfg[key]).view(1, 3, 1, 1)
        for key in ("mean", "std")
    )
    with torch.no_grad():
        patches = network.eval().forward_features((grey - mean) / deviation)[0, 1:]
    normalised = torch.nn.functional.layer_norm(patches, (width,), eps=1e-6)
    return normalised.T.flatten().tolist()


if __name__ == "__main__":
    json.dump(features(json.load(sys.stdin)), sys.stdout)
