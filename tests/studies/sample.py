"""A study that is quick to run."""

import csv

TINY = """
seeds = 2

[all]
task = "road"
recipe = "thesis-road"
demos = 6
settings = { generations = 20 }

[[conditions]]
name = "plain"
published = { score = 0.5 }

[[conditions]]
name = "other"
settings = { hidden = 3 }

[[findings]]
claim = "No score is negative."
of = { condition = "plain" }
above = -1
"""

# A crossover that notes its process, and then waits for as long as the file `hold` exists.
GATED = """
import os, pathlib, time

def gated(first, second, recipe, rng):
    gate = pathlib.Path({gate!r})
    (gate / f"{{os.getpid()}}.pid").touch()
    while (gate / "hold").exists():
        time.sleep(0.02)
    first[:, ::2] = second[:, ::2]
    return first
"""


def write_study(folder, text=TINY, **code):
    folder.mkdir(exist_ok=True)
    for module, source in code.items():
        (folder / f"{module}.py").write_text(source, encoding="utf-8")
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder / "study.toml"


def gated_study(folder, seeds):
    """Return a study whose first condition runs freely, and the folder of the second's gate."""
    (gate := folder / "gate").mkdir()
    text = TINY.replace("hidden = 3", 'crossover = "mine:gated"').replace("= 2\n", f"= {seeds}\n")
    return write_study(folder / "study", text, mine=GATED.format(gate=str(gate))), gate


def waiting_at(gate):
    return [int(file.stem) for file in gate.glob("*.pid")]


def rows_of(table):
    with table.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
