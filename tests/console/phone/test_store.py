"""The keys and bytes of a phone, in a real browser's IndexedDB."""

from evoflock.console.phone.briefing import PAGE

WRITE_AND_READ = """async ([keys, first]) => {
    const store = await (await import("/store.mjs")).Store.open();
    await store.write(keys.map((key) => [key, new TextEncoder().encode(key)]).reverse());
    const read = await store.others();
    for await (const entry of store.records(first)) read.push(entry);
    return read.map(([key, bytes]) => [key, new TextDecoder().decode(bytes)]);
}"""
OTHERS = ["blob/settings", "identity", "index/0", "tuning"]


def test_a_store_of_many_pages_is_read_whole_and_in_order(browser):
    with browser.new_context() as context:
        context.route("**/", lambda route: route.fulfill(body="", content_type="text/html"))
        context.route("**/store.mjs", lambda route: route.fulfill(path=PAGE / "store.mjs"))
        page = context.new_page()
        page.goto("http://127.0.0.1/")  # which the routes answer, with no socket
        for count, first in ((0, 0), (200, 0), (601, 0), (601, 201), (601, 601)):
            records = [f"record/{number:010}" for number in range(count)]
            read = page.evaluate(WRITE_AND_READ, [OTHERS + records, f"record/{first:010}"])
            assert read == [[key, key] for key in OTHERS + records[first:]]
