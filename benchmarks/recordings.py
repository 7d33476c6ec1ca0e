"""How fast recordings become lessons, beside a plain Pillow loop, and at scale."""

import json
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

from harness import PEERS, interleaved, json_from, options, report

TIMED = """
import json, resource, sys, time
from pathlib import Path
{imports}
start = time.perf_counter()
{read}(Path(sys.argv[1]))
seconds = time.perf_counter() - start
kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps({{"seconds": seconds, "megabytes": kilobytes * 1024 / 1e6}}))
"""
OURS = TIMED.format(
    imports="from evoflock.formats.recordings import read_recording", read="read_recording"
)
PILLOW_LOOP = """
import numpy as np
from PIL import Image

def read_tub(tub):  # the peer's loader without its tensors, so that it needs no PyTorch
    if (tub / "manifest.json").exists():
        lines = (line for path in tub.glob("c*.catalog") for line in path.read_text().splitlines())
        folder = tub / "images"
    else:
        paths = sorted(tub.glob("record_*.json"), key=lambda path: int(path.stem[7:]))
        lines, folder = (path.read_text() for path in paths), tub
    records = list(map(json.loads, lines))
    pictures = np.empty((len(records), 120, 160, 3), np.uint8)
    for place, record in enumerate(records):
        with Image.open(folder / record["cam/image_array"]) as picture:
            pictures[place] = picture.convert("RGB").resize((160, 120))
"""
PILLOW = TIMED.format(imports=PILLOW_LOOP, read="read_tub")
PEER = TIMED.format(
    imports=f"sys.path.append({str(PEERS)!r}); from donkey_cnn import read_tub", read="read_tub"
)


def repeat_tub(tub, times, target):
    """Write a zip of a version 2 tub's records that many times over, each with its own picture."""
    records = [json.loads(line) for line in (tub / "catalog_0.catalog").read_text().splitlines()]
    with zipfile.ZipFile(target, "w") as archive:
        lines = []
        for index, record in enumerate(records * times):
            archive.write(tub / "images" / record["cam/image_array"], f"images/{index}.jpg")
            lines.append(json.dumps(record | {"_index": index, "cam/image_array": f"{index}.jpg"}))
        archive.writestr("catalog_0.catalog", "\n".join(lines))
    return target


def seconds(python, script, source):
    return lambda: json_from(python, "-c", script, source)["seconds"]


def main():
    given = options(__doc__, needs_data=True).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("donkey-legacy-track", "donkey-v2-track"):
            zipfile.ZipFile(given.data / f"{name}.zip").extractall(Path(folder, name))
            tub = Path(folder, name, "tub")
            peers = {"a plain Pillow loop": seconds(sys.executable, PILLOW, tub)}
            if given.peer_python:
                peers["the peer's loader"] = seconds(given.peer_python, PEER, tub)
            ours, *theirs = interleaved(
                seconds(sys.executable, OURS, tub), *peers.values(), rounds=5
            )
            report(f"reading {name}", ours, "s")
            for peer, time in zip(peers, theirs, strict=True):
                report(f"  as fast as {peer}", time / ours, "times", at_least=2)
            archive = shutil.make_archive(str(tub), "gztar", tub)
            report("  from a .tar.gz", *interleaved(seconds(sys.executable, OURS, archive)), "s")

        small, large = (repeat_tub(tub, n, Path(folder, f"{n}.zip")) for n in (4, 40))
        few, many = interleaved(*(seconds(sys.executable, OURS, path) for path in (small, large)))
        report("reading a zip of 40,000 lessons", many, "s")
        report("  against 4,000 lessons", many / few, "times", at_most=12)
        memory = json_from(sys.executable, "-c", OURS, large)["megabytes"]
        report("  peak memory", memory, "MB", at_most=1500)


if __name__ == "__main__":
    main()
