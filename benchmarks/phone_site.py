"""Time the site in Chromium, slowed fourfold to stand for a cheap phone. Needs Linux.

DevTools slows only a page's own thread, and Python runs in a worker. So every process of the
browser is stopped for three quarters of each 20 ms instead.
"""

import itertools
import statistics
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import harness
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from evoflock.robot.service.checkpointer import SETTLED_SECONDS

sys.path.append(str(Path(__file__).parents[1]))
from tests.console.site.conftest import SiteServer, launch_phone
from tests.running import wait_for
from tests.scenes import chase_lessons, disc_frame, lesson_file

PERIOD_SECONDS = 0.02
PATIENCE = 600
COUNT_PICTURES = """
window.pictures = 0;
const post = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (message, ...rest) {
    pictures += Boolean(message.picture);
    post.call(this, message, ...rest);
};
"""


def chromium():
    """Return the processes under Playwright's driver, which is this one's only child."""
    (driver,) = psutil.Process().children()
    return driver.children(recursive=True)


def tell(processes, step):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            step(process)


@contextmanager
def slowed(slowdown):
    done, running = threading.Event(), PERIOD_SECONDS / slowdown

    def throttle():
        processes = []
        for turn in itertools.count():
            if done.is_set() or slowdown == 1:
                return
            until = time.monotonic() + PERIOD_SECONDS - running
            tell(processes, psutil.Process.suspend)
            processes = processes if turn % 10 else chromium()
            time.sleep(max(0, until - time.monotonic()))
            tell(processes, psutil.Process.resume)
            time.sleep(running)

    thread = threading.Thread(target=throttle)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def tab_megabytes():
    sizes = []

    def measure(process):
        if "--type=renderer" in " ".join(process.cmdline()):
            sizes.append(process.memory_full_info().pss)

    tell(chromium(), measure)
    return max(sizes) / 1e6


def seconds_to_drive(phone, url, slowdown):
    """From opening its address, by way of Start, until a held key moves it."""

    def drives():
        phone.page.keyboard.up("ArrowUp")
        phone.page.keyboard.down("ArrowUp")
        phone.page.wait_for_timeout(150)
        return any(phone.status["motion"])

    with slowed(slowdown):
        started = time.monotonic()
        phone.start(url)
        wait_for(drives)
        phone.page.keyboard.up("ArrowUp")
        return time.monotonic() - started


def decisions_while_learning(phone, seconds, slowdown):
    with slowed(slowdown):
        first, started = phone.page.evaluate("pictures"), time.monotonic()
        assert phone.status["learned"] < 1, "it has too few lessons to be learning still"
        assert phone.status["decision"], "it has no brain to decide with"
        while time.monotonic() - started < seconds and phone.status["learned"] < 1:
            time.sleep(1)
        return (phone.page.evaluate("pictures") - first) / (time.monotonic() - started)


def peak_megabytes(phone, lessons, frames=0):
    """Until it has learned that many lessons, and has seen that many frames."""

    def is_done(status):
        has_learned = (status["lessons"], status["learned"]) == (lessons, 1)
        return has_learned and phone.page.evaluate("pictures") >= frames

    peak = tab_megabytes()
    while not is_done(phone.status):
        time.sleep(1)
        peak = max(peak, tab_megabytes())
    return peak


def saving(phone):
    """Return the peak megabytes and the seconds of saving its lessons to a file."""
    saved, peak, started = [], 0, time.monotonic()
    phone.page.on("download", lambda download: saved.append(download))
    phone.page.click("#save-lessons")
    while not saved:
        phone.page.wait_for_timeout(100)
        peak = max(peak, tab_megabytes())
    return peak, time.monotonic() - started


def main():
    parser = harness.options(__doc__)
    parser.add_argument("--lessons", type=int, default=3000)
    parser.add_argument("--seconds", type=float, default=20, help="to count decisions over")
    parser.add_argument("--frames", type=int, default=1200, help="to watch memory over")
    parser.add_argument("--starts", type=int, default=5, help="to take the median of")
    parser.add_argument("--slowdown", type=float, default=4)
    options, report = parser.parse_args(), harness.report
    lessons = f"{options.lessons:,} lessons"
    views = [disc_frame(np.random.default_rng(0), column) for column in (12, 40, 68)]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        scratch = Path(folder)
        site = SiteServer(scratch / "www")
        (file := scratch / "a.lessons").write_bytes(lesson_file(chase_lessons(options.lessons)))

        @contextmanager
        def visit(when, script="", starts=options.starts, **aim):
            """Each start is in a new browser, with the same profile. The last one stays open."""
            seconds = []
            for start in range(1, starts + 1):
                phone = launch_phone(playwright, scratch, views, rate=30)
                phone.context.set_default_timeout(1000 * PATIENCE)
                phone.context.add_init_script(COUNT_PICTURES + script)
                seconds.append(seconds_to_drive(phone, site.url, options.slowdown))
                if start < starts:
                    phone.context.close()
            report(f"site: to driving, {when}", statistics.median(seconds), "s", **aim)
            report("site: the slowest of those starts", max(seconds), "s")
            yield phone
            phone.context.close()

        with visit("at the first visit", starts=1):
            report("site: fetched at the first visit", site.server.sent / 1e6, "MB", at_most=15)
        site.close()
        with visit("offline", at_most=6) as phone:
            report("site: the tab's memory with no lessons", tab_megabytes(), "MB")
            phone.page.set_input_files("#lesson-file", file)
            peak = peak_megabytes(phone, options.lessons)
            report(f"site: the tab's memory as it is given {lessons}", peak, "MB", at_most=300)
            time.sleep(SETTLED_SECONDS + 1)  # in which it stores its brain
        for way, script in (("VideoFrame", ""), ("a canvas", "delete window.VideoFrame")):
            about = f"{lessons}, by {way}"
            with visit(f"offline, {about}", script, at_most=6) as phone:
                rate = decisions_while_learning(phone, options.seconds, options.slowdown)
                report(f"site: decisions while it learns {about}", rate, "a second", at_least=20)
                peak = peak_megabytes(phone, options.lessons, options.frames)
                report(f"site: the tab's memory with {about}", peak, "MB", at_most=300)
                peak, seconds = saving(phone)
                report("site: the same as it saves them to a file", peak, "MB", at_most=300)
                report("site: the time that takes, not slowed", seconds, "s")


if __name__ == "__main__":
    main()
