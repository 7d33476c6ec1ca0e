"""From a camera's picture to bytes on the wire, and the memory of `evoflock run` with a camera.

The board is a pseudo-terminal that answers as an OpenBot does. The camera is a 640 × 480 video of
real driving, and the brain is learned from that driving.
"""

import contextlib
import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
import tty

import cv2
import httpx
import numpy as np
import psutil
from harness import options, peak_megabytes, report
from threadpoolctl import threadpool_limits

from evoflock.devices.motors import open_motors
from evoflock.formats.recordings import read_recording
from evoflock.learn.recipes import recipe_named
from evoflock.robot.ledger import Ledger
from evoflock.robot.motors.calibration import Calibration
from evoflock.robot.robot import Mode, Robot

LESSONS_TAUGHT_LIVE = 300


class Board:
    def __init__(self):
        self._end, port = os.openpty()
        tty.setraw(port)
        self.spec = f"openbot:{os.ttyname(port)}"
        self.commands = queue.SimpleQueue()  # each with its time of arrival
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        for line in os.fdopen(self._end, "rb"):
            if line == b"f\n":
                os.write(self._end, b"fDIY:\r\n")
            elif line.startswith(b"c"):
                self.commands.put((time.perf_counter(), line))


def picture_of(lesson):
    return cv2.resize(lesson.frame, (640, 480))


def latencies(lessons):
    """Return the milliseconds from each picture to its command, for those that moved the robot."""
    robot = Robot(Ledger("benchmark", simulated=False), recipe_named("default"))
    for lesson in lessons:
        robot.ledger.add(lesson)
    robot.training.settle()
    robot.set_mode(Mode.AUTO, time.monotonic(), alone=True)
    board, calibration, times = Board(), Calibration(), []
    with contextlib.closing(open_motors(board.spec)) as motors:
        while not board.commands.empty():
            board.commands.get()
        for picture in map(picture_of, lessons):
            start, now = time.perf_counter(), time.monotonic()
            robot.see(calibration.upright(picture), now)
            motors.drive(calibration.power(robot.tick(now), motors.chassis))
            arrived, command = board.commands.get()
            assert arrived > start, "a command of an earlier picture"
            if command != b"c0,0\n":
                times.append(1000 * (arrived - start))
    return times


def live_memory(lessons, folder):
    """Teach a real host, let it drive, and return its peak megabytes and whether it used Numba."""
    video = cv2.VideoWriter(f"{folder}/drive.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 20, (640, 480))
    for lesson in lessons:
        video.write(cv2.cvtColor(picture_of(lesson), cv2.COLOR_RGB2BGR))
    video.release()
    command = [sys.executable, "-m", "evoflock", "run", "--json", "--no-browser", "--port", "0"]
    command += ["--home", f"{folder}/home", "--name", "rover"]
    command += ["--camera", f"{folder}/drive.mp4", "--motors", Board().spec]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as host:
        try:
            listener = json.loads(host.stdout.readline())
            client = httpx.Client(
                base_url=f"{listener['url']}/api/robots/rover/",
                headers={"Authorization": f"Bearer {listener['token']}"},
                trust_env=False,
            )
            client.post("mode", json={"mode": "teach"}).raise_for_status()
            for lesson in lessons[:LESSONS_TAUGHT_LIVE]:
                client.post("drive", json={"action": lesson.action}).raise_for_status()
                time.sleep(0.05)
            client.post("mode", json={"mode": "auto", "alone": True}).raise_for_status()
            time.sleep(8)
            numba = any("numba" in part.path for part in psutil.Process(host.pid).memory_maps())
            return peak_megabytes(host.pid), numba
        finally:
            host.terminate()


def main():
    given = options(__doc__, needs_data=True).parse_args()
    lessons = read_recording(given.data / "donkey-v2-track.zip").lessons
    with tempfile.TemporaryDirectory() as folder:
        megabytes, numba = live_memory(lessons, folder)
    report(
        f"peak memory of run, taught {LESSONS_TAUGHT_LIVE} lessons", megabytes, "MB", at_most=200
    )
    report("  Numba imported", int(numba), "times", at_most=0)

    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with threadpool_limits(1):
        times = latencies(lessons)
    report("a 640 × 480 picture to bytes on the wire, one core", np.median(times), "ms", at_most=5)
    report("  99th percentile", np.percentile(times, 99), "ms", at_most=5)


if __name__ == "__main__":
    main()
