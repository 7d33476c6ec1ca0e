"""Time a generation of the recipe `thesis` beside evosax's GA, on 90 and on 3,000 lessons."""

import json
import statistics
import sys
import time

import harness
import msgspec
import numpy as np

from evoflock.learn.actions import ACTIONS
from evoflock.learn.frames import FRAME_BYTES
from evoflock.learn.lessons import Lesson
from evoflock.learn.thesis.recipe import THESIS

TARGETS = {90: 3, 3000: 1.3}  # lessons: times as fast as evosax


def random_lessons(count):
    rng = np.random.default_rng(0)
    return [
        Lesson(pixels=rng.bytes(FRAME_BYTES), action=ACTIONS[n % 5], robot="a", counter=n).sealed()
        for n in range(1, count + 1)
    ]


def ms_per_generation(lessons, seconds=1.0):
    """Time the whole learner as the peer's script does: the median of three, after a warm-up."""
    learner = msgspec.structs.replace(THESIS, generations=1_000_000).learner(seed=0)
    learner.teach(random_lessons(lessons))
    while learner.generations < 2:
        learner.work()
    times = []
    for _ in range(3):
        start, before = time.perf_counter(), learner.generations
        while (elapsed := time.perf_counter() - start) < seconds:
            learner.work()
        times.append(1000 * elapsed / (learner.generations - before))
    return statistics.median(times)


def compare(lessons, peer_python):
    measures = [lambda: harness.json_from(sys.executable, __file__, "--only", lessons)]
    if peer_python:
        arguments = ("--peer", "evosax", "--cases", lessons)
        measures.append(lambda: harness.peer(peer_python, "ga.py", *arguments)["ms_per_generation"])
    ours, *evosax = harness.interleaved(*measures)
    harness.report(f"a generation of the thesis's GA, {lessons:,} lessons", ours, "ms")
    for theirs in evosax:
        harness.report("  evosax", theirs, "ms")
        harness.report("  ours is faster by", theirs / ours, "times", at_least=TARGETS[lessons])


def main():
    parser = harness.options(__doc__)
    parser.add_argument("--only", type=int, metavar="LESSONS", help="print our time alone")
    options = parser.parse_args()
    if options.only:
        print(json.dumps(ms_per_generation(options.only)))
        return
    for lessons in TARGETS:
        compare(lessons, options.peer_python)


if __name__ == "__main__":
    main()
