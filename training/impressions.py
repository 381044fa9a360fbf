"""A finger pressed badly on a poor sensor: wet, dry, creased, blotted, cut off and dirty."""

import cv2
import numpy as np
from coupdate.synthetic.fields import smooth_field

SIDE = 144
_Y, _X = np.indices((SIDE, SIDE), np.float32) - SIDE / 2


class Press:
    def __init__(self, rng):
        self.rng = rng
        sizes = 1.5, 2.5, 4, 7, 14, 30, 70
        self._noise = {size: smooth_field(rng, (1200, 1200), size) for size in sizes}

    def __call__(self, wave, ghost):
        """The image, and where the finger is in it. `ghost` is an earlier user's wave."""
        contact, frame = self._contact(), self._frame()
        ink = self._blotted(self._creased(self._inked(wave, contact))) * contact
        if self._sometimes(0.25):
            ink += self._between(0, 0.15) * (ghost + self._field(2.5)).clip(0, 1) * (1 - contact)
        image = self._sensed(ink)
        if frame is not None:
            outside = self.rng.choice([255, 255, 0, self._between(0, 255)])
            image = image * frame + np.float32(outside) * (1 - frame)
            contact = contact * frame
        return image.clip(0, 255).astype(np.uint8), contact > 0.4

    def _inked(self, wave, contact):
        between, field = self._between, self._field
        pressure = between(-0.65, 0.65) + between(0, 0.4) * field(70) + between(0, 0.25) * field(14)
        pressure -= between(0, 0.8) * (1 - contact)
        grain = between(0, 0.8) ** 2 * field(2.5) + between(0, 0.75) ** 2 * field(4)
        grain += between(0, 0.6) ** 2 * field(7)
        ink = 0.5 + 0.5 * np.tanh(between(0.8, 4) * (wave + pressure + grain))
        if self._sometimes(0.3):  # pores
            ink *= 1 - between(0.4, 1) * (2 * (field(2.5) - between(0.3, 1.5))).clip(0, 1)
        if self._sometimes(0.2):  # thin ridges in the valleys
            ink += between(0.2, 0.7) * (8 * (-wave - 0.8)).clip(0, 1) * field(7).clip(0, 1)
        if self._sometimes(0.4):  # dry skin touches only in spots
            spots = field(self.rng.choice([2.5, 4])) + between(0, 1) * field(30) + between(-0.3, 1)
            ink *= 1 - between(0.5, 1) * (0.5 - spots).clip(0, 1)
        if self._sometimes(0.5):  # faint patches
            ink *= (
                between(0.4, 1) + between(0, 0.4) * field(70) + between(0, 0.25) * field(14)
            ).clip(0.05, 1)
        return ink

    def _creased(self, ink):
        for _ in range(self.rng.choice([0, 0, 0, 1, 1, 2, 3])):
            count = int(np.exp(self._between(0, 3.5)))
            lines = self._lines(
                count, self._between(0.03, 0.4), self._between(8, 70), self.rng.choice([1, 1, 2, 3])
            )
            ink = ink * (
                1 - self._between(0.5, 1) * (lines * (1.3 + 0.4 * self._field(7))).clip(0, 1)
            )
        return ink

    def _blotted(self, ink):
        between, field = self._between, self._field
        if self._sometimes(0.25):  # drops of sweat
            drops = field(self.rng.choice([7, 14])) + between(0, 1) * field(70) + 0.3 * field(4)
            drops = (4 * (drops + between(0, 0.8) * (ink - 0.5) - between(0.7, 2))).clip(0, 1)
            ink = ink * between(0.3, 1) * (1 - drops) + between(0.8, 1) * drops
        if self._sometimes(0.3):  # smudges
            smudge = (field(self.rng.choice([30, 70])) + between(-1, 0.7)).clip(
                0, between(0.6, 0.97)
            )
            ink = ink * (1 - smudge) + between(0.4, 1) * smudge
        return ink

    def _contact(self):
        if self._sometimes(0.3):
            return np.ones((SIDE, SIDE), np.float32)
        radius, angle = self._between(45, 150), self._between(0, 2 * np.pi)
        away = max(0, radius - self._between(15, 80))
        depth = radius - np.hypot(
            _X - away * float(np.cos(angle)), _Y - away * float(np.sin(angle))
        )
        depth += self._between(0, 10) * self._field(70) + self._between(0, 4) * self._field(14)
        return (0.5 + depth / np.float32(np.exp(self._between(0.5, 3.3)))).clip(0, 1)

    def _frame(self):
        """1 inside a straight edge of the sensor."""
        if not self._sometimes(0.3):
            return None
        angle = self.rng.integers(4) * np.pi / 2 + self.rng.choice([0, 0.15]) * self.rng.normal()
        return (self._between(30, 70) - _X * float(np.cos(angle)) - _Y * float(np.sin(angle))).clip(
            0, 1
        )

    def _sensed(self, ink):
        between, field = self._between, self._field
        if self._sometimes(0.25):  # scratches and scan lines
            lines = self._lines(
                self.rng.integers(1, 4), 0.01, 200, 1, self.rng.integers(2) * np.pi / 2
            )
            ink = ink + between(-0.5, 0.6) * lines
        if self._sometimes(0.25):  # dirt
            ink = ink + between(0, 0.7) * (
                2 * (field(self.rng.choice([2.5, 4, 7])) - between(1.3, 2.5))
            ).clip(0, 1)
        ink = cv2.GaussianBlur(np.float32(ink), (7, 7), between(0.3, 1.1))
        ink += between(0, 0.4) ** 2 * field(1.5) + between(0, 0.3) ** 2 * field(4)
        ink += between(0, 0.08) * field(70)
        paper = self.rng.choice([255, 265, between(130, 255), between(130, 255)])
        return np.float32(paper) * (1 - between(0.25, 1.1) * ink)

    def _lines(self, count, scatter, length, width, direction=None):
        rng, canvas = self.rng, np.zeros((SIDE, SIDE), np.uint8)
        direction = rng.uniform(0, np.pi) if direction is None else direction
        half = (
            length
            * rng.uniform(0.4, 1.6, count)
            * np.exp(1j * rng.normal(direction, scatter, count))
        )
        centres = rng.uniform(0, SIDE, (count, 2)) @ [1, 1j]
        bent = centres + 1j * half * rng.normal(0, scatter / 3, count)
        points = np.stack([centres - half, bent, centres + half], axis=1)
        polygons = np.int32(np.stack([points.real, points.imag], axis=2))
        cv2.polylines(canvas, list(polygons), False, 255, int(width), cv2.LINE_AA)
        return canvas / np.float32(255)

    def _field(self, size):
        top, left = self.rng.integers(0, 1200 - SIDE, 2)
        return self._noise[size][top : top + SIDE, left : left + SIDE]

    def _between(self, low, high):
        return float(self.rng.uniform(low, high))

    def _sometimes(self, chance):
        return self.rng.random() < chance
