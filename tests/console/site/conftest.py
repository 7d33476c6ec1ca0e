import shlex
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from evoflock import api
from evoflock.console.site import building
from tests import needs
from tests.console.phone.conftest import PhonePage, camera_flags, runtime  # noqa: F401
from tests.fleet.networks import Lan
from tests.patient.deadlines import EXTRA, LISTED
from tests.patient.rewriting import longer_in_script, longer_in_sources
from tests.running import browser, playwright, start_host, wait_for  # noqa: F401

FOLDER = "some one/robots"
MORE_SECONDS = [
    ("pages/link.js", "SILENCE_MS", EXTRA),
    ("pages/link.js", "ANSWER_MS", EXTRA),
    ("phone/robot.mjs", "HUNG_MS", EXTRA),
    ("site/update.js", "SWITCH_MS", EXTRA),
    ("site/pairing/link.js", "SILENCE_MS", 5),  # a test waits for this one
]


class OldServer(SimpleHTTPRequestHandler):
    """It compresses nothing, and does not know what `.mjs` is."""

    extensions_map = {".mjs": "application/octet-stream"}  # noqa: RUF012

    def copyfile(self, source, outputfile):
        data = source.read()
        self.server.sent += len(data)
        with suppress(ConnectionError):
            outputfile.write(data)

    def log_message(self, *_):
        pass


class SiteServer:
    """Serves a site from a subfolder, on loopback. `call` may open its socket in a namespace."""

    def __init__(self, root, call=lambda make, *values: make(*values)):
        self.folder, self._port = root / FOLDER, 0
        self._listen = partial(call, ThreadingHTTPServer)
        self._handler = partial(OldServer, directory=root)
        api.site(self.folder)
        self.open()

    def open(self):
        self.server = self._listen(("127.0.0.1", self._port), self._handler)
        self.server.sent, self._port = 0, self.server.server_port
        self.url = f"http://127.0.0.1:{self._port}/{FOLDER}/"
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class SitePhone(PhonePage):
    def start(self, url):
        self.page.goto(url)
        self.press("Start")
        self.page.locator("#mode-teach").wait_for()
        return self

    def ask(self, verb, **body):
        """Make a request as the console's pages do."""
        script = "async ([verb, body]) => (await import('./pages/link.js')).ask(verb, body)"
        return self.page.evaluate(script, [verb, body])

    def give(self, chooser, data):
        self.page.set_input_files(chooser, {"name": "a", "mimeType": "text/plain", "buffer": data})

    def save(self, button, folder):
        with self.page.expect_download() as download:
            self.page.click(button)
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    @property
    def state(self):
        return self.page.evaluate("async () => (await import('./pages/link.js')).state")

    @property
    def status(self):
        return wait_for(lambda: self.state.get("status"))


def launch_phone(playwright, scratch, views, *, inside=(), camera="grant", rate=15):  # noqa: F811
    """Start a browser whose profile is in `scratch`, by the command `inside` if one is given."""
    chromium = scratch / "chromium"
    chromium.write_text(f'#!/bin/sh\nexec {shlex.join([*inside, needs.program("chromium")])} "$@"')
    chromium.chmod(0o755)
    context = playwright.chromium.launch_persistent_context(
        scratch / "profile",
        executable_path=chromium,
        args=camera_flags(scratch / "camera.y4m", views, camera, rate),
        viewport={"width": 390, "height": 760},
    )
    return SitePhone(context)


@pytest.fixture
def patient_site(monkeypatch):
    """A site outlasts a stall. Its robot still stops in time when nobody attends it."""
    shipped, listed = building._files, [one for one in LISTED if one[0] != "unattended"]

    def files():
        files = shipped()
        for path, name, seconds in MORE_SECONDS:
            files[path] = longer_in_script(files[path], name, seconds)
        files["phone/evoflock.zip"] = longer_in_sources(files["phone/evoflock.zip"], listed, EXTRA)
        return files

    monkeypatch.setattr(building, "_files", files)


@pytest.fixture
def lan():
    """One host, from which nothing else can be reached."""
    with Lan(1) as lan:
        yield lan


@pytest.fixture
def site(runtime, patient_site, lan, tmp_path):  # noqa: F811
    server = SiteServer(tmp_path / "www", partial(lan.call, 0))
    yield server
    server.close()


@pytest.fixture
def new_site_phone(playwright, lan, tmp_path):  # noqa: F811
    """Call it with the frames that the camera shows in turn. A second call is the same phone."""
    phones = []

    def make(*views, camera="grant"):
        phones.append(
            launch_phone(playwright, tmp_path, views, inside=lan.inside(0), camera=camera)
        )
        return phones[-1]

    yield make
    for phone in phones:
        phone.context.close()
    assert [error for phone in phones for error in phone.errors] == []
