"""A browser has a store for each address, so a host at a new one meets an empty phone."""

import base64
import json

from evoflock.hosts.phone.browser_store import BrowserStore
from evoflock.hosts.phone.phone import Phone
from evoflock.storage.sources import read_source
from tests.console.phone.conftest import PhonePage
from tests.console.phones import ThreadPhone, redeem
from tests.running import wait_for
from tests.scenes import chase_lessons, lesson_file

JOIN = """async () => {
    const { name, token } = await (await import("/phone/admission.mjs")).join("phone");
    const store = await (await import("/phone/store.mjs")).Store.open();
    const stored = (await store.others()).map(([key, bytes]) => [key, [...bytes]]);
    return { name, token, stored };
}"""


def code_for(host, phone):
    return host.get(f"links?phone={phone.id}")["url"].partition("#token=")[2]


def test_the_owners_code_gives_it_back_its_identity_and_calibration(
    start_host, browser, runtime, patient
):
    host = start_host()
    phone = ThreadPhone(host, "rover")
    host.post("robots/rover/calibrate", step="limit", speed_limit=0.65)
    host.post("robots/rover/import", data=base64.b64encode(lesson_file(chase_lessons(3))).decode())
    wait_for(lambda: len(read_source(host.home, {}).lessons) == 3)
    assert "is still connected" in redeem(host, code_for(host, phone), "0" * 16).json()["error"]
    phone.leave()
    host.close()

    host = start_host(home=host.home)
    spare = code_for(host, phone)
    context = browser.new_context()
    page = PhonePage(context).page
    page.goto(f"{host.url}/#token={host.token}")
    page.get_by_role("button", name="Bring back rover").click()
    page.locator("#code[open]").wait_for()
    page.goto(page.get_attribute("#code-link", "href"))
    joined = page.evaluate(JOIN)
    context.close()

    store = BrowserStore()
    for key, value in joined["stored"]:
        store.put_back(key, bytes(value))
    python = Phone(store, joined["name"], "{}", epoch=0)
    python.tick(0, 0)
    assert (store.identity, joined["name"]) == (phone.id, "rover")
    (writes,) = (dict(value) for outlet, value in python.effects() if outlet == "store")
    assert json.loads(writes["blob/settings"])["calibration"]["speed_limit"] == 0.65
    assert writes["tuning"] is None

    for token, status in ((joined["token"], 200), (phone.token, 401), (spare, 401)):
        with host.client_for(token) as client:
            assert client.get("phone").status_code == status
    assert [one["name"] for one in host.get("phones")] == ["rover"]
