import numpy as np
import pytest
from msgspec.structs import replace

from evoflock.learn.actions import Action
from evoflock.learn.clicker.recipe import CLICKER_GRAMMAR, CLICKER_TABLE
from evoflock.learn.clicker.states import STATES, Symbols
from evoflock.learn.lessons import MAX_PRECEDING, Kind, Lesson
from evoflock.wire.brains import pack_brain, unpack_brain
from tests.scenes import BLUE, COLUMNS, GREEN, RED, disc_frame, view_for

TRICK = (Action.BACK, Action.LEFT, Action.LEFT, Action.FORWARD)
CARD = np.full((50, 80, 3), RED, np.uint8)


def click(counter, frame, action, good, preceding=()):
    kind = Kind.GOOD if good else Kind.BAD
    fields = {"action": action, "kind": kind, "preceding": preceding}
    return Lesson(pixels=frame.tobytes(), robot="r", counter=counter, **fields).sealed()


def teach_the_trick(learner, clicks):
    lessons, preceding = [], ()
    for counter in range(1, clicks + 1):
        done = max(n for n in range(4) if n == 0 or preceding[-n:] == TRICK[:n])
        action = learner.explore(CARD, preceding)
        lessons.append(click(counter, CARD, action, action is TRICK[done], preceding))
        learner.teach(lessons[-1:])
        preceding = (*preceding, action)[-MAX_PRECEDING:]
    return lessons


def performance(brain):
    done = (Action.STOP,)
    for _ in TRICK:
        done += (brain.decide(CARD, done).action,)
    return done[1:]


def test_a_view_becomes_a_colour_a_side_and_a_distance():
    rng = np.random.default_rng(0)
    views = {
        "red left far": disc_frame(rng, 10),
        "green ahead far": disc_frame(rng, 42, colour=GREEN, light=0.7),
        "blue right far": disc_frame(rng, 70, colour=BLUE, light=1.3),
        "red ahead near": CARD,
        "nothing": disc_frame(rng, -50),
    }
    states = Symbols().states(np.array([*views.values(), 0 * CARD]))
    assert [STATES[int(state)] for state in states] == [*views, "nothing"]


@pytest.mark.parametrize("recipe", [CLICKER_TABLE, CLICKER_GRAMMAR])
def test_a_click_raises_or_lowers_that_chance_in_that_state_alone(recipe):
    learner = recipe.learner(0)
    learner.teach([click(1, CARD, Action.LEFT, True), click(2, CARD, Action.BACK, False)])
    forward, left, _, back, _ = learner.brain.decide(CARD).chances
    assert back < forward < left
    assert learner.brain.decide(0 * CARD).chances == pytest.approx([0.2] * 5)


@pytest.mark.parametrize("recipe", [CLICKER_TABLE, CLICKER_GRAMMAR])
def test_clicks_on_its_own_tries_teach_it_to_chase(recipe):
    learner, rng, preceding = recipe.learner(0), np.random.default_rng(0), ()
    for counter in range(1, 91):
        wanted = list(COLUMNS)[rng.integers(3)]
        frame = view_for(rng, wanted)
        action = learner.explore(frame, preceding)
        learner.teach([click(counter, frame, action, action is wanted, preceding)])
        preceding = (*preceding, action)[-MAX_PRECEDING:]
    for wanted in COLUMNS:
        assert learner.brain.decide(view_for(rng, wanted), preceding).action is wanted


@pytest.mark.parametrize("seed", range(3))
def test_the_grammar_learns_a_trick_that_the_table_cannot_hold(seed):
    table, grammar = CLICKER_TABLE.learner(seed), CLICKER_GRAMMAR.learner(seed)
    teach_the_trick(table, 150)
    teach_the_trick(grammar, 150)
    brain = unpack_brain(pack_brain(grammar.brain))
    assert performance(brain) == TRICK != performance(table.brain)
    assert "on red ahead near: back, left, left, forward" in map(str, brain.rules)


def test_after_a_deletion_it_is_as_if_never_clicked():
    learner, fresh = CLICKER_GRAMMAR.learner(0), CLICKER_GRAMMAR.learner(1)
    lessons = teach_the_trick(learner, 120)
    shared = replace(click(999, 0 * CARD, Action.STOP, True), credit=0.37)
    learner.teach([shared])
    learner.teach([], [lesson.id for lesson in (*lessons[60:], shared)])
    fresh.teach(lessons[:60][::-1])
    learner.settle()
    fresh.settle()
    assert pack_brain(learner.brain) == pack_brain(fresh.brain)
    learner.teach([], [lesson.id for lesson in lessons])
    learner.settle()
    assert learner.brain is None
