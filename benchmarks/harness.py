"""What the benchmark scripts share: their options, interleaved runs and the table of results."""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
from pathlib import Path

PEERS = Path(__file__).parent / "peers"
MISSED = "MISSED"  # ends a row, and makes `run_all.py` fail


def options(description, *, needs_data=False):
    """Return a parser with the options that `run_all.py` passes to every script."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data", type=Path, required=needs_data, help="the folder of real recordings and maps"
    )
    parser.add_argument("--peer-python", help="a Python that has the peers' libraries")
    return parser


def json_from(*command, **settings):
    """Run a command and return the JSON object on the last line that it prints."""
    # OpenBLAS picks its own kernel, as it does where nobody has set it.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    environment |= settings
    done = subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, env=environment, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


def evoflock(*arguments):
    return json_from(sys.executable, "-m", "evoflock", *arguments, "--json")


def peer(python, script, *arguments):
    """A peer has glibc keep its freed arrays. Our commands run as users run them."""
    keeping = {"MALLOC_MMAP_THRESHOLD_": "2000000000", "MALLOC_TRIM_THRESHOLD_": "4000000000"}
    return json_from(python, PEERS / script, *arguments, **keeping)


def interleaved(*measures, rounds=3):
    """Take each measure in turn, `rounds` times over, and return the median of each."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def usage(folder, *arguments):
    """Return the CPU seconds of Python and its workers, and the peak MB of the largest of them.

    A process starts with its parent's peak, so the caller should import nothing large.
    """
    with subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL) as p:
        _, status, used = os.wait4(p.pid, 0)
    if status:
        sys.exit(f"This failed: {shlex.join(arguments)}")
    return used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6


def peak_megabytes(pid):
    """Return the most memory that a running process has held."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def report(what, value, unit="", *, at_least=None, at_most=None):
    """Print a row: a figure, and whether it meets its target if it has one."""
    verdict = ""
    if at_least is not None:
        verdict = f"target >= {at_least:,g}: {'met' if value >= at_least else MISSED}"
    if at_most is not None:
        verdict = f"target <= {at_most:,g}: {'met' if value <= at_most else MISSED}"
    figure = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    print(f"{what:<68} {figure:>12} {unit:<10} {verdict}".rstrip(), flush=True)
