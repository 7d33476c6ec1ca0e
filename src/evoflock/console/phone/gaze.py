"""What a phone's robot attends to. It costs forty decisions, so the host works it out instead."""

import asyncio
import math
import time

import numpy as np
from msgspec.structs import replace

from evoflock.console.roster import Hosted
from evoflock.learn.brain import Brain
from evoflock.learn.frames import SHAPE
from evoflock.robot.desk import ATTENTION_SECONDS, LOOK_SECONDS
from evoflock.robot.requests import BrainFile, GetBrain
from evoflock.robot.status import Snapshot
from evoflock.wire.brains import unpack_brain

BRAIN_SECONDS = 2.0  # the least time between two copies of a phone's brain


class Gaze:
    def __init__(self) -> None:
        self.looked_at = -math.inf
        self._cells = b""

    def added_to(self, snapshot: Snapshot) -> Snapshot:
        return replace(snapshot, status=replace(snapshot.status, attention=self._cells))

    async def follow(self, phone: Hosted) -> None:
        brain: Brain | None = None
        revision, copied_at = None, -math.inf
        while True:
            await asyncio.sleep(ATTENTION_SECONDS)
            now, status, frame = time.monotonic(), phone.snapshot.status, phone.snapshot.frame
            if not (now - self.looked_at < LOOK_SECONDS and status.decision and frame):
                self._cells = b""
                continue
            if status.revision != revision and now - copied_at > BRAIN_SECONDS:
                revision, copied_at, reply = status.revision, now, await phone.ask(GetBrain())
                if isinstance(reply, BrainFile):
                    brain = unpack_brain(reply.data, "The phone's brain")
            if brain:
                view = np.frombuffer(frame, np.uint8).reshape(SHAPE)
                cells = np.nan_to_num(await asyncio.to_thread(brain.attention, view))
                self._cells = (cells * 255).astype(np.uint8).tobytes()
