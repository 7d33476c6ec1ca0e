import colorsys
import itertools

import numpy as np
import pytest

from evoflock.learn.actions import ACTIONS, STILL, Action, Motion
from evoflock.sim.arena import Ball
from evoflock.trials.judging import TeacherDriver, judge
from evoflock.trials.palette import Palette
from evoflock.trials.plan import Plan
from evoflock.trials.tasks import TASKS

F, L, R, B, S = ACTIONS
EVERY_TASK = [(task, "tank") for task in TASKS] + [("road", "car"), ("trail", "car")]


class Repeats:
    def __init__(self, *actions):
        self.actions = actions

    def start(self):
        self.coming = itertools.cycle(self.actions)

    def step(self, arena, body):
        return body.chassis.motion(next(self.coming))


class AtRandom(Repeats):
    def __init__(self, *actions):
        self.actions, self.rng = actions, np.random.default_rng(0)

    def step(self, arena, body):
        return body.chassis.motion(self.actions[self.rng.integers(len(self.actions))])


def marks(task, driver, body="tank"):
    return judge(Plan(task=task, body=body).build(0), driver)


@pytest.mark.parametrize(("task", "body"), EVERY_TASK)
@pytest.mark.parametrize("seed", [0, 1])
def test_the_scripted_teacher_passes(task, body, seed):
    built = Plan(task=task, body=body).build(seed)
    assert judge(built, TeacherDriver(built)).score >= 0.98


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("actions", [(S,), (L,), (R,), (F, B)], ids=str)
def test_standing_spinning_and_shuffling_score_nothing(task, actions):
    assert marks(task, Repeats(*actions)).score == 0


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("actions", [ACTIONS, (F, L, R)], ids=["five", "three"])
def test_driving_at_random_fails(task, actions):
    assert marks(task, AtRandom(*actions)).score < 0.3


@pytest.mark.parametrize("task", TASKS)
def test_charging_ahead_may_meet_a_ball_but_passes_nothing_else(task):
    passed = marks(task, Repeats(F)).behaviours
    assert not any(score for behaviour, score in passed.items() if not behaviour.startswith("find"))


def test_the_trick_counts_only_on_cue():
    assert marks("trick", Repeats(B, L, L, F)).score == 0


def test_a_robot_that_touches_the_ball_before_it_stops_has_only_found_it():
    class Rammer(TeacherDriver):
        def start(self):
            self.touched = False

        def step(self, arena, body):
            self.touched |= body.overlap(arena.balls[0]) > 0
            wanted = self.wants(arena, body)
            near = body.from_camera(arena.balls[0])[0] < 0.32
            return STILL if self.touched else Motion(1, 0) if near else wanted

    task = Plan(task="ball").build(0)
    assert judge(task, Rammer(task)).behaviours == {"find red": 1, "stop red": 0}


def test_asking_fails_the_whole_attempt():
    class AsksAtTheBall(TeacherDriver):
        def step(self, arena, body):
            return None if (motion := super().step(arena, body)) == STILL else motion

    task = Plan(task="ball").build(0)
    result = judge(task, AsksAtTheBall(task))
    assert (result.score, result.asks) == (0, 40)


@pytest.mark.parametrize(
    ("task", "counts"),
    [
        ("balls", dict.fromkeys(["find green", "stop green", "find red", "stop red", "tape"], 40)),
        ("road", dict.fromkeys(["45 left", "45 right", "90 left", "90 right"], 3)),
        ("trail", {"stay on the trail": 40}),
    ],
)
def test_attempts_are_as_many_as_promised_and_in_other_arenas(task, counts):
    built = Plan(task=task).build(0)
    attempts, home = list(built.attempts()), built.training_arena().scene
    names = [name for attempt in attempts for name in attempt.passed]
    assert {name: names.count(name) for name in names} == counts
    for attempt in attempts:
        scene = attempt.arena.scene
        assert scene.light != home.light
        assert scene.floor.ground.dark != home.floor.ground.dark
        assert not np.array_equal(scene.walls.picture.levels[3], home.walls.picture.levels[3])


def test_a_ball_to_find_starts_alone_and_in_the_picture():
    for attempt in Plan(task="balls").build(2).attempts():
        arena, body = attempt.arena, attempt.body
        if "tape" in attempt.passed:
            assert not arena.balls
            continue
        (ball,) = arena.balls
        assert 0.8 <= np.hypot(*body.from_camera(ball)) <= 1.5
        with_ball, arena.balls = arena.view(body).astype(int), []
        assert (np.abs(with_ball - arena.view(body)).max(axis=2) > 30).sum() >= 4


def test_the_teacher_ignores_what_is_out_of_view():
    task = Plan(task="balls").build(0)
    arena = task.training_arena()
    body = arena.bodies[0]
    arena.balls = [Ball(*body.point(0.3, -0.4), task.setup.palette.red)]
    assert task.teacher(arena, body) is Action.FORWARD
    arena.balls[0].x += 0.6
    assert task.teacher(arena, body) is Action.RIGHT


def test_a_palette_keeps_the_balls_and_the_tape_apart():
    for number in range(200):
        hues = [colorsys.rgb_to_hsv(*colour)[0] for colour in Palette.drawn_from(number)[:3]]
        for one, other in itertools.combinations(hues, 2):
            assert min((one - other) % 1, (other - one) % 1) > 1 / 6 - 1e-9
