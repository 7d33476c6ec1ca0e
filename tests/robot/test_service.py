import math

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoflock.errors import InputError
from evoflock.learn.actions import STILL, Action, Motion
from evoflock.learn.recipes import RECIPES
from evoflock.robot.motors.power import REST, MotorStatus
from evoflock.robot.records import Amendment, Change
from evoflock.robot.robot import Mode
from evoflock.robot.service import requests as ask
from evoflock.robot.service.service import RobotService
from evoflock.robot.service.stored_state import MAX_CHECKPOINTS, Saved
from evoflock.wire.brains import BRAIN_CODEC, unpack_brain
from tests.bench import Bench, taught
from tests.scenes import chase_lessons, forest_frame


@pytest.mark.parametrize("undo", [ask.Delete, ask.Erase])
def test_after_a_deletion_the_brain_is_that_of_a_robot_never_taught_it(undo):
    bench = taught()
    never_taught = bench.brain
    wrong = bench.teach([msgspec.structs.replace(chase_lessons(1, seed=5)[0], action=Action.BACK)])
    assert bench.brain != never_taught
    bench.ask(undo(lessons=wrong))
    assert bench.brain == never_taught
    assert bench.restarted().brain == never_taught


def test_a_start_under_another_recipe_keeps_the_last_brain_in_the_history():
    bench = taught()
    saved = bench.restarted().saved
    service = RobotService(
        saved, BRAIN_CODEC, identity="me", name="robin", simulated=False, recipe=RECIPES["thesis"]
    )
    blobs = service.unsaved(0).blobs
    assert [data for key, data in blobs.items() if key.startswith("history/")] == [bench.brain]


def test_deleting_and_relabelling_can_be_undone():
    bench = taught()
    before, first = bench.brain, bench.ids[0]
    bench.ask(ask.Relabel(actions={first: Action.STOP}))
    assert [c.id for c in bench.ask(ask.ListLessons(action=Action.STOP)).cards] == [first]
    bench.ask(ask.Delete(lessons=bench.ids[:3]))
    assert (bench.status.lessons, bench.overview.deleted) == (9, 3)
    assert bench.ask(ask.ListLessons(pile=ask.Pile.DELETED)).total == 3
    bench.ask(ask.Restore())
    bench.ask(ask.Relabel(actions={first: Action.LEFT}))
    assert bench.brain == before


def test_a_deletion_that_names_a_missing_lesson_changes_nothing():
    bench = taught(3)
    assert isinstance(bench.ask(ask.Delete(lessons=[*bench.ids, "missing"])), ask.Refused)
    assert bench.status.lessons == 3
    assert len(bench.saved.records) == 3


def test_a_peers_deletion_is_undone_here_only_and_for_good():
    bench = taught(3)
    ledger, lesson = bench.robot.ledger, bench.ids[0]
    ledger.add(Amendment(lesson=lesson, change=Change.REMOVE, robot="peer", counter=1, lamport=9))
    assert bench.status.lessons == 2
    bench.ask(ask.Restore(lessons=[lesson]))
    assert len(ledger.journal) == 4
    assert bench.status.lessons == bench.restarted().status.lessons == 3


def test_a_restart_drives_at_once_by_the_last_brain_and_keeps_the_choices():
    bench = taught()
    bench.teach(chase_lessons(3, seed=1), skill="<script>")
    bench.ask(ask.Mute(skill="<script>", muted=True))
    bench.ask(ask.NameSkill(skill=" fetch "))
    assert bench.brain == taught().brain
    again = bench.restarted()
    assert again.ask(ask.GetBrain()).data == bench.brain
    assert (again.status.mode, again.status.skill, again.status.lessons) == ("remote", "fetch", 15)
    assert [(s.name, s.muted) for s in again.overview.skills] == [
        ("<script>", True),
        ("driving", False),
    ]


def test_a_fresh_start_loses_neither_the_brain_nor_the_lessons():
    bench = taught()
    before = bench.brain
    bench.ask(ask.SetMode(mode=Mode.AUTO))
    bench.ask(ask.StartAfresh())
    assert bench.status.mode is Mode.REMOTE
    bench = bench.restarted()
    bench.settle()
    assert bench.ask(ask.GetBrain()).fault is ask.Fault.NOT_NOW
    bench.ask(ask.GoBack(brain=bench.overview.history[0].number))
    assert bench.brain == bench.restarted().brain == before
    assert not any(card.learned for card in bench.ask(ask.ListLessons()).cards)
    bench.ask(ask.UseAllLessons())
    assert (bench.brain, bench.overview.set_aside) == (before, False)


def test_starting_again_with_the_same_brain_file_keeps_what_was_taught_since():
    bench, loaded = Bench(), unpack_brain(taught().brain)
    bench.service.load(loaded, bench.now)
    bench.teach(chase_lessons(2, seed=3))
    bench = bench.restarted()
    bench.service.load(loaded, bench.now)
    assert all(card.learned for card in bench.ask(ask.ListLessons()).cards)


def test_the_history_is_bounded():
    bench = Bench()
    for lesson in chase_lessons(MAX_CHECKPOINTS + 2):
        bench.ask(ask.SetMode(mode=Mode.AUTO))
        bench.see(lesson.frame)
        bench.ask(ask.Drive(action=lesson.action))
    blobs = bench.restarted().saved.blobs
    assert sum(key.startswith("history/") and bool(blobs[key]) for key in blobs) == MAX_CHECKPOINTS
    assert bench.overview.history[0].number == MAX_CHECKPOINTS + 1


@pytest.mark.parametrize("recipe", RECIPES)
def test_every_recipe_gives_a_decision_or_says_why_not(recipe):
    bench = Bench()
    bench.ask(ask.ChooseRecipe(recipe=recipe))
    for lesson in [None, *chase_lessons(14)]:
        bench.ask(ask.SetMode(mode=Mode.AUTO))
        bench.see(lesson.frame if lesson else bench.robot.seen.picture, 0.3)
        assert bench.status.advice
        assert bench.status.decision or bench.status.halt == "untaught"
        if lesson:
            bench.ask(ask.Drive(action=lesson.action))
        for _ in range(3):
            bench.session.work()
    assert bench.restarted().overview.recipe == recipe


def test_advice_names_what_is_missing():
    bench = Bench()
    assert "no lessons yet" in bench.status.advice
    bench.teach([one for one in chase_lessons(18) if one.action is not Action.RIGHT])
    assert bench.status.advice == "I have no lessons in turning right yet."
    bench.see(forest_frame(np.random.default_rng(0)))
    assert bench.status.advice == "This place is new to me."


def test_a_turn_that_the_task_never_needs_does_not_hide_other_advice():
    bench, lessons = Bench(), [one for one in chase_lessons(120) if one.action is not Action.RIGHT]
    bench.teach(lessons)
    assert bench.status.advice.startswith("Try Auto. If the task calls for turning right")
    bench.ask(ask.SetMode(mode=Mode.AUTO))
    bench.see(lessons[0].frame, 0.5)
    assert bench.status.advice.startswith("I am driving")


def test_advice_agrees_with_what_the_wheels_do():
    bench = Bench()
    lessons = chase_lessons(24)
    standing = [msgspec.structs.replace(one, action=Action.STOP) for one in lessons[::3]]
    bench.teach(standing + [one for one in lessons if one.action is not lessons[0].action])
    bench.teach([msgspec.structs.replace(lessons[1], action=lessons[0].action)] * 4, "other")
    bench.ask(ask.SetMode(mode=Mode.AUTO))
    said = set()
    for lesson in lessons:
        bench.ask(ask.Attend())
        moves = any(bench.see(lesson.frame))
        said.add((bench.status.advice.partition(".")[0], moves))
    assert said >= {("I am driving", True), ("I think I should stand still here", False)}
    assert ("I am driving", False) not in said

    bench.ask(ask.Drive(action=Action.LEFT))
    assert bench.status.advice.startswith("You are steering")
    bench.see(lessons[0].frame, 3)
    assert bench.status.advice == "I stopped because nobody was watching."
    bench.ask(ask.Drive(action=Action.LEFT))
    assert bench.status.advice == "These moves are not lessons. Choose Auto to go on."


def test_taking_back_deletes_one_drive_and_an_unticked_skill_gets_no_copies():
    bench, held = Bench(), ask.Drive(action=Action.LEFT, held=True)
    assert bench.ask(ask.TakeBack()).fault is ask.Fault.NOT_NOW
    still = bench.teach(chase_lessons(1))
    bench.ask(ask.Mute(skill="driving", muted=True))
    drive = []
    for lesson in chase_lessons(3, seed=1):
        for _ in range(5):
            bench.see(lesson.frame, 0.1)
            drive += bench.ask(held).lessons
    assert len(drive) == 3
    assert [bench.ask(ask.TakeBack()).lessons for _ in range(2)] == [drive[::-1], still]


@pytest.mark.parametrize("by_peer", [False, True])
def test_a_stop_outlasts_a_key_that_is_still_held(by_peer):
    bench = Bench()
    frame, held = bench.robot.seen.picture, ask.Drive(action=Action.FORWARD, held=True)
    bench.ask(held)
    bench.robot.stop() if by_peer else bench.ask(ask.Stop())
    for _ in range(20):
        bench.see(frame, 0.1)
        bench.ask(held)
        assert bench.tick() == STILL
    bench.ask(ask.Release())
    bench.ask(held)
    assert bench.tick() == Motion(1, 0)


def test_a_calibration_move_ends_by_itself_or_by_any_stop():
    bench = Bench()
    assert bench.ask(ask.Calibrate(step="begin")).fault is ask.Fault.NOT_NOW
    bench.feel(MotorStatus(ready=True, battery_volts=7.42))
    assert bench.status.gauges == {"Battery": "7.4 V"}
    bench.ask(ask.Calibrate(step="begin"))
    for end in (
        lambda: bench.see(bench.robot.seen.picture, 1),
        lambda: bench.ask(ask.Stop()),
        bench.robot.stop,  # as a peer does
        lambda: bench.feel(MotorStatus(ready=True, restarts=1)),
    ):
        bench.ask(ask.Calibrate(step="move"))
        assert bench.power == pytest.approx(bench.overview.question.power)
        assert bench.power != REST
        end()
        assert bench.power == REST


@pytest.mark.parametrize("settings", [b"{", b'{"version": 3}', b'{"skill": 3}'])
def test_damaged_or_newer_settings_are_refused(settings):
    with pytest.raises(InputError, match="settings"):
        Bench(Saved(blobs={"settings": settings}))


VALUES = st.sampled_from([*Action, *Mode, "begin", "move", "answer", "limit", "thesis", ""])
VALUES |= st.booleans() | st.integers(-2, 3) | st.floats() | st.text(max_size=70)
VALUES |= st.lists(st.floats() | st.text(max_size=3), max_size=2) | st.binary(max_size=20)
REQUESTS = st.sampled_from(ask.Request.__args__).flatmap(
    lambda kind: st.fixed_dictionaries(
        {"type": st.just(kind.__struct_config__.tag)},
        optional=dict.fromkeys(kind.__struct_fields__, VALUES),
    )
)


@given(st.lists(REQUESTS, min_size=10, max_size=40))
def test_no_request_breaks_the_service_or_reaches_the_wheels_out_of_range(messages):
    bench = Bench()
    bench.feel(MotorStatus(ready=True))
    for message in messages:
        try:
            request = msgspec.msgpack.decode(msgspec.msgpack.encode(message), type=ask.Request)
        except msgspec.ValidationError:
            continue
        assert msgspec.json.encode(bench.ask(request))
        bench.see(bench.robot.seen.picture)
        assert all(math.fabs(power) <= 1 for power in bench.power)
    assert bench.restarted().status.lessons == bench.status.lessons


def drives_by(bench, brain):
    return any(
        bench.ask(ask.GetBrain(brain=one.number)).data == brain for one in bench.overview.history
    )


def test_automatic_brains_never_push_out_one_that_was_loaded_or_promised():
    bench, loaded = taught(), taught(6).brain
    promised = bench.brain
    bench.ask(ask.StartAfresh())
    bench.ask(ask.LoadBrain(data=loaded))
    for lesson in chase_lessons(MAX_CHECKPOINTS + 5, seed=7):
        bench.teach([lesson])
        bench.ask(ask.SetMode(mode=Mode.AUTO))
    bench = bench.restarted()
    assert drives_by(bench, promised)
    assert drives_by(bench, loaded)
    assert 2 < len(bench.overview.history) <= MAX_CHECKPOINTS + 2


@pytest.mark.parametrize("key", ["brain/last", "brain/base", "history/1"])
def test_a_damaged_brain_is_dropped_with_a_word_and_the_lessons_make_another(key):
    bench = taught()
    before = bench.brain
    if key != "brain/last":
        bench.ask(ask.LoadBrain(data=before))
    saved = bench.restarted().saved
    saved.blobs[key] = b"" if key.startswith("history") else saved.blobs[key][:-1] + b"?"
    again = Bench(saved)
    assert "damaged" in again.status.trouble
    assert (again.brain, again.status.lessons) == (before, 12)
    assert again.restarted().status.trouble == ""


@pytest.mark.parametrize("verb", [ask.Erase, ask.Restore])
def test_erase_and_restore_keep_to_the_lessons_that_were_shown(verb):
    bench = taught()
    bench.ask(ask.Delete(lessons=bench.ids[:6]))
    shown = bench.ask(ask.ListLessons(pile=ask.Pile.DELETED, action=Action.LEFT))
    bench.ask(ask.Delete(lessons=bench.ids[6:7]))  # another turn to the left, as by a peer
    assert "changed" in bench.ask(verb(action=Action.LEFT, listing=shown.listing)).error
    shown = bench.ask(ask.ListLessons(pile=ask.Pile.DELETED, action=Action.LEFT))
    done = bench.ask(verb(action=Action.LEFT, listing=shown.listing))
    assert done.lessons == [card.id for card in shown.cards]
    assert (len(done.lessons), bench.overview.deleted) == (3, 4)


def test_a_mute_is_refused_and_not_shown_where_it_would_change_nothing():
    bench = taught()
    whole = bench.brain
    bench.ask(ask.Mute(skill="driving", muted=True))
    bench.ask(ask.LoadBrain(data=whole))
    (skill,), (teacher,) = bench.overview.skills, bench.overview.teachers
    assert (skill.muted, skill.can_mute, skill.current, teacher.can_mute) == (
        False,
        False,
        {},
        False,
    )
    for mute in (ask.Mute(skill="driving", muted=True), ask.Mute(robot="me", muted=True)):
        assert bench.ask(mute).fault is ask.Fault.NOT_NOW
    bench.teach(chase_lessons(3, seed=4), skill="later")
    assert bench.brain != whole
    bench.ask(ask.Mute(skill="later", muted=True))
    assert bench.brain == whole


@pytest.mark.parametrize("reading", [ask.GetOverview(), ask.ListLessons(), ask.GetBrain()])
def test_reading_about_a_robot_does_not_keep_it_driving(reading):
    bench = taught()
    bench.ask(ask.SetMode(mode=Mode.AUTO))
    for lesson in chase_lessons(25):
        bench.ask(reading)
        bench.see(lesson.frame, 0.1)
    assert (bench.status.mode, bench.status.halt) == ("remote", "unattended")


def test_a_limit_that_is_lowered_during_calibration_holds_for_every_move():
    bench = Bench()
    bench.feel(MotorStatus(ready=True))
    bench.ask(ask.Calibrate(step="limit", speed_limit=1))
    bench.ask(ask.Calibrate(step="begin"))
    bench.ask(ask.Calibrate(step="limit", speed_limit=0.2))
    while question := bench.overview.question:
        bench.ask(ask.Calibrate(step="move"))
        assert max(map(abs, bench.power)) <= 0.2 + 1e-9
        answer = "Straight enough" if question.topic == "Drift" else question.answers[0]
        bench.ask(ask.Calibrate(step="answer", answer=answer))
    assert (bench.overview.calibrated, bench.overview.calibration.speed_limit) == (True, 0.2)


def test_a_lesson_keeps_its_drive_its_readings_and_what_the_motors_got():
    bench = Bench()
    bench.feel(MotorStatus(ready=True, sonar_cm=80))
    bench.ask(ask.SetMode(mode=Mode.TEACH))
    for lesson in chase_lessons(3):
        bench.see(lesson.frame, 0.25)
        bench.ask(ask.Drive(motion=Motion(0.5, 0), held=True))
    lessons = bench.restarted().robot.ledger.journal
    assert [one.elapsed for one in lessons] == pytest.approx([0, 0.25, 0.5])
    assert len({one.drive for one in lessons}) == 1
    assert (lessons[0].sent, lessons[0].readings) == (Motion(0.2, 0), {"sonar": 0.8})
