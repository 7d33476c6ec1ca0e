"""What the default recipe sees: 38 channels on the 8 × 5 grid, none of them learned.

It works on logarithms of the pixels, where brighter light or a colour cast adds a constant, which
differences cancel. All hues are treated alike. Stored brains depend on every number in this file.
"""

import hashlib
from typing import NamedTuple

import numpy as np

from evoflock.learn.arrays import Floats
from evoflock.learn.default import filters
from evoflock.learn.frames import CELL, COLUMNS, HEIGHT, ROWS, WIDTH, Frames

BLACK_LEVEL = 16  # added before the logarithm, so that noise in the dark stays small
STRONGEST_CAST = 0.2  # the ground's colour is put down to the light, up to this chroma
MUTED, VIVID = 0.35, 0.65  # chromas between which a colour comes to count as vivid
CELLS = ROWS * COLUMNS


class Sense(NamedTuple):
    name: str
    gain: float
    mirror: tuple[int, ...]  # for each channel, the one that it becomes in the mirror image


SENSES = (
    Sense("vivid hues", 1.0, (0, 1, 2, 3, 4, 5)),
    Sense("vivid outlines", 1.0, (4, 3, 2, 1, 0, 7, 6, 5)),
    Sense("tints", 0.55, (0, 1, 2, 3, 4, 5)),
    Sense("colour edges", 1.0, (0, 3, 2, 1)),
    Sense("edges", 1.4, (0, 7, 6, 5, 4, 3, 2, 1)),
    Sense("specks", 2.0, (0, 1, 2, 3, 4, 5)),
)
CHANNEL_SENSES = [sense for sense in SENSES for _ in sense.mirror]
FEATURES = len(CHANNEL_SENSES) * CELLS
SKETCH, COLOURS = 32, 12

# How far each part of a gist may stray, on its own, before a place counts as another.
GIST_TOLERANCES = np.array([0.3, 0.3, 0.9, 0.2, 0.2, 0.07, 0.05, 0.18], np.float32)

# From red, green and blue to brightness and two axes of chroma.
_OPPONENTS = np.array(
    [np.ones(3) / 3, np.divide([1, -1, 0], 2**0.5), np.divide([1, 1, -2], 6**0.5)], np.float32
)
_GAINS = np.array([[sense.gain] for sense in CHANNEL_SENSES], np.float32)
_BLUR = np.kron(filters.blur(ROWS, 0.5), filters.blur(COLUMNS, 0.75)).T.copy()
# A hash gives the same random signs in every release of NumPy.
_BITS = np.frombuffer(hashlib.shake_128(b"sketch").digest(FEATURES * SKETCH), np.uint8) % 2
_PROJECTION = ((_BITS.reshape(FEATURES, SKETCH) - 0.5) * 2 / SKETCH**0.5).astype(np.float32)


class Sight(NamedTuple):
    """Four descriptions of N frames. Only the last three, which are tiny, go into a brain."""

    features: Floats  # [N, 1520]: each channel of the SENSES on the grid; what to do depends on it
    sketch: Floats  # [N, 32]: a random projection of those, which tells one view from another
    gist: Floats  # [N, 8]: colour and grain of ground and background, which tell places apart
    colours: Floats  # [N, 12]: which vivid hues are in view, and which of them are near


def see(frames: Frames) -> Sight:
    logs = np.log(frames.astype(np.float32) + BLACK_LEVEL).reshape(-1, HEIGHT * WIDTH, 3)
    fine = (_OPPONENTS @ logs.transpose(0, 2, 1)).reshape(-1, 3, HEIGHT, WIDTH)
    coarse = filters.halved(fine)
    ground = np.sort(coarse[:, :, 6::2, 1::2].reshape(-1, 3, 200), axis=2)[:, :, 100]
    tints = coarse - ground[:, :, None, None]

    hues, outlines = _vivid(coarse[:, 1:], ground[:, 1:, None, None])
    colour_edges = filters.by_orientation(*filters.slopes(coarse[:, 1:]), 4)
    edges = filters.by_orientation(*filters.slopes(fine[:, :1]), 8)
    edges = np.sqrt(edges / (edges.sum(axis=1, keepdims=True) + 0.05))
    contrast = filters.specks(coarse)
    specks = np.sqrt(filters.pool(np.maximum(np.concatenate([contrast, -contrast], axis=1), 0)))
    senses = [
        hues,
        outlines,
        np.sqrt(filters.by_direction(tints[:, 1:2], tints[:, 2:], 6)),
        np.sqrt(colour_edges.reshape(-1, 2, 4, ROWS, COLUMNS).sum(axis=1)),
        edges,
        specks,
    ]
    blurred = np.concatenate(senses, axis=1).reshape(-1, CELLS) @ _BLUR
    features = (blurred.reshape(-1, len(_GAINS), CELLS) * _GAINS).reshape(-1, FEATURES)
    colours = [hues.max(axis=(2, 3)), hues[:, :, 2:].max(axis=(2, 3))]
    gist = _gist(ground, tints, edges.mean(axis=1), specks[:, ::3].mean(axis=1))
    return Sight(features, features @ _PROJECTION, gist, np.concatenate(colours, axis=1))


def mirrored(features: Floats) -> Floats:
    """Return the features of the frames' mirror images."""
    order: list[int] = []
    for sense in SENSES:
        order += [len(order) + channel for channel in sense.mirror]
    return features.reshape(-1, len(order), ROWS, COLUMNS)[:, order, :, ::-1].reshape(-1, FEATURES)


def _vivid(chroma: Floats, ground: Floats) -> tuple[Floats, Floats]:
    """Return where strong colours are, by hue, and which way their outlines face."""
    cast = ground * np.minimum(STRONGEST_CAST / filters.length(ground[:, :1], ground[:, 1:]), 1)
    u, v = chroma[:, :1] - cast[:, :1], chroma[:, 1:] - cast[:, 1:]
    strength = filters.length(u, v)
    vivid = np.clip((strength - MUTED) / (VIVID - MUTED), 0, 1)
    hues = filters.by_direction(u * vivid / strength, v * vivid / strength, 6)
    # Levelling off lets a small, far ball count nearly as much as a near one.
    return hues / (hues + 0.1), np.sqrt(filters.by_direction(*filters.slopes(vivid), 8))


def _gist(ground: Floats, tints: Floats, edges: Floats, specks: Floats) -> Floats:
    """Describe the place by ranks, which a ball or another robot in view barely moves."""
    top = tints[:, :, : CELL // 2].reshape(-1, 3, CELL // 2, COLUMNS, CELL // 2).mean(axis=(2, 4))
    grains = (
        edges[:, :2].reshape(-1, 16),
        edges[:, 2:].reshape(-1, 24),
        specks[:, 2:].reshape(-1, 24),
    )
    parts = [
        ground[:, 1:],
        np.sort(top, axis=2)[:, :, 3:5].mean(axis=2),
        *(np.sort(cells, axis=1)[:, 7:8] for cells in grains),
    ]
    return np.concatenate(parts, axis=1)
