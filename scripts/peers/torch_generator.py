"""The paper's generator in PyTorch, with seeded weights, for the translation benchmark.

Exports it to the ONNX file that is named, and prints "ready". Then, for each line on
stdin with a mode and a number, it prints the seconds that so many warm forward passes
of one 256x256 image take.
With --rate it only prints how many it makes in a second.
"""

import argparse
import copy
import sys
import time
import warnings

import torch
from torch import Tensor, nn

MODES = {
    "eager": (torch.float32, torch.contiguous_format),
    "channels-last": (torch.float32, torch.channels_last),
    "bfloat16": (torch.bfloat16, torch.contiguous_format),
    "bfloat16-channels-last": (torch.bfloat16, torch.channels_last),
}


def mirrored(channels_in: int, channels_out: int, kernel: int) -> nn.Sequential:
    return nn.Sequential(
        nn.ReflectionPad2d(kernel // 2), nn.Conv2d(channels_in, channels_out, kernel)
    )


def rectified(layer: nn.Module, channels: int) -> nn.Sequential:
    return nn.Sequential(layer, nn.InstanceNorm2d(channels), nn.ReLU(inplace=True))


class Residual(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.layers(x)
        return x + change


def generator() -> nn.Sequential:
    """Nine residual blocks and 64 filters, started as CycleGAN starts them."""
    layers: list[nn.Module] = [rectified(mirrored(3, 64, 7), 64)]
    for width in (64, 128):
        layers.append(rectified(nn.Conv2d(width, 2 * width, 3, 2, 1), 2 * width))
    for _ in range(9):
        first, second = mirrored(256, 256, 3), mirrored(256, 256, 3)
        layers.append(Residual(rectified(first, 256), second, nn.InstanceNorm2d(256)))
    for width in (128, 64):
        up = nn.ConvTranspose2d(2 * width, width, 3, 2, 1, output_padding=1)
        layers.append(rectified(up, width))
    network = nn.Sequential(*layers, mirrored(64, 3, 7), nn.Tanh())
    for weights in network.parameters():
        if weights.dim() > 1:
            nn.init.normal_(weights, std=0.02)
    return network.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("onnx", nargs="?")
    parser.add_argument("--rate", action="store_true")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--batch", type=int, default=1)
    options = parser.parse_args()
    torch.manual_seed(1)
    network, image = generator(), torch.rand(options.batch, 3, 256, 256) * 2 - 1
    if options.device == "cuda" and not torch.cuda.is_available():
        sys.exit("This PyTorch finds no CUDA device.")
    if options.onnx:
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(network, (image,), options.onnx, dynamo=False)
    network.to(options.device)

    def forward() -> None:
        # Bringing the result back waits for a GPU to finish.
        network(image.to(options.device)).cpu()

    with torch.inference_mode():
        forward()
        if options.rate:
            done, start = 0, time.perf_counter()
            while time.perf_counter() - start < 3:
                forward()
                done += options.batch
            rate = done / (time.perf_counter() - start)
            print(f"{rate:.1f} pictures a second, eager, version {torch.__version__}.")
            return
        print("ready", flush=True)
        for line in sys.stdin:
            mode, passes = line.split()
            kind, layout = MODES[mode]
            converted = copy.deepcopy(network).to(kind, memory_format=layout)
            given = image.to(kind, memory_format=layout)
            converted(given.to(options.device)).cpu()
            start = time.perf_counter()
            for _ in range(int(passes)):
                converted(given.to(options.device)).cpu()
            print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main()
