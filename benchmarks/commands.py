"""CPU time and peak memory of each command that ends by itself, and of its twin in the library.

Each runs in a new process, on a small input and on one of ten times the usual size.
"""

import tempfile
from pathlib import Path

import harness

SIZES = {"small": 200, "large": 20_000}  # lessons; 2,000 is usual
COLUMNS = "picture,throttle,steering"
STUDY = """kind = "trial"
[[conditions]]
name = "ball"
task = "ball"
demos = 30
"""


def cases(lessons):
    """Return each command's words and its twin's call, by name. Some use what others wrote."""
    pictures = [f"table/pictures/{n}.jpg" for n in range(lessons // 100)]
    runs, seconds, seeds = lessons // 10, max(lessons // 33, 10), max(lessons // 2000, 1)
    return {
        "--version": ("--version", "version()"),
        "doctor": ("doctor", "doctor()"),
        "lessons show, a tub": ("lessons show tub", "show_lessons('tub')"),
        "lessons show, a zip": ("lessons show zipped.zip", "show_lessons('zipped.zip')"),
        "lessons show, a table": (
            f"lessons show table --columns {COLUMNS}",
            f"show_lessons('table', columns='{COLUMNS}')",
        ),
        "lessons show, a ROS bag": ("lessons show bag", "show_lessons('bag')"),
        "lessons show, a lesson file": (
            "lessons show robot.lessons",
            "show_lessons('robot.lessons')",
        ),
        "learn": ("learn tub -o out/brain", "learn('tub', 'out/brain')"),
        "learn --recipe thesis": (
            "learn tub -o out/thesis --recipe thesis",
            "learn('tub', 'out/thesis', recipe='thesis')",
        ),
        "score": ("score out/brain tub", "score('out/brain', 'tub')"),
        "score --report": (
            "score out/brain tub --report out/score.html",
            "score('out/brain', 'tub', report='out/score.html')",
        ),
        "predict": (f"predict out/brain {' '.join(pictures)}", f"predict('out/brain', {pictures})"),
        "export --onnx": (
            "export out/brain --onnx out/b.onnx",
            "export('out/brain', onnx='out/b.onnx')",
        ),
        "export --donkeycar": (
            "export out/brain --donkeycar out/car",
            "export('out/brain', donkeycar='out/car')",
        ),
        "lessons import": (
            "lessons import tub --home out/home",
            "import_lessons('tub', home='out/home')",
        ),
        "lessons show, a home": ("lessons show out/home", "show_lessons('out/home')"),
        "lessons export": (
            "lessons export out/home -o out/tub",
            "export_lessons('out/home', 'out/tub')",
        ),
        "lessons backup": (
            "lessons backup out/home -o out/backup",
            "backup_lessons('out/home', 'out/backup')",
        ),
        "lessons erase": (
            "lessons erase out/home --all",
            "erase_lessons('out/home', everything=True)",
        ),
        "nav show": (
            "nav show map.yaml --png out/map.png",
            "nav.show('map.yaml', png='out/m.png')",
        ),
        "nav evolve": (
            "nav evolve map.yaml -o out/pilot --generations 10",
            "nav.evolve('map.yaml', 'out/pilot', generations=10)",
        ),
        "nav test": (
            f"nav test out/pilot map.yaml --runs {runs}",
            f"nav.test('out/pilot', 'map.yaml', runs={runs})",
        ),
        "export --c": ("export out/pilot --c out/pilot.h", "export('out/pilot', c='out/pilot.h')"),
        "trial": (f"trial road --seconds {seconds}", f"trial('road', seconds={seconds})"),
        "study": (
            f"study study.toml -o out/study --seeds {seeds}",
            f"study('study.toml', 'out/study', seeds={seeds})",
        ),
        "fleet new": ("fleet new out/invite", "new_fleet('out/invite')"),
        "fleet show": ("fleet show out/invite", "show_fleet('out/invite')"),
        "site": ("site out/site", "site('out/site')"),
    }


def measure(folder, size, only):
    inputs = Path(__file__).resolve().with_name("inputs.py")
    harness.usage(folder, str(inputs), ".", str(SIZES[size]))
    (folder / "study.toml").write_text(STUDY)
    chosen = {name: both for name, both in cases(SIZES[size]).items() if name.startswith(only)}
    for way in ("command", "library"):
        (folder / "out").mkdir()
        for name, (words, call) in chosen.items():
            command = "-m", "evoflock", *words.split()
            twin = "-c", f"from evoflock import api; api.{call}"
            seconds, megabytes = harness.usage(folder, *(command if way == "command" else twin))
            harness.report(f"{size}, {way}: {name}", seconds, "s of CPU")
            harness.report("  peak memory", megabytes, "MB")
        (folder / "out").rename(folder / way)


if __name__ == "__main__":
    parser = harness.options(__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", nargs="+", default=[""], help="the beginnings of some names")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for warming in ("nav evolve rooms -o pilot --generations 1", "nav test pilot rooms"):
            harness.usage(scratch, "-m", "evoflock", *warming.split())
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), size, tuple(options.only))
