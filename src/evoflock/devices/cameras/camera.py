"""A thread that reads pictures as fast as they come, so that nobody ever gets a queued one."""

import atexit
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import closing
from typing import NamedTuple

from evoflock.errors import InputError
from evoflock.learn.arrays import Bytes

FIRST_PICTURE_SECONDS = 20.0
RETRY_SECONDS = 0.5
CLOSE_SECONDS = 4.0

Pictures = Generator[Bytes, None, None]
Feed = Callable[[threading.Event], Pictures]
"""Opens a camera and yields RGB pictures; a long wait ends when the event is set.

If it raises an error it is opened again. If it returns, as a video does, that is the end.
"""


class Picture(NamedTuple):
    pixels: Bytes  # [height, width, 3] RGB, at most 640 on its longer side; never changed later
    time: float  # of its arrival, by time.monotonic


class Camera:
    def __init__(self, feed: Feed) -> None:
        """Wait for the first picture, and raise the feed's error if there is none."""
        self.trouble = ""
        """Why no pictures are coming, where that is known."""
        self._first: Future[None] = Future()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, args=[feed], name="camera", daemon=True)
        self._thread.start()
        atexit.register(self.close)
        try:
            self._first.result(FIRST_PICTURE_SECONDS)
        except TimeoutError:
            self.close()
            raise InputError("The camera opened but sends no pictures. Plug it in again.") from None

    def newest(self) -> Picture:
        """Never blocks. A frozen camera gives the same picture again, with its old time."""
        return self._newest

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closing.set()
        self._thread.join(CLOSE_SECONDS)

    def _run(self, feed: Feed) -> None:
        while True:
            try:
                self._read(feed)
            except Exception as error:
                if not self._first.done():
                    self._first.set_exception(error)
                    return
                self.trouble = str(error)
                if not self._closing.wait(RETRY_SECONDS):
                    continue
            return

    def _read(self, feed: Feed) -> None:
        with closing(feed(self._closing)) as pictures:
            for pixels in pictures:
                self._newest, self.trouble = Picture(pixels, time.monotonic()), ""
                if not self._first.done():
                    self._first.set_result(None)
                if self._closing.is_set():
                    return
        self.trouble = "The video has ended."
