"""The robot: frames and a teacher's events in, motion out. It is told the time, in seconds."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum

import numpy as np

from evoflock.errors import InputError
from evoflock.learn.actions import STILL, Action, Motion
from evoflock.learn.arrays import Bytes
from evoflock.learn.brain import FAMILIAR, Brain, Decision
from evoflock.learn.frames import Frame, squeeze
from evoflock.learn.learner import Recipe
from evoflock.learn.lessons import DEFAULT_SKILL, MAX_PRECEDING, Kind, Lesson, check_name
from evoflock.robot.chassis import Chassis
from evoflock.robot.clicks import ROUNDING, Act, RecentActs
from evoflock.robot.ledger import Ledger
from evoflock.robot.training import Training

STEP_SECONDS = 0.2  # one short step: 5 cm or 10° for the simulated tank
HOLD_SECONDS = 0.35  # a held command lapses unless it is renewed within this
SAME_HOLD_SECONDS = 1.0  # after a longer silence, a held command is a new one
STALE_SECONDS = 0.4
UNATTENDED_SECONDS = 2.0
CLICKER_PAUSE_SECONDS = 1.0
NEAR_COPY_LEVELS = 12.0  # of 255


class Mode(StrEnum):
    REMOTE = "remote"
    VISION = "vision"
    TEACH = "teach"
    CLICKER = "clicker"
    AUTO = "auto"


class Halt(StrEnum):
    """Why a robot stands still although it was meant to move."""

    STALE = "stale"
    UNTAUGHT = "untaught"
    ASKING = "asking"
    UNATTENDED = "unattended"
    FAULT = "fault"


class NotNowError(InputError):
    """The request is sound, but the robot's present state rules it out."""


RECORDS = {Mode.VISION: Kind.SAMPLE, Mode.TEACH: Kind.DEMO, Mode.AUTO: Kind.CORRECTION}


class Robot:
    """A host calls `see` and `tick` at its control rate, and `learn` in the time between.

    It is not thread-safe. `epoch` is the Unix time at which the host's clock reads zero.
    """

    def __init__(
        self,
        ledger: Ledger,
        recipe: Recipe,
        *,
        seed: int = 0,
        chassis: Chassis = Chassis.TANK,
        epoch: float = 0.0,
    ) -> None:
        self.ledger = ledger
        self.training = Training(ledger, recipe, seed)
        self.chassis = chassis
        self.epoch = epoch
        self.skill = DEFAULT_SKILL  # the one being taught
        self.mode = Mode.REMOTE
        self.alone = False
        self.halt: Halt | None = None
        self.frame: Frame | None = None
        self.stops = self._stops_at_hold = 0
        self._seen_at = self._attended_at = self._held_at = -math.inf
        self._command, self._command_until = STILL, -math.inf
        self._next_step_at = -math.inf
        self._preceding: tuple[Action, ...] = ()
        self._last_action: Action | None = None
        self._acts = RecentActs()
        self._last_lesson: Lesson | None = None
        self._decided: tuple[Brain, Decision] | None = None
        self._fault = ""

    def see(self, picture: Bytes, now: float) -> None:
        """Take the camera's newest RGB picture, of any size, and the time that it was taken."""
        self.frame, self._seen_at, self._decided = squeeze(picture).copy(), now, None

    def attend(self, now: float) -> None:
        """Note that somebody is watching."""
        self._attended_at = now

    def set_mode(self, mode: Mode, now: float, *, alone: bool = False) -> None:
        """Unless it may run `alone`, a robot that moves by itself must be attended."""
        self.stop()
        self.release()
        self.attend(now)
        self.mode, self.alone, self.halt = mode, alone, None
        if self._fault:
            self._fault = ""
            self.training.restart()

    def stop(self) -> None:
        """Stand still and return to `remote`. A control that is still held must be let go first."""
        self.mode, self.alone, self._command_until = Mode.REMOTE, False, -math.inf
        self.stops += 1
        self._next_step_at, self._preceding, self._last_action = -math.inf, (), None
        self._acts.clear()

    def drive(
        self, command: Action | Motion, now: float, *, held: bool = False, skill: str | None = None
    ) -> Lesson | None:
        """Take one short step, or go on while the command is `held` and renewed.

        Return the lesson that this recorded. A held command records no near copies.
        """
        if isinstance(command, Action):
            action, motion, analogue = command, self.chassis.motion(command), None
        elif all(-1 <= value <= 1 for value in command):
            action, motion, analogue = command.action, command, command
        else:
            raise InputError("Throttle and steering run from −1 to 1.")
        skill = self.skill if skill is None else skill
        check_name("skill", skill)
        if held:
            self._hold(now)
        if self.frame is None or self._is_stale(now):
            raise NotNowError("The camera is sending no frames, so the robot stays still.")
        self.attend(now)
        self._command = motion
        self._command_until = now + (HOLD_SECONDS if held else STEP_SECONDS)
        self._acts.clear()
        self._preceding, self._last_action = (), None
        if self.mode not in RECORDS or (held and self._is_near_copy(self.frame, action, now)):
            return None
        self._last_lesson = self._record(
            self.frame, now, action=action, kind=RECORDS[self.mode], motion=analogue, skill=skill
        )
        return self._last_lesson

    def release(self) -> None:
        """Let go of the controls."""
        self._command_until = self._held_at = -math.inf

    def click(self, good: bool, now: float) -> list[Lesson]:
        """Praise or scold what the robot just did by itself. Return the lessons recorded."""
        self.attend(now)
        if self._last_action is None:
            self.tick(now)
        shares = self._acts.credit(now, paused=self.mode is Mode.CLICKER)
        if not shares:
            raise NotNowError("A click is about the robot's own action, in clicker or auto mode.")
        return [
            self._record(
                act.frame,
                now,
                action=act.action,
                kind=Kind.GOOD if good else Kind.BAD,
                credit=credit,
                preceding=act.preceding,
                skill=self.skill,
            )
            for act, credit in shares
        ]

    def tick(self, now: float) -> Motion:
        """Return what the motors should do now."""
        if self.halt is not Halt.UNATTENDED:
            self.halt = Halt.FAULT if self._fault else None
        by_itself = self.mode in (Mode.AUTO, Mode.CLICKER)
        if by_itself and not self.alone and now - self._attended_at > UNATTENDED_SECONDS:
            self.stop()
            self.halt = Halt.UNATTENDED
        if self.frame is None or self._is_stale(now):
            self._command_until, self.halt = -math.inf, Halt.STALE
            self._acts.clear()
            return STILL
        if now < self._command_until - ROUNDING:
            return self._command
        with self._stopping_on_error():
            if self.mode is Mode.AUTO:
                return self._drive_itself(self.frame, now)
            if self.mode is Mode.CLICKER:
                return self._try_an_action(self.frame, now)
        return STILL

    def learn(self) -> bool:
        """Do one slice of learning, a few milliseconds' worth. Return False if there was none."""
        if not self._fault:
            with self._stopping_on_error():
                return self.training.work()
        return False

    def decision(self) -> Decision | None:
        """Return what the brain makes of the newest frame, in any mode."""
        brain = self.training.brain
        if brain is None or self.frame is None or self._fault:
            return None
        if self._decided is None or self._decided[0] is not brain:
            self._decided = None
            with self._stopping_on_error():
                decision = brain.decide(self.frame, self._preceding)
                if not math.isfinite(
                    sum(decision.chances, decision.steering + decision.familiarity)
                ):
                    raise FloatingPointError("the brain's answer is not a number")
                self._decided = brain, decision
        return self._decided[1] if self._decided else None

    @property
    def why_still(self) -> str:
        """Explain `halt` in a sentence."""
        return {
            None: "",
            Halt.STALE: "The camera is sending no frames.",
            Halt.UNTAUGHT: self.training.learner.waiting_for(),
            Halt.ASKING: "This place is new to me. Show me what to do.",
            Halt.UNATTENDED: "I stopped because nobody was watching.",
            Halt.FAULT: f"Learning failed ({self._fault}). Choose a mode to try again.",
        }[self.halt]

    def _hold(self, now: float) -> None:
        """A stop, whoever gave it, outlasts a control that somebody else is still holding."""
        if now - self._held_at > SAME_HOLD_SECONDS:
            self._stops_at_hold = self.stops
        self._held_at = now
        if self.stops != self._stops_at_hold:
            raise NotNowError("The robot was stopped. Let go, and then drive again.")

    def _drive_itself(self, frame: Frame, now: float) -> Motion:
        if now >= self._next_step_at - ROUNDING:
            self._begin_step(now + STEP_SECONDS)
        decision = self.decision()
        if decision is None or decision.familiarity < FAMILIAR:
            self.halt = self.halt or (Halt.ASKING if decision else Halt.UNTAUGHT)
            self._acts.clear()
            return STILL
        self._act(frame, decision.action, now)
        return self.chassis.follow(decision)

    def _try_an_action(self, frame: Frame, now: float) -> Motion:
        if now < self._next_step_at - ROUNDING:
            return STILL
        self._begin_step(now + STEP_SECONDS + CLICKER_PAUSE_SECONDS)
        action = self.training.learner.explore(frame, self._preceding)
        self._act(frame, action, now)
        self._command, self._command_until = self.chassis.motion(action), now + STEP_SECONDS
        return self._command

    def _begin_step(self, ending: float) -> None:
        if self._last_action is not None:
            self._preceding = (*self._preceding, self._last_action)[-MAX_PRECEDING:]
            self._decided = None
        self._next_step_at = ending

    def _act(self, frame: Frame, action: Action, now: float) -> None:
        self._last_action = action
        self._acts.note(Act(now, frame, action, self._preceding))

    def _record(self, frame: Frame, now: float, **fields: object) -> Lesson:
        lesson = self.ledger.write(pixels=frame.tobytes(), time=self.epoch + now, **fields)
        with self._stopping_on_error():
            self.training.catch_up()
        return lesson

    def _is_stale(self, now: float) -> bool:
        return now - self._seen_at > STALE_SECONDS

    def _is_near_copy(self, frame: Frame, action: Action, now: float) -> bool:
        last = self._last_lesson
        if last is None or last.action is not action or last.id not in self.training.live:
            return False
        if self.epoch + now - last.time < STEP_SECONDS - 1e-3:
            return True
        return _difference(frame, last.frame) < NEAR_COPY_LEVELS

    @contextmanager
    def _stopping_on_error(self) -> Iterator[None]:
        """Whatever goes wrong in a learner or a brain, the robot stops and says so."""
        try:
            yield
        except Exception as error:
            self.stop()
            self._fault, self.halt = f"{type(error).__name__}: {error}", Halt.FAULT


def _difference(frame: Frame, other: Frame) -> float:
    """Return how much the most changed 5 × 5 patch differs, which sensor noise barely moves."""
    change = (frame.astype(np.float32) - other).reshape(10, 5, 16, 5, 3).mean(axis=(1, 3))
    return float(np.abs(change).max())
