"""What a robot costs once it has been taught for weeks. Linux only; it needs 6 GB of disk.

The lessons are a real DonkeyCar recording, driven again and again.
"""

import json
import os
import statistics
import sys
import tempfile
import time
import zipfile
from contextlib import closing
from pathlib import Path

from harness import options, peak_megabytes, report, usage

sys.path.append(str(Path(__file__).parents[1]))
from tests.running import RunningHost, wait_for

TOY = f"{Path(__file__).parents[1]}/examples/toy_backend.py:Toy"
BODIES = {"a robot of its own": ("--backend", TOY), "the simulator": ("--sim", "trail")}
RECORDS_A_CATALOG = 1000


def write_tub(recording, folder, count):
    """Write a tub of that many records, which shows the recording's pictures over and over."""
    zipfile.ZipFile(recording).extractall(old := folder / "old")
    records = list(map(json.loads, (old / "tub/catalog_0.catalog").read_text().splitlines()))
    (images := (tub := folder / "tub") / "images").mkdir(parents=True)
    starts = range(0, count, RECORDS_A_CATALOG)
    names = [f"catalog_{number}.catalog" for number in range(len(starts))]
    for start, catalog_name in zip(starts, names, strict=True):
        with (tub / catalog_name).open("w") as catalog:
            for index in range(start, min(start + RECORDS_A_CATALOG, count)):
                lap, place = divmod(index, len(records))
                name = f"{index}_cam_image_array_.jpg"
                os.link(old / "tub/images" / records[place]["cam/image_array"], images / name)
                own = {"_index": index, "_session_id": f"{lap}", "_timestamp_ms": 50 * index}
                print(json.dumps(records[place] | own | {"cam/image_array": name}), file=catalog)
    catalogs = {"paths": names, "deleted_indexes": []}
    header = (old / "tub/manifest.json").read_text().splitlines()[:-1]
    (tub / "manifest.json").write_text("\n".join([*header, json.dumps(catalogs)]))
    return tub


def measured(*arguments):
    """Run a command. Return its peak memory in MB, and its seconds."""
    started = time.perf_counter()
    _, megabytes = usage(".", "-m", "evoflock", *map(str, arguments), "--json")
    return megabytes, time.perf_counter() - started


def settled(host, lessons=0):
    """Wait until the robot holds that many lessons and has learned them. Return its status."""
    robot = f"robots/{host.get('robots')[0]['name']}"
    while (status := host.get(robot))["lessons"] < lessons or status["learned"] < 1:
        time.sleep(0.02)
    return status


def live(home, body, what):
    """Start it twice, so that it has been learned before, and then correct it ten times."""
    with closing(RunningHost(*body, home=home)) as host:
        robot = f"robots/{settled(host)['name']}"
    started = time.perf_counter()
    with closing(RunningHost(*body, home=home)) as host:
        host.post(f"{robot}/mode", mode="auto", alone=True)
        wait_for(lambda: host.get(robot)["decision"])
        report(f"{what}: command to driving", time.perf_counter() - started, "s", at_most=2)
        held, refits = settled(host)["lessons"], []
        for action in ("left", "right") * 5:
            started = time.perf_counter()
            host.post(f"{robot}/drive", action=action)
            held = settled(host, held + 1)["lessons"]
            refits.append(time.perf_counter() - started)
        host.post(f"{robot}/lessons")
        timing = host.get("host")
        report("  correction to settled brain", statistics.median(refits), "s", at_most=0.5)
        report(f"  ticks missed of {timing['ticks']}", timing["missed"], at_most=0)
        report("  the latest tick", timing["latest_ms"], "ms")
        report("  peak memory", peak_megabytes(host.process.pid), "MB", at_most=350)


if __name__ == "__main__":
    parser = options(__doc__, needs_data=True)
    parser.add_argument("--lessons", type=int, nargs="+", default=[40_000, 200_000])
    given = parser.parse_args()
    for count in given.lessons:
        with tempfile.TemporaryDirectory() as scratch:
            home, brain = Path(scratch) / "home", Path(scratch) / "brain"
            tub = write_tub(given.data / "donkey-v2-track.zip", Path(scratch), count)
            # Not in this process, whose peak memory its children would inherit.
            measured("lessons", "import", tub, "--home", home, "--sim", "trail")
            for name, source in (("a tub", tub), ("a home", home)):
                memory, seconds = measured("learn", source, "-o", brain)
                report(f"learn, {name} of {count:,}: peak memory", memory, "MB", at_most=500)
                report("  time", seconds, "s")
            for name, body in BODIES.items():
                live(home, body, f"run, {name}, {count:,} lessons")
