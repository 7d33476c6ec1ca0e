"""How well evolved brains do in worlds they have not seen. It takes about seven minutes."""

import tempfile
from pathlib import Path

from harness import evoflock, options, report

ROOMS = 2000


def rooms(brain, seconds, seed):
    evolved = evoflock("nav", "evolve", "rooms", "-o", brain, "--seconds", seconds, "--seed", seed)
    rate = evolved["steps"] / evolved["seconds"]
    report("nav evolve rooms, optimiser included", rate, "steps/s", at_least=15_000_000)
    for noise, target in ((0, 97), (0.05, 93)):
        tested = evoflock("nav", "test", brain, "rooms", "--runs", ROOMS, "--noise", noise)
        what = f"unseen rooms crossed cleanly after {seconds:g} s, with {noise:.0%} noise"
        report(what, 100 * tested["clean"] / ROOMS, "%", at_least=target)


def barn(brain, folder, seconds, seed):
    evolved = evoflock("nav", "evolve", folder, "-o", brain, "--seconds", seconds, "--seed", seed)
    report("nav evolve BARN", evolved["steps"] / evolved["seconds"], "steps/s")
    tested = evoflock("nav", "test", brain, folder)
    report(f"BARN's test worlds passed after {seconds:g} s", tested["clean"], "of 50", at_least=49)
    report("BARN score", tested["barn_score"], at_least=0.35)


if __name__ == "__main__":
    parser = options(__doc__)
    parser.add_argument("--rooms-seconds", type=float, default=60, help="0 leaves rooms out")
    parser.add_argument("--barn-seconds", type=float, default=300, help="0 leaves BARN out")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.rooms_seconds:
            rooms(Path(scratch, "rooms.brain"), given.rooms_seconds, given.seed)
        if given.barn_seconds and given.data:
            barn(Path(scratch, "barn.brain"), given.data / "barn", given.barn_seconds, given.seed)
