"""Phones that pair by scanning each other's codes, each in a network namespace of its own."""

import io

import segno

from evoflock.storage.sources import read_source
from tests.console.site.pairs import FLOOR, choose, pair, phones_on_a_lan
from tests.running import wait_for
from tests.scenes import chase_lessons, lesson_file


def photograph(text):
    file = io.BytesIO()
    segno.make_qr(text).save(file, kind="png", scale=6)
    return file.getvalue()


def cut(lan):
    lan.impair(0, cut_from=[1])
    lan.impair(1, cut_from=[0])


def mend(lan):
    lan.impair(0)
    lan.impair(1)


def commands(robot):
    return {line for line in robot.lines() if line.startswith("c")}


def teach_by_key(teacher, robot, key):
    before = robot.status["lessons"]

    def is_taught():
        for code in ("Digit2", key):
            teacher.page.keyboard.press(code, delay=100)
        return robot.status["lessons"] > before

    wait_for(is_taught)


def hold_left(remote, robot):
    """Leave the key down. A stall ends a hold, so it is pressed anew until the wheels turn."""
    robot.lines()

    def is_turning():
        remote.page.keyboard.up("ArrowLeft")
        remote.page.keyboard.down("ArrowLeft")
        remote.page.wait_for_timeout(100)
        return any(command.startswith("c-") for command in commands(robot))

    wait_for(is_turning)


def refuse_bad_codes(robot):
    own = robot.show_code("Pair a phone")
    for png, message in [
        (photograph("https://example.org/menu"), "not a pairing code"),
        (photograph("evoflock-pair 1 0a1b2c remote Ab3d"), "damaged"),
        (photograph("evoflock-pair 2 of a later day"), "another release"),
        (own, "this phone's own code"),
    ]:
        robot.look_at_code(png)
        robot.shows("pairing-text", message)
    robot.press("Cancel")
    robot.look_at(FLOOR)
    assert not robot.page.locator("#paired li").count()
    assert commands(robot) == {"c0,0"}


def drive_and_teach(robot, remote):
    pair(robot, remote, "Be a remote")
    assert remote.status["name"] == "ada"
    remote.page.locator("#screen video:not(.stale)").wait_for()
    assert remote.page.workers == []
    teach_by_key(remote, robot, "ArrowRight")
    assert {card["action"] for card in remote.ask("lessons")["cards"]} == {"right"}


def pass_files(remote, folder):
    lessons = chase_lessons(8)  # too many for the urgent lane
    remote.give("#lesson-file", lesson_file(lessons))
    remote.shows("toast", "Added 8 lessons")
    remote.page.click("[data-panel=lessons]")
    saved = read_source(remote.save("#save-lessons", folder), {}).lessons
    assert all(lesson in saved for lesson in lessons)


def lose_the_remote(lan, robot, remote):
    choose(remote, robot, "auto")
    hold_left(remote, robot)
    cut(lan)
    wait_for(lambda: robot.status["mode"] == "remote")
    robot.shows("paired", "A remote: out of reach")
    remote.shows("trouble", "is lost")
    remote.page.locator("#screen video.stale").wait_for()
    wait_for(lambda: commands(robot) == {"c0,0"})

    mend(lan)
    assert remote.status["mode"] == "remote"
    assert wait_for(lambda: commands(robot)) == {"c0,0"}  # though the key is still down
    hold_left(remote, robot)
    robot.press("Unpair")
    remote.page.locator("#pair-again").wait_for()
    wait_for(lambda: commands(robot) == {"c0,0"})
    remote.page.keyboard.up("ArrowLeft")


def lessons_held(robot):
    return {one["id"]: one["lessons"] for one in robot.ask("overview")["teachers"]}


def share_genomes(ada, bob):
    for robot in (ada, bob):
        robot.page.get_by_label("Share").select_option("none")
        robot.ask("recipe", recipe="thesis")
    assert bob.status["id"] not in lessons_held(ada)  # its skill is of no use now
    for robot in (ada, bob):
        robot.page.get_by_label("Share").select_option("genomes")
    wait_for(lambda: bob.status["id"] in lessons_held(ada))


def share_and_stop(ada, bob):
    pair(ada, bob, "Pair a phone")
    ada.shows("paired", "bob: connected")
    wait_for(lambda: bob.status["lessons"] == ada.status["lessons"])

    for robot in (ada, bob):
        robot.page.get_by_label("Share").select_option("skills")
    wait_for(lambda: [one["share"] for one in bob.state["robots"]] == ["skills", "skills"])
    ada.page.get_by_label("Share").select_option("genomes")  # which its recipe does not make
    ada.shows("toast", "no genomes to share")
    wait_for(lambda: ada.page.get_by_label("Share").input_value() == "skills")
    teach_by_key(bob, bob, "ArrowLeft")
    wait_for(lambda: lessons_held(ada).get(bob.status["id"]) == 0)  # a skill came, and no lesson

    share_genomes(ada, bob)
    choose(bob, bob, "teach")
    ada.page.locator("[data-panel=fleet]").click()
    ada.press("Stop the whole fleet")
    wait_for(lambda: bob.status["mode"] == "remote")


def test_a_second_phone_is_a_remote_and_then_a_robot_that_shares(
    playwright, runtime, patient_site, tmp_path
):
    """It is one test because a robot's Python is slow to start."""
    with phones_on_a_lan(playwright, tmp_path, 2) as (lan, (robot, other)):
        robot.be_robot("ada").plug_in("bluetooth", "openbot")
        robot.shows("motors", "ready")
        refuse_bad_codes(robot)
        drive_and_teach(robot, other)
        pass_files(other, tmp_path)
        lose_the_remote(lan, robot, other)
        share_and_stop(robot, other.open().be_robot("bob"))
