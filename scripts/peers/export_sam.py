"""Exports a SAM of Hugging Face's transformers as the two ONNX files that Sonolens takes for a click assistant.

    export_sam.py facebook/sam-vit-base FOLDER

They have the names, inputs and outputs of the transformers.js exports. It needs torch, transformers and onnx.
"""

import sys
from pathlib import Path
from typing import Any

import torch
from transformers import SamModel


class Encoder(torch.nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, sam: Any) -> None:
        super().__init__()
        self.sam = sam

    def forward(self, pixels: Any) -> tuple[Any, Any]:
        return self.sam.vision_encoder(pixels)[0], self.sam.get_image_wide_positional_embeddings()


class Decoder(torch.nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, sam: Any) -> None:
        super().__init__()
        self.sam = sam

    def forward(self, points: Any, labels: Any, embedding: Any, positions: Any) -> tuple[Any, Any]:
        sparse, dense = self.sam.prompt_encoder(points, labels, None, None)
        masks, scores = self.sam.mask_decoder(embedding, positions, sparse, dense, True)[:2]
        return scores, masks


def main(name: str, folder: Path) -> None:
    sam = SamModel.from_pretrained(name, attn_implementation="eager").eval()
    folder.mkdir(parents=True, exist_ok=True)
    embeddings = ["image_embeddings", "image_positional_embeddings"]
    embedding = torch.zeros(1, 256, 64, 64)
    with torch.no_grad():
        torch.onnx.export(
            Decoder(sam).eval(),
            (torch.ones(1, 1, 2, 2), torch.ones(1, 1, 2, dtype=torch.int64), embedding, embedding + 1),
            folder / "prompt_encoder_mask_decoder.onnx",
            input_names=["input_points", "input_labels", *embeddings],
            output_names=["iou_scores", "pred_masks"],
            dynamic_axes={"input_points": {2: "points"}, "input_labels": {2: "points"}},
            opset_version=17,
            dynamo=False,
        )
        torch.onnx.export(
            Encoder(sam).eval(),
            (torch.zeros(1, 3, 1024, 1024),),
            folder / "vision_encoder.onnx",
            input_names=["pixel_values"],
            output_names=embeddings,
            opset_version=17,
            dynamo=False,
        )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
