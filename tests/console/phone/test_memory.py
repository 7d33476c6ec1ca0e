"""Freeing a camera's frames, which each browser does in its own way."""

import shutil
import subprocess
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from queue import Queue

import psutil
import pytest

from tests import needs
from tests.fleet.networks import Lan
from tests.running import PATIENCE

FRAMES = 1000  # of 0.3 MB
PAGE = f"""<script type="module">
import {{ release }} from "./memory.js";
const context = new OffscreenCanvas(320, 240).getContext("2d", {{ willReadFrequently: true }});
context.fillRect(0, 0, 320, 240);
for (let frame = 0; frame <= {FRAMES}; frame++) {{
    if (frame % 50 === 0) await fetch("measure", {{ method: "POST" }});
    release(context.getImageData(0, 0, 320, 240).data.buffer);
}}
</script>"""
OPTIONS = {
    "chromium": ["--no-sandbox", "--remote-debugging-port=0", "--user-data-dir=profile"],
    "firefox-esr": ["--no-remote", "--profile", "profile"],
}


class Measuring(SimpleHTTPRequestHandler):
    """The page waits while it is measured."""

    def do_POST(self):
        sizes = []
        for process in psutil.Process(self.server.browser.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if {"--type=renderer", "tab"} & set(" ".join(process.cmdline()).split()):
                    memory = process.memory_info()
                    sizes.append(memory.rss - memory.shared)
        self.server.megabytes.put(max(sizes) / 1e6)
        self.send_response(204)
        self.end_headers()


@pytest.mark.parametrize("browser", OPTIONS)
def test_released_frames_do_not_pile_up(browser, tmp_path):
    command = [needs.program(browser), "--headless", *OPTIONS[browser]]
    script = resources.files("evoflock.console.phone") / "page" / "memory.mjs"
    shutil.copy(script, tmp_path / "memory.js")
    (tmp_path / "index.html").write_text(PAGE)
    (tmp_path / "profile").mkdir()
    handler = partial(Measuring, directory=tmp_path)
    with Lan(1) as lan, lan.call(0, ThreadingHTTPServer, ("127.0.0.1", 0), handler) as server:
        command = [*lan.inside(0), *command, f"http://127.0.0.1:{server.server_port}/"]
        server.megabytes, server.browser = Queue(), subprocess.Popen(command, cwd=tmp_path)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            sizes = [server.megabytes.get(timeout=PATIENCE) for _ in range(0, FRAMES + 1, 50)]
        finally:
            server.browser.terminate()
            server.browser.wait()
            server.shutdown()
    assert max(sizes) - sizes[0] < 100
