// Changes to the build that is waiting, and goes back to the app.
//
// This has a page of its own, which asks for no other file. A request at the wrong moment, even
// for an icon, wakes the old service worker, and Chromium then puts the change off for minutes.

const SWITCH_MS = 5000;

const { serviceWorker: workers } = navigator;
const { waiting } = (await workers.getRegistration()) ?? {};
const signal = AbortSignal.timeout(SWITCH_MS);

function change() {
  waiting.postMessage("update");
  return new Promise((resolve) => (workers.oncontrollerchange = signal.onabort = resolve));
}

// Not while another tab is a robot. That of the page before this one may need a moment to end.
if (waiting?.state === "installed") await navigator.locks.request("robot", { signal }, change).catch(() => {});
sessionStorage.triedUpdate = true;
location.replace("../");
