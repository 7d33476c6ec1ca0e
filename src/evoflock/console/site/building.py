"""Gathers a site's files. Each names the others by relative paths, so any folder will do."""

import base64
import hashlib
import zlib
from functools import cache
from pathlib import Path, PurePosixPath

import msgspec

from evoflock.console.phone.briefing import PAGE as PHONE
from evoflock.console.phone.briefing import Briefing
from evoflock.console.site.icons import COLOUR, icon
from evoflock.hosts.pyodide import bundle, runtime
from evoflock.hosts.pyodide.fetching import qr_library
from evoflock.hosts.pyodide.sources import sources

SERVICE_WORKER = "service-worker.js"
_HERE = Path(__file__).parent
_PAGES = _HERE.parent / "pages"
_ICON_SIZES = (192, 512)
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}

SiteFiles = dict[str, bytes]  # by path


def site_files() -> SiteFiles:
    """The runtime must have been fetched. The service worker, which lists the rest, comes last."""
    files = _files()
    listed = {path: _entry(path, data) for path, data in files.items()}
    script = (_HERE / SERVICE_WORKER).read_bytes()
    return files | {SERVICE_WORKER: b"const FILES = %s;\n\n%s" % (_json(listed), script)}


def _files() -> SiteFiles:
    python = _python()
    loaded = [name for name in python if not name.endswith(".mjs")]
    briefing = Briefing(runtime=f"{runtime.EDITION}/", files=loaded)
    files = {
        **_copies("pages", _PAGES, ".js", ".css", ".svg"),
        **_copies("phone", PHONE, ".mjs"),
        **_copies("site", _HERE / "page", ".js", ".css", ".html"),
        **_copies("site/pairing", _HERE / "page" / "pairing", ".js", ".css"),
        **{f"qr/{name}": data for name, data in qr_library().items()},
        **{f"phone/{briefing.runtime}{name}": data for name, data in python.items()},
        "phone/evoflock.zip": sources(),
        "site/briefing.js": b"export default %s;\n" % _json(briefing),
        **{f"site/icon-{size}.png": icon(size) for size in _ICON_SIZES},
        "manifest.json": _manifest(),
    }
    styles = [path for path in files if path.endswith(".css") and not path.startswith("pages/")]
    return files | {"index.html": _index(styles)}


def _copies(folder: str, source: Path, *suffixes: str) -> SiteFiles:
    paths = sorted(path for path in source.iterdir() if path.suffix in suffixes)
    return {f"{folder}/{path.name}": path.read_bytes() for path in paths}


@cache
def _python() -> SiteFiles:
    """WebAssembly is most of it, and not every web server would compress that."""
    files = {}
    for name in bundle.names():
        if name.endswith((".wasm", ".so")):
            files[f"{name}.deflated"] = zlib.compress(bundle.read(name))
        else:
            files[name] = bundle.read(name)
    return files


def _index(styles: list[str]) -> bytes:
    """Return the console's own page, with the site's head and the parts that it adds."""
    page = (_PAGES / "index.html").read_text(encoding="utf-8").replace('="/pages/', '="pages/')
    head, _, body = (_HERE / "additions.html").read_text(encoding="utf-8").partition("<body")
    links = "".join(f'<link rel="stylesheet" href="{path}">\n' for path in styles)
    page = page.replace('<script type="module" src="pages/main.js"></script>\n', links + head)
    return page.replace("<body>\n", f"<body{body}").encode()


def _manifest() -> bytes:
    icons = [
        {"src": f"site/icon-{size}.png", "sizes": f"{size}x{size}", "purpose": "any maskable"}
        for size in _ICON_SIZES
    ]
    about = {"name": "Evoflock", "description": "Teach a camera robot by driving it."}
    looks = {"display": "standalone", "theme_color": COLOUR, "background_color": COLOUR}
    return _json(about | looks | {"start_url": "./", "scope": "./", "icons": icons})


def _entry(path: str, data: bytes) -> dict[str, object]:
    return {
        "digest": f"sha256-{base64.b64encode(hashlib.sha256(data).digest()).decode()}",
        "type": _TYPES.get(PurePosixPath(path).suffix, "application/octet-stream"),
        "size": len(data),
    }


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value))
