"""The site in a real browser, in a network namespace whose only server is a plain one."""

import base64
import json
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from evoflock import api
from evoflock.console.site import building
from evoflock.errors import InputError
from evoflock.hosts.phone.mirror import ROWS_A_PAGE, SPOILED
from evoflock.learn.actions import Action
from evoflock.storage.sources import read_source
from tests.console.flock import GAMEPAD
from tests.console.site.conftest import OldServer
from tests.running import PATIENCE, wait_for
from tests.scenes import chase_lessons, disc_frame, lesson_file

expect.set_options(timeout=1000 * PATIENCE)

VIEW = disc_frame(np.random.default_rng(0), 40)
TAP = """async (button) => {
    for (const pressed of [false, true, false]) {
        pad.buttons[button].pressed = pressed;
        await new Promise((resolve) => setTimeout(resolve, 80));
    }
}"""
IS_NEWER = "() => document.body && getComputedStyle(document.body).getPropertyValue('--build')"
SPOIL_SNAPSHOT = """async () => {
    const cache = await caches.open((await caches.keys()).find((name) => name.includes("python")));
    const snapshots = (await cache.keys()).filter(({ url }) => url.endsWith("/snapshot"));
    for (const request of snapshots) await cache.put(request, new Response("damaged"));
    return snapshots.length;
}"""
KEEP_ASKING = 'if (location.pathname.endsWith("/")) setInterval(() => fetch("manifest.json"), 10)'
MIRROR = """async (spoil) => {
    const handle = await (await navigator.storage.getDirectory()).getFileHandle("evoflock-mirror");
    const bytes = new Uint8Array(await (await handle.getFile()).arrayBuffer());
    if (!spoil) return bytes.toBase64();
    const file = await handle.createWritable();
    await file.write(bytes.fill(7));
    await file.close();
}"""
HOLD_THE_CHOICE = """addEventListener("change", (event) => {
    event.stopPropagation();
    event.target.files[0].size; // which Chromium looks up only once
}, {capture: true, once: true})"""
SELECT, RIGHT = 8, 15
UPDATE = """async () => {
    const registration = await (await navigator.serviceWorker.ready).update();
    while (registration.installing) await new Promise((resolve) => setTimeout(resolve, 20));
    return Boolean(registration.waiting);
}"""


def lessons_in(phone, action=None):
    return phone.ask("lessons", action=action)["total"]


def teach_with_no_robot(phone):
    phone.shows("guide", "Choose Teach")

    def tapped():
        phone.page.click("#mode-teach")
        phone.page.locator("#actions button", has_text="Left").click()
        return lessons_in(phone)

    wait_for(tapped)
    phone.shows("guide", "Point the camera at something")
    expect(phone.page.locator("#actions .chosen")).to_have_text("Left")


def teach_by_gamepad(phone):
    phone.plug_in("usb", "ch340")
    phone.shows("motors", "ready")
    phone.ask("calibrate", step="limit", speed_limit=0.65)

    def taught():
        for button in (SELECT, RIGHT):
            phone.page.evaluate(TAP, button)
        return lessons_in(phone, "right")

    wait_for(taught)
    phone.wait_for_wheels(1, -1)
    phone.page.evaluate("dispatchEvent(new Event('gamepaddisconnected'))")
    wait_for(lambda: phone.status["mode"] == "remote")
    phone.wait_for_wheels(0, 0)


def files_go_in_and_out(phone, folder):
    before, whole = lessons_in(phone), lesson_file(chase_lessons(40))
    phone.lines()
    for chooser, data, sentence in (
        ("#lesson-file", whole[:-1], "cut short or damaged"),
        ("#lesson-file", b"PK\3\4", "not a file of Evoflock's lessons"),
        ("#brain-file", whole, "not an Evoflock"),
    ):
        phone.give(chooser, data)
        phone.shows("toast", sentence)
        assert lessons_in(phone) == before
    (gone := folder / "gone.lessons").write_bytes(whole)
    phone.page.evaluate(HOLD_THE_CHOICE)
    phone.page.set_input_files("#lesson-file", gone)
    gone.unlink()
    phone.page.dispatch_event("#lesson-file", "change")
    phone.shows("toast", "That file cannot be read")
    assert {line for line in phone.lines() if line.startswith("c")} <= {"c0,0"}

    phone.give("#lesson-file", whole)
    wait_for(lambda: lessons_in(phone) == before + 40)
    phone.page.click("[data-panel=lessons]")
    path = phone.save("#save-lessons", folder)
    assert {(one.id, one.action) for one in read_source(path, {}).lessons} == set(labels_in(phone))

    api.learn(path, output=folder / "laptop.brain")
    phone.give("#brain-file", (folder / "laptop.brain").read_bytes())
    wait_for(lambda: phone.ask("overview")["base"])
    phone.page.click("[data-panel=brain]")
    brain = api.load_brain(phone.save("#download", folder))
    assert brain.decide(disc_frame(np.random.default_rng(1), 12)).action is Action.LEFT


def publish_an_update(phone, site, tmp_path, monkeypatch):
    """While the upload is only half done, the phone takes none of it."""
    newer = shutil.copytree(building._HERE, tmp_path / "newer")
    with (newer / "page" / "site.css").open("a") as file:
        file.write("body { --build: newer; }")
    monkeypatch.setattr(building, "_HERE", newer)
    api.site(tmp_path / "upload")
    shutil.copy(tmp_path / "upload" / building.SERVICE_WORKER, site.folder)
    assert not phone.page.evaluate(UPDATE)

    site.server.sent = 0
    api.site(site.folder)
    assert phone.page.evaluate(UPDATE)
    phone.shows("offline", "A new version is saved")
    assert site.server.sent < 100_000


def labels_in(phone):
    return [(card["id"], card["action"]) for card in phone.ask("lessons", count=120)["cards"]]


@pytest.mark.timeout(600)
def test_a_phone_is_taught_alone_is_updated_and_starts_offline_with_all_that_it_had(
    site, new_site_phone, tmp_path, monkeypatch
):
    phone = new_site_phone(VIEW)
    phone.context.add_init_script(GAMEPAD)
    phone.start(site.url)
    phone.shows("offline", "starts with no network")
    assert site.server.sent <= 15_000_000
    browser = phone.context.new_cdp_session(phone.page)
    assert browser.send("Page.getInstallabilityErrors")["installabilityErrors"] == []

    teach_with_no_robot(phone)
    teach_by_gamepad(phone)
    files_go_in_and_out(phone, tmp_path)
    publish_an_update(phone, site, tmp_path, monkeypatch)
    assert not phone.page.evaluate(IS_NEWER)
    identity, labels = phone.status["id"], labels_in(phone)

    site.close()
    phone.context.add_init_script(
        "addEventListener('DOMContentLoaded', () => (standIn.allowed = 'ch340'))"
    )
    phone.page.goto(site.url, wait_until="commit")  # it goes on to the update, and comes back
    phone.page.wait_for_function(IS_NEWER)
    phone.press("Start")
    phone.shows("motors", "ready")
    assert (phone.status["id"], phone.status["mode"]) == (identity, "remote")
    assert labels_in(phone) == labels
    wait_for(lambda: phone.status["learned"] == 1 and phone.status["attention"])
    assert phone.ask("overview")["calibration"]["speed_limit"] == 0.65
    assert {line for line in phone.lines() if line.startswith("c")} <= {"c0,0"}
    assert all(url.startswith(("http://127.0.0.1:", "blob:", "data:")) for url in phone.requests)

    assert phone.page.evaluate(SPOIL_SNAPSHOT) == 1
    phone.start(site.url)
    assert labels_in(phone) == labels


def test_an_update_waits_for_a_robot_in_another_tab_but_not_for_requests(site, new_site_phone):
    """Chromium puts an update off if the old service worker is asked for a file just then."""
    phone, script = new_site_phone(VIEW), site.folder / building.SERVICE_WORKER
    phone.context.add_init_script(KEEP_ASKING)

    def open_again():
        phone.page.goto(site.url, wait_until="commit")
        expect(phone.page.locator("#start")).to_be_enabled()
        return phone.page.text_content("#offline")

    open_again()
    for number in range(4):
        script.write_text(f"{script.read_text()}// {number}\n")
        assert phone.page.evaluate(UPDATE)
        assert "starts with no network" in open_again()

    other = phone.context.new_page()
    other.goto(f"{site.url}manifest.json")
    other.evaluate(
        "new Promise((held) => navigator.locks.request('robot', () => new Promise(held)))"
    )
    script.write_text(f"{script.read_text()}// newest\n")
    assert phone.page.evaluate(UPDATE)
    phone.page.add_init_script(
        "{const of = AbortSignal.timeout; AbortSignal.timeout = () => of(99)}"
    )
    assert "A new version is saved" in open_again()


def test_the_copy_of_the_lessons_loses_what_is_erased_and_is_made_again_if_damaged(
    site, new_site_phone, tmp_path
):
    phone, lessons = new_site_phone(VIEW).start(site.url), chase_lessons(ROWS_A_PAGE + 5)
    phone.give("#lesson-file", lesson_file(lessons))
    phone.shows("toast", "Added")
    erased, *kept = lessons
    phone.ask("erase", lessons=[erased.id])
    phone.ask("mute", skill="unused", muted=True)  # a write, which takes the index along

    phone.page.goto(f"{site.url}manifest.json")
    copy = base64.b64decode(phone.page.evaluate(MIRROR, False))
    assert [one.pixels in copy for one in lessons] == [False, *[True] * len(kept)]

    phone.page.evaluate(MIRROR, True)
    phone.page.goto(site.url)
    phone.press("Start")
    phone.shows("problem", "cannot be read. None is lost. Press Start")
    phone.errors[:] = [error for error in phone.errors if SPOILED not in error.message]
    phone.press("Start")
    phone.page.click("[data-panel=lessons]")
    assert read_source(phone.save("#save-lessons", tmp_path), {}).lessons == kept


def test_a_full_storage_and_a_refused_camera_are_explained(site, new_site_phone, monkeypatch):
    monkeypatch.setitem(OldServer.extensions_map, ".mjs", "text/javascript")
    phone = new_site_phone(VIEW, camera="deny")
    quota = {"origin": "/".join(site.url.split("/")[:3]), "quotaSize": 1_000_000}
    phone.context.new_cdp_session(phone.page).send("Storage.overrideQuotaForOrigin", quota)
    phone.page.goto(site.url)
    phone.press("Start")
    phone.shows("problem", "The camera was refused")
    expect(phone.page.locator("#offline")).to_contain_text("The storage may be full")
    expect(phone.page.locator("#start")).to_be_enabled()


def test_the_command_replaces_only_its_own_files(evoflock, runtime, tmp_path):
    (tmp_path / "CNAME").write_text("robots.example")
    first = evoflock.json("site", tmp_path)
    assert json.loads((tmp_path / "manifest.json").read_bytes())["start_url"] == "./"

    (tmp_path / "pages" / "gone.js").touch()
    with (tmp_path / ".evoflock-site").open("a") as record:
        record.write("\npages/gone.js")
    assert api.site(tmp_path).build == first["build"]
    assert not (tmp_path / "pages" / "gone.js").exists()
    assert (tmp_path / "CNAME").read_text() == "robots.example"

    (blog := tmp_path / "blog").mkdir()
    (blog / "index.html").write_text("mine")
    assert "would be replaced" in evoflock.refusal("site", blog)
    assert [path.read_text() for path in blog.iterdir()] == ["mine"]
    with pytest.raises(InputError, match="is a file"):
        api.site(tmp_path / "CNAME")
