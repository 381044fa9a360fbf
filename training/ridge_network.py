"""Trains the ridge network: `python -m training.ridge_network 24000 ridges.onnx`.

It needs torch and onnx, and takes about a quarter of an hour on one core.
"""

import sys
import time

import cv2
import numpy as np
import torch
from coupdate.matchers.minutiae.network import BLOCK, USUAL_LOG_PERIOD, prepare
from torch import nn
from torch.nn import functional

from training.fingers import SIDE as FINGER_SIDE
from training.fingers import make_finger
from training.impressions import SIDE, Press

FINGERS, BATCH, LEARNING_RATE = 2500, 12, 0.006


def layer(given, made, side=3, stride=1, dilation=1):
    padding = (dilation * (side - 1) + 2 - stride) // 2
    convolution = nn.Conv2d(given, made, side, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(made), nn.ReLU())


class Network(nn.Module):
    """A small U-Net over blocks of 4 x 4 pixels. Its channels are those that network.py reads."""

    def __init__(self):
        super().__init__()
        self.fine = nn.Sequential(layer(2, 32, 8, BLOCK), layer(32, 24))
        self.middle = nn.Sequential(layer(24, 32, stride=2), layer(32, 32))
        self.coarse = nn.Sequential(
            layer(32, 48, stride=2), layer(48, 48), layer(48, 32, dilation=2)
        )
        self.middle_again = nn.Sequential(layer(32, 32), layer(32, 24, 1))
        self.fine_again = nn.Sequential(layer(24, 24), layer(24, 24))
        self.head = nn.Conv2d(24, 5 + BLOCK**2, 1)

    def forward(self, x):
        fine = self.fine(x)
        middle = self.middle(fine)
        middle = self.middle_again(
            middle + functional.interpolate(self.coarse(middle), scale_factor=2)
        )
        return self.head(self.fine_again(fine + functional.interpolate(middle, scale_factor=2)))


def example(fingers, press, rng):
    """The network's input, and the truth: the maps, and then the wave."""
    top, left = rng.integers(0, FINGER_SIDE - SIDE, 2)
    finger, ghost = (fingers[index] for index in rng.integers(len(fingers), size=2))
    wave, flow, period, minutiae = (each[top : top + SIDE, left : left + SIDE] for each in finger)
    if rng.random() < 0.5:
        wave, flow, period, minutiae = wave.T, -flow.T.conj(), period.T, minutiae.T
    if rng.random() < 0.5:
        wave, flow, period, minutiae = wave[::-1], flow[::-1].conj(), period[::-1], minutiae[::-1]
    wave = wave * np.float32(rng.choice([-1, 1]))
    image, mask = press(wave, ghost.wave[:SIDE, :SIDE])
    maps = [mask, minutiae, flow.real, flow.imag, period - USUAL_LOG_PERIOD]
    blocks = cv2.resize(
        np.dstack(maps), None, fx=1 / BLOCK, fy=1 / BLOCK, interpolation=cv2.INTER_AREA
    )
    return np.float32(prepare(image)[:2]), blocks.transpose(2, 0, 1), wave[None]


def losses(found, maps, wave):
    """Squared errors, so that where the network is unsure its flow and its wave fade."""
    mask, surprise = maps[:, :1], functional.binary_cross_entropy_with_logits

    def on_the_finger(errors):
        return (errors * mask).mean() / mask.mean()

    return torch.stack(
        [
            0.5 * surprise(found[:, :1], mask),
            2 * on_the_finger(surprise(found[:, 1:2], maps[:, 1:2], reduction="none")),
            2 * on_the_finger((found[:, 2:4] - maps[:, 2:4]) ** 2),
            on_the_finger(abs(found[:, 4:5] - maps[:, 4:5])),
            3 * on_the_finger((found[:, 5:] - functional.pixel_unshuffle(wave, BLOCK)) ** 2),
        ]
    )


def train(steps, path):
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    fingers, press = [make_finger(rng) for _ in range(FINGERS)], Press(rng)
    network = Network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, steps, pct_start=0.05, anneal_strategy="linear"
    )
    recent, start = [], time.perf_counter()
    for step in range(1, steps + 1):
        batch = zip(*(example(fingers, press, rng) for _ in range(BATCH)), strict=True)
        given, *truth = (torch.from_numpy(np.array(each)) for each in batch)
        with torch.autocast("cpu", torch.bfloat16):
            found = network(given.contiguous(memory_format=torch.channels_last))
        each = losses(found.float(), *truth)
        optimiser.zero_grad()
        each.sum().backward()
        optimiser.step()
        schedule.step()
        recent.append(each.detach().numpy())
        if step % (steps // 10) == 0:
            print(
                step,
                f"{time.perf_counter() - start:.0f} s",
                np.mean(recent, axis=0).round(3),
                flush=True,
            )
            recent = []
            export(network, path)


def export(network, path):
    axes = {"image": {2: "height", 3: "width"}}
    given = (torch.zeros(1, 2, SIDE, SIDE),)
    torch.onnx.export(
        network.eval(), given, path, input_names=["image"], dynamic_axes=axes, dynamo=False
    )
    network.train()


if __name__ == "__main__":
    train(int(sys.argv[1]), sys.argv[2])
