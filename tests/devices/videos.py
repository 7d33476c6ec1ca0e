"""A video file and a network camera to test against."""

import io
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
from PIL import Image


def write_video(path, seconds, size=(160, 120), rate=20):
    """Its red rises by one with each picture."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, size)
    for number in range(round(seconds * rate)):
        writer.write(np.full((*size[::-1], 3), (0, 100, number % 256), np.uint8))
    writer.release()
    return path


class NetworkCamera(ThreadingHTTPServer):
    """Serves MJPEG of one grey `level` on loopback, unless it is `frozen` or `down`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Stream)
        self.level, self.frozen, self.down = 100, False, False
        self.url = f"http://127.0.0.1:{self.server_port}/video"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.down = True
        self.shutdown()
        self.server_close()


class _Stream(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(503 if self.server.down else 200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            while not self.server.down:
                if not self.server.frozen:
                    self._send_picture()
                time.sleep(0.03)

    def _send_picture(self):
        jpeg = io.BytesIO()
        Image.new("RGB", (160, 120), (self.server.level,) * 3).save(jpeg, "JPEG")
        head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % jpeg.tell()
        self.wfile.write(head + jpeg.getvalue() + b"\r\n")

    def log_message(self, *_):
        pass
