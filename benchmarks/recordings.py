"""How fast recordings become lessons, beside the DonkeyCar-style peer's loader, and at scale."""

import json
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
print(json.dumps({{"seconds": seconds, "megabytes": kilobytes / 1024}}))
"""
OURS = TIMED.format(
    imports="from evoflock.formats.recordings import read_recording", read="read_recording"
)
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
    given = options(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in ("donkey-legacy-track", "donkey-v2-track"):
            zipfile.ZipFile(given.data / f"{name}.zip").extractall(Path(folder, name))
            tub = Path(folder, name, "tub")
            measures = [seconds(sys.executable, OURS, tub)]
            if given.peer_python:
                measures.append(seconds(given.peer_python, PEER, tub))
            ours, *peers = interleaved(*measures)
            report(f"reading {name}", ours, "s")
            for peer in peers:
                report(
                    "  as fast as the peer's loader, which makes no frames", peer / ours, "times"
                )

        small, large = (repeat_tub(tub, n, Path(folder, f"{n}.zip")) for n in (4, 40))
        few, many = interleaved(*(seconds(sys.executable, OURS, path) for path in (small, large)))
        report("reading a zip of 40,000 lessons", many, "s")
        report("  against 4,000 lessons", many / few, "times", at_most=12)
        memory = json_from(sys.executable, "-c", OURS, large)["megabytes"]
        report("  peak memory", memory, "MB", at_most=1500)


if __name__ == "__main__":
    main()
