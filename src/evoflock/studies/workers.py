"""Where jobs run: in processes on this machine, or on a Dask cluster. Both give futures."""

import base64
import os
import queue
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from evoflock.errors import InputError, needs_extra
from evoflock.studies.runs import perform

CONNECT_SECONDS = 10
ONE_THREAD = dict.fromkeys(("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), "1")

Submit = Callable[[bytes], Future[bytes]]
"""Takes a packed Job, for a packed Delivery."""


class Tls(NamedTuple):
    ca_file: Path
    cert: Path
    key: Path


class _Worker:
    """A process of its own for each core, so that a run that crashes takes no other with it.

    It is no `multiprocessing` child: that would run the caller's script again, unless guarded.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def perform(self, job: bytes) -> bytes:
        self._process = process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", "evoflock.studies.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
        )
        assert process.stdin
        assert process.stdout
        with suppress(OSError):
            process.stdin.write(base64.b64encode(job) + b"\n")
            process.stdin.flush()
        if (line := process.stdout.readline()).endswith(b"\n"):
            return base64.b64decode(line)
        status = process.wait()
        self.close()
        raise ChildProcessError(f"its worker ended with status {status}")

    def kill(self) -> None:
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError), process:  # closes its pipes, and waits
                pass


@contextmanager
def local_workers(count: int) -> Iterator[Submit]:
    workers = [_Worker() for _ in range(count)]
    idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: bytes) -> bytes:
        worker = idle.get()
        try:
            return worker.perform(job)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        yield lambda job: threads.submit(run, job)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.kill()
        threads.shutdown()
        for worker in workers:
            worker.close()


@contextmanager
def cluster_workers(scheduler: str, tls: Tls | None) -> Iterator[Submit]:
    with needs_extra("cluster", "--scheduler"):
        import distributed
    dask: Any = distributed
    try:
        security = tls and dask.Security(
            tls_ca_file=str(tls.ca_file),
            tls_client_cert=str(tls.cert),
            tls_client_key=str(tls.key),
            require_encryption=True,
        )
        client = dask.Client(
            scheduler, security=security, timeout=CONNECT_SECONDS, set_as_default=False
        )
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"Cannot use the Dask scheduler at {scheduler}: {error}") from error
    with client:
        if not client.nthreads():
            print(f"The scheduler at {scheduler} has no workers yet. Waiting.", file=sys.stderr)
        executor = client.get_executor(pure=False)
        yield lambda job: executor.submit(perform, job)
