"""The trainer's networks and losses in PyTorch, for inference/train's peer test and benchmark.

Reads a JSON job on stdin: the settings, and a file of float32 arrays with their names and shapes.
Prints the losses and one weight's gradient or, given a number of steps, the seconds that one takes.
"""

import json
import sys
import time
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

GENERATOR_LEVELS = [0, 0, 0, 0, 1]
SEGMENTER_LEVELS = [1, 1, 1, 2]


def reflect(x: Tensor, pixels: int) -> Tensor:
    return F.pad(x, [pixels] * 4, mode="reflect")


def thin(x: Tensor) -> Tensor:
    line = torch.tensor([1.0, 2.0, 1.0]) / 4
    kernel = torch.outer(line, line).expand(x.shape[1], 1, 3, 3)
    return F.conv2d(reflect(x, 1), kernel, stride=2, groups=x.shape[1])


def unfold(x: Tensor, factor: int) -> Tensor:
    """ONNX orders the channels of a block differently from pixel_shuffle."""
    return F.pixel_shuffle(F.channel_shuffle(x, factor * factor), factor)


def fold(x: Tensor, factor: int) -> Tensor:
    return F.channel_shuffle(F.pixel_unshuffle(x, factor), x.shape[1])


def luma(x: Tensor) -> Tensor:
    return (x * torch.tensor([0.299, 0.587, 0.114]).view(1, 3, 1, 1)).sum(1, True)


def least_squares(scores: Tensor, verdict: float) -> Tensor:
    return F.mse_loss(scores, torch.full_like(scores, verdict))


class Run:
    def __init__(self, settings: dict[str, Any], arrays: dict[str, Tensor]) -> None:
        self.settings, self.arrays = settings, arrays
        self.kind = settings.get("kind", "cyclegan")
        self.published = settings["architecture"] == "resnet"
        self.antialiased = self.published and self.kind == "cut"

    def conv(self, name: str, x: Tensor, stride: int = 1, padding: int = 0) -> Tensor:
        kernel, bias = self.arrays[name + "/kernel"], self.arrays.get(name + "/bias")
        return F.conv2d(x, kernel, bias, stride, padding)

    def norm(self, name: str, x: Tensor) -> Tensor:
        scale, shift = self.arrays[name + "/scale"], self.arrays[name + "/shift"]
        if self.settings.get("batch_norm"):
            return F.batch_norm(x, None, None, scale, shift, training=True)
        return F.instance_norm(x, weight=scale, bias=shift)

    def unit(self, name: str, x: Tensor, stride: int = 1) -> Tensor:
        return F.relu(self.norm(name, self.conv(name, x, stride, 1)))

    def u_net(
        self, name: str, x: Tensor, levels: list[int], taps: list[Tensor] | None
    ) -> Tensor:
        """Given taps, it fills them and runs the encoder alone."""
        x = self.unit(name + "/in", x)
        for i in range(levels[0]):
            x = x + self.unit(f"{name}/residual{i}", x)
        if taps is not None:
            taps.append(x)
        if len(levels) == 1 or (taps is not None and len(taps) == 5):
            return x
        context = self.u_net(name + "/down", F.avg_pool2d(x, 2), levels[1:], taps)
        if taps is not None:
            return x
        context = F.interpolate(self.conv(name + "/up", context), scale_factor=2)
        return self.unit(name + "/out", x + context)

    def res_net(self, name: str, x: Tensor, taps: list[Tensor] | None) -> Tensor:
        def mirrored(layer: str, x: Tensor, pixels: int) -> Tensor:
            return self.norm(layer, self.conv(layer, reflect(x, pixels)))

        features = [] if taps is None else taps
        x = F.relu(mirrored(name + "/in", x, 3))
        for layer in (name + "/down0", name + "/down1"):
            if self.antialiased:
                features.append(self.conv(layer, x, 1, 1))
                x = thin(F.relu(self.norm(layer, features[-1])))
            else:
                x = self.unit(layer, x, 2)
        for i in range(9):
            inner = F.relu(mirrored(f"{name}/block{i}/first", x, 1))
            x = x + mirrored(f"{name}/block{i}/second", inner, 1)
            if i in (0, 4):
                features.append(x)
            if taps is not None and i == 4:
                return x
        for layer in (name + "/up0", name + "/up1"):
            if self.antialiased:
                x = self.unit(layer, F.interpolate(x, scale_factor=2, mode="bilinear"))
            else:
                x = F.conv_transpose2d(x, self.arrays[layer + "/kernel"], None, 2, 1, 1)
                x = F.relu(self.norm(layer, x))
        return self.conv(name + "/head", reflect(x, 3))

    def generator(self, name: str, x: Tensor) -> Tensor:
        if self.published:
            return torch.tanh(self.res_net(name, x, None))
        features = self.u_net(name, fold(x, 2), GENERATOR_LEVELS, None)
        return torch.tanh(unfold(self.conv(name + "/head", features), 2))

    def encoder(self, x: Tensor) -> list[Tensor]:
        taps = [x]
        if self.published:
            self.res_net("to_tissue", x, taps)
        else:
            self.u_net("to_tissue", fold(x, 2), GENERATOR_LEVELS, taps)
        return taps

    def critic(self, name: str, x: Tensor) -> Tensor:
        stages = [("/in", 2), ("/down0", 2), ("/down1", 2)]
        for layer, stride in stages + [("/down2", 1)] * self.published:
            thinned = self.antialiased and stride == 2
            x = self.conv(name + layer, x, 1 if thinned else stride, 1)
            x = F.leaky_relu(x if layer == "/in" else self.norm(name + layer, x), 0.2)
            x = thin(x) if thinned else x
        return self.conv(name + "/head", x, 1, 1)

    def critic_loss(self, name: str, real: Tensor, fake: Tensor) -> Tensor:
        on_real = least_squares(self.critic(name, real), 1)
        return (on_real + least_squares(self.critic(name, fake.detach()), 0)) / 2

    def project(self, layer: int, features: Tensor, places: Tensor) -> Tensor:
        def dense(part: str, x: Tensor) -> Tensor:
            name = f"projection/layer{layer}/{part}"
            return x @ self.arrays[name + "/weights"] + self.arrays[name + "/bias"]

        rows = features[0].flatten(1).T[places.flatten().long()]
        return F.normalize(dense("second", F.relu(dense("first", rows))))

    def patch_nce(self, source: Tensor, drawn: Tensor, first_places: int) -> Tensor:
        losses = []
        with torch.no_grad():
            originals = self.encoder(source)
        for i, features in enumerate(self.encoder(luma(drawn))):
            places = self.arrays[f"places{first_places + i}"]
            keys = self.project(i, originals[i], places).detach()
            logits = self.project(i, features, places) @ keys.T / 0.07
            losses.append(F.cross_entropy(logits, torch.arange(len(keys))))
        return torch.stack(losses).mean()

    def losses(self) -> tuple[list[Tensor], list[Tensor]]:
        """The main network's total followed by its terms, and each critic's loss."""
        scan, target = self.arrays["scan"], self.arrays["target"]
        if self.kind == "unet":
            return self.mask_losses(scan, target), []
        fake = self.generator("to_tissue", scan)
        fooled = least_squares(self.critic("tissue_critic", fake), 1)
        critics = [self.critic_loss("tissue_critic", target, fake)]
        if self.kind == "cut":
            source = self.patch_nce(scan, fake, 0)
            same = self.generator("to_tissue", luma(target))
            identity = self.patch_nce(luma(target), same, 5)
            total = fooled + self.settings["nce_weight"] * (source + identity) / 2
            return [total, fooled, source, identity], critics

        def recovered(for_scan: Tensor, for_target: Tensor) -> Tensor:
            back = F.l1_loss(self.generator("to_scan", for_scan), scan)
            return back + F.l1_loss(self.generator("to_tissue", for_target), target)

        fake_scan = self.generator("to_scan", target)
        fooled_back = least_squares(self.critic("scan_critic", fake_scan), 1)
        cycle = recovered(fake, fake_scan)
        sign = -1 if self.settings["anchor"] == "opposite" else 1
        anchor = recovered(sign * scan.expand(-1, 3, -1, -1), sign * luma(target))
        total = fooled + fooled_back + self.settings["cycle_weight"] * cycle
        total = total + self.settings["anchor_weight"] * anchor
        critics.append(self.critic_loss("scan_critic", scan, fake_scan))
        return [total, fooled, fooled_back, cycle, anchor], critics

    def mask_losses(self, scans: Tensor, masks: Tensor) -> list[Tensor]:
        x = torch.cat([fold(scans, 4), 6 * self.arrays["maps"]], 1)
        features = self.u_net("segmenter", x, SEGMENTER_LEVELS, None)
        logits = 2 * unfold(self.conv("segmenter/head", features), 2) - 2
        entropy = F.binary_cross_entropy_with_logits(logits, masks)
        found, axes = logits.sigmoid(), (1, 2, 3)
        shared, both = (found * masks).sum(axes), (found + masks).sum(axes)
        dice = 1 - ((2 * shared + 10) / (both + 10)).mean()
        return [2 * entropy + dice, entropy, dice]


def seconds_per_step(run: Run, steps: int) -> float:
    """The segmenter's hidden kernels learn by Muon, as the trainer's do, and all else by Adam."""
    weights = {name: w for name, w in run.arrays.items() if w.requires_grad}
    of_critics = [w for name, w in weights.items() if "critic" in name]
    of_main = [w for name, w in weights.items() if "critic" not in name]
    of_segmenter = [w for name, w in weights.items() if name.startswith("segmenter/")]
    by_muon = [w for w in of_segmenter if w.ndim == 4 and len(w) >= 8]
    by_adam = [w for w in weights.values() if not any(w is k for k in by_muon)]
    adam = torch.optim.Adam(by_adam, 2e-4, (0.5, 0.999), fused=True)
    # PyTorch's Muon takes matrices only; these share the kernels' values.
    matrices = [kernel.detach().flatten(1) for kernel in by_muon]
    muon = torch.optim.Muon(matrices, 2e-4) if matrices else None
    start = 0.0
    for step in range(steps + 1):
        if step == 1:
            start = time.perf_counter()
        for weight in weights.values():
            weight.grad = None
        main, critics = run.losses()
        torch.autograd.backward(main[0], inputs=of_main)
        if critics:
            torch.autograd.backward(torch.stack(critics).sum(), inputs=of_critics)
        adam.step()
        if muon:
            for matrix, kernel in zip(matrices, by_muon, strict=True):
                assert kernel.grad is not None
                matrix.grad = kernel.grad.flatten(1)
            muon.step()
    return (time.perf_counter() - start) / steps


def main() -> None:
    job = json.load(sys.stdin)
    torch.set_num_threads(1)
    values, arrays, start = np.fromfile(job["file"], dtype="<f4"), {}, 0
    for entry in job["arrays"]:
        end = start + int(np.prod(entry["dims"]))
        array = torch.tensor(values[start:end].reshape(entry["dims"]))
        arrays[entry["name"]], start = array.requires_grad_("/" in entry["name"]), end
    run = Run(job["settings"], arrays)
    if job["steps"]:
        print(json.dumps({"seconds": seconds_per_step(run, job["steps"])}))
        return
    terms, critics = run.losses()
    (gradient,) = torch.autograd.grad(terms[0], arrays[job["weight"]])
    losses = [loss.item() for loss in terms + critics]
    print(json.dumps({"losses": losses, "gradient": gradient.flatten().tolist()}))


if __name__ == "__main__":
    main()
