"""Every request to end a process, as the one exception that unwinds the stack."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def signals_as_ctrl_c() -> Iterator[None]:
    """Raise KeyboardInterrupt for SIGTERM and a closed terminal too, unless run under nohup."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
                number = getattr(signal, name, None)
                if number and (name != "SIGHUP" or signal.getsignal(number) is not signal.SIG_IGN):
                    before = signal.signal(number, signal.default_int_handler)
                    stack.callback(signal.signal, number, before)
        yield
