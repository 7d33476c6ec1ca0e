"""A local worker's process: jobs on standard input and deliveries on standard output, one a line.

It ends when its input does, so it never outlives its study by more than one run.
"""

import base64
import os
import signal
import sys


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the study to handle
    deliveries = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # whatever a user's code prints goes to standard error
    from evoflock.studies.runs import perform

    for line in sys.stdin.buffer:
        try:
            deliveries.write(base64.b64encode(perform(base64.b64decode(line))) + b"\n")
        except BrokenPipeError:
            return


if __name__ == "__main__":
    main()
