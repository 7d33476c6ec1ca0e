"""A phone's Python with no host. The test plays its worker, its pages and its peers' links."""

import base64
import json
from collections import defaultdict

import numpy as np
import pytest

from evoflock.hosts.phone.browser_store import BrowserStore
from evoflock.hosts.phone.standalone import StandalonePhone
from evoflock.robot.controls import ATTENDS_SECONDS
from tests.scenes import chase_lessons, disc_frame, lesson_file

PICTURE = np.dstack([disc_frame(np.random.default_rng(0), 40), np.full((50, 80), 255, np.uint8)])
SCREEN, REMOTE, PEER = 1, 2, 3


class Alone:
    def __init__(self, name="phone"):
        self.phone = StandalonePhone(BrowserStore(), name, '{"recipe": "clicker-table"}', epoch=0)
        self.now, self.has_room, self.peer = 0.0, True, None
        self.heard, self.live, self.drawing = defaultdict(list), {}, {SCREEN}
        self.is_sent_frames, self.store = {}, {}
        self.call("open_console", SCREEN, True)
        self.run(0.1)

    def call(self, method, *values):
        getattr(self.phone, method)(self.now, *values)
        for outlet, value in self.phone.effects():
            if outlet == "store":
                self.store = {k: v for k, v in (self.store | dict(value)).items() if v is not None}
                self.call("written", self.has_room)
            elif outlet == "port" and value[0] == PEER:
                self.peer.call("from_peer", *value)
            elif outlet == "port":
                self.hear(*value)

    def hear(self, port, data):
        text, _, self.file = data.partition(b"\n")
        if (message := json.loads(text))["type"] == "live":
            self.live[port] = self.live.get(port, {}) | message
            self.is_sent_frames[port] = "frame" in message
        else:
            self.heard[port].append(message)

    def run(self, seconds):
        for _ in range(round(seconds / 0.1)):
            self.now += 0.1
            shifted = np.roll(PICTURE, round(self.now * 10) % 5, axis=0)
            self.call("see", shifted.tobytes(), 80, 0, 0)
            for port in self.drawing:
                self.say(port, "drawn", filmed=port == SCREEN)
            self.call("tick")
            self.call("work")

    def say(self, port, kind, file=None, **fields):
        text = json.dumps({"type": kind, "heard": self.now} | fields).encode()
        self.call("from_console", port, text if file is None else text + b"\n" + file)

    def ask(self, verb, robot=None, data=None, **fields):
        robot = self.phone.id if robot is None else robot
        body = json.dumps(fields if data is None else fields | {"data": ""})
        self.say(SCREEN, "call", data, number=1, verb=verb, id=robot, body=body)
        answer = self.heard[SCREEN].pop()
        return answer["status"], answer["reply"]

    def set_off(self, port):
        self.say(port, "mode", mode="teach")
        self.say(port, "drive", action="forward")
        self.run(0.4)
        self.say(port, "mode", mode="auto")

    def add_remote(self):
        self.call("open_console", REMOTE, False)
        self.drawing.add(REMOTE)

    @property
    def status(self):
        return self.phone.snapshot().status


@pytest.mark.parametrize("starter", [SCREEN, REMOTE])
def test_its_own_screen_does_not_keep_it_going_once_a_remote_is_lost(starter):
    alone = Alone()
    alone.set_off(SCREEN)
    alone.add_remote()
    if starter == REMOTE:
        alone.set_off(REMOTE)
    alone.run(2.5)
    assert any(alone.status.motion)
    assert [alone.live[port]["wheel"] for port in (SCREEN, REMOTE)] == ["taken", "yours"]
    assert [alone.is_sent_frames[port] for port in (SCREEN, REMOTE)] == [False, True]
    alone.drawing.remove(REMOTE)
    alone.run(2.5)
    assert not any(alone.status.motion)


def test_its_own_screen_attends_it_only_for_a_while_after_it_was_used():
    alone = Alone()
    alone.set_off(SCREEN)
    for _ in range(int(ATTENDS_SECONDS) - 1):
        alone.now += 1
        alone.say(SCREEN, "drawn")
    alone.run(0.3)
    assert any(alone.status.motion)
    alone.run(3)
    assert not any(alone.status.motion)


def test_it_marks_what_it_attends_to_only_while_a_page_looks():
    alone = Alone()
    alone.ask("recipe", recipe="default")
    alone.ask("import", data=lesson_file(chase_lessons(6)))
    while alone.phone.work(alone.now):
        pass
    alone.run(0.1)
    marks = np.frombuffer(base64.b64decode(alone.live[SCREEN]["status"]["attention"]), np.uint8)
    assert marks.argmax() % 8 in (3, 4)  # where the disc is
    alone.drawing.clear()
    alone.run(3)
    assert not alone.phone.work(alone.now)
    alone.drawing.add(SCREEN)
    alone.run(0.1)
    assert not alone.live[SCREEN]["status"].get("attention")


def test_learning_gives_way_while_a_teacher_steers_its_motors():
    alone = Alone()
    alone.ask("recipe", recipe="thesis")  # which is never done
    alone.ask("import", data=lesson_file(chase_lessons(6)))
    alone.call("use_motors", "one-way")
    alone.say(SCREEN, "mode", mode="teach")
    alone.run(0.1)
    alone.say(SCREEN, "drive", action="left")
    alone.run(0.1)
    works = [alone.phone.work(alone.now + later) for later in (0.005, 0.02, 1.1)]
    assert works == [True, False, True]


def test_a_closed_port_lets_go_and_a_late_command_moves_nothing():
    alone = Alone()
    alone.add_remote()
    alone.say(REMOTE, "drive", action="left", held=True, heard=alone.now - 2)
    assert "too late" in alone.heard[REMOTE].pop()["error"]
    assert not any(alone.status.motion)
    alone.say(REMOTE, "drive", action="left", held=True)
    assert any(alone.status.motion)
    alone.call("close_console", REMOTE)
    assert not any(alone.status.motion)


@pytest.mark.parametrize("text", ["", "[]", '{"type": "fly"}', '{"type": "call"}', "[" * 9999])
def test_a_message_that_makes_no_sense_is_refused(text):
    alone = Alone()
    alone.call("from_console", SCREEN, text.encode())
    assert "not a valid message" in alone.heard[SCREEN].pop()["error"]


def test_calls_are_refused_with_the_statuses_of_http():
    alone = Alone()
    asked = [alone.ask("fly"), alone.ask("drive", action="up"), alone.ask("brain")]
    assert [status for status, _ in asked] == [400, 400, 409]
    assert alone.ask("recipe", recipe="none")[0] == alone.ask("overview", robot="other")[0] == 400


def test_peers_share_lessons_and_stop_each_other():
    one, other = Alone(), Alone()
    one.peer, other.peer = other, one
    for alone in (one, other):
        alone.call("open_peer", PEER)
    other.set_off(SCREEN)
    for _ in range(15):
        for alone in (one, other):
            alone.run(0.1)
    listed = [(robot["name"], robot["lessons"]) for robot in one.live[SCREEN]["robots"]]
    assert listed == [("phone", 1), ("phone-2", 1)]
    assert one.ask("mode", robot=other.phone.id, mode="teach")[0] == 400
    for target in (other.phone.id, ""):
        other.say(SCREEN, "mode", mode="auto")
        assert other.status.mode == "auto"
        one.ask("stop", robot=target)
        assert other.status.mode == "remote"


def test_a_file_is_added_once_and_not_at_all_to_a_full_store():
    alone, data = Alone(), lesson_file(chase_lessons(3))
    alone.has_room = False
    status, reply = alone.ask("import", data=data)
    assert (status, "Nothing was changed" in reply["error"]) == (507, True)
    alone.has_room = True
    assert alone.ask("import", data=data, check=True)[1]["lessons"] == 3
    assert alone.ask("lessons")[1]["total"] == 0
    assert [alone.ask("import", data=data)[1]["lessons"] for _ in range(2)] == [3, 0]
    assert alone.ask("export")[1]["last"]
    assert alone.file == data
