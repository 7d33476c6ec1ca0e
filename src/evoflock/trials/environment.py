"""Each task as a Gymnasium environment. Importing this registers `evoflock/balls-v0` and so on."""

from typing import Any

import numpy as np

from evoflock.errors import needs_extra
from evoflock.learn.actions import ACTIONS
from evoflock.learn.arrays import Bytes
from evoflock.learn.frames import SHAPE
from evoflock.robot.robot import STEP_SECONDS
from evoflock.trials.clips import snapshot
from evoflock.trials.judging import TeacherDriver
from evoflock.trials.plan import Plan
from evoflock.trials.task import Attempt
from evoflock.trials.tasks import TASKS

with needs_extra("gym", "A Gymnasium environment"):
    import gymnasium

Info = dict[str, Any]


class TaskEnv(gymnasium.Env[Bytes, np.int64]):
    """An episode is one of the judge's attempts, and a seed picks the arenas.

    An observation is a frame, and an action is 0 to 4: forward, left, right, back or stop. The
    reward is 1 for each behaviour as it is passed. `info` has `passed`, by behaviour, and
    `teacher`, the action that the scripted teacher would take next.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / STEP_SECONDS)}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        palette: int | None = None,
        body: str = "tank",
        render_mode: str | None = None,
    ) -> None:
        self.observation_space = gymnasium.spaces.Box(0, 255, SHAPE, np.uint8)
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))
        self.render_mode = render_mode
        self._plan = Plan(task=task, palette=palette, body=body)
        self._task = self._plan.build(0)
        self._waiting: list[Attempt] = []

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Bytes, Info]:
        super().reset(seed=seed)
        if seed is not None or not self._waiting:
            self._task = self._plan.build(int(self.np_random.integers(2**31)))
            attempts = list(self._task.attempts())
            self._waiting = [attempts[i] for i in self.np_random.permutation(len(attempts))]
        self._attempt, self._steps = self._waiting.pop(), 0
        self._teacher = TeacherDriver(self._task)
        return self._observe()

    def step(self, action: np.int64) -> tuple[Bytes, float, bool, bool, Info]:
        attempt = self._attempt
        motion = attempt.body.chassis.motion(ACTIONS[action])
        before = sum(attempt.passed.values())
        attempt.arena.drive(attempt.body, motion)
        over = bool(attempt.watch(motion))
        self._steps += 1
        self._teacher.note(motion)
        frame, info = self._observe()
        reward = float(sum(attempt.passed.values()) - before)
        return frame, reward, over, not over and self._steps >= attempt.steps, info

    def render(self) -> Any:
        return snapshot(self._attempt) if self.render_mode else None

    def _observe(self) -> tuple[Bytes, Info]:
        arena, body = self._attempt.arena, self._attempt.body
        wanted = self._teacher.wants(arena, body).action
        return arena.view(body), {"passed": dict(self._attempt.passed), "teacher": wanted.column}


for name in TASKS:
    gymnasium.register(f"evoflock/{name}-v0", f"{__name__}:TaskEnv", kwargs={"task": name})
