// Has the service worker keep the app, and changes to a new build only between two runs.

const READY = "It is saved on this phone, and starts with no network.";
const UPDATED = "A new version is saved. It is used from the next start, with all your lessons.";
const UNSAVED = "It could not be saved, so it needs the network to start. The storage may be full, or the tab private.";
const STATES = ["parsed", "installing", "installed", "activating", "activated"];

const { serviceWorker: workers } = navigator;
const servedBy = workers?.controller; // of the build that this page has come from
const next = (target, event) => new Promise((resolve) => target.addEventListener(event, resolve, { once: true }));

/** Resolve to whether a worker gets as far as that state. */
async function reaches(worker, state) {
  while (worker.state !== "redundant" && STATES.indexOf(worker.state) < STATES.indexOf(state)) await next(worker, "statechange");
  return worker.state !== "redundant";
}

async function install(tell, progress) {
  const registration = await workers.register("service-worker.js");
  // Nothing serves the page after a forced reload, and another app's worker may on a shared domain.
  const own = registration.active ?? registration.waiting ?? registration.installing;
  if (workers.controller !== own) {
    workers.onmessage = ({ data }) => progress(data);
    if (!(await reaches(own, "activated"))) return tell(UNSAVED);
    own.postMessage("claim");
    while (workers.controller !== own) await next(workers, "controllerchange");
  }
  // The scripts of one build must not go on to load those of another.
  workers.oncontrollerchange = () => document.body.classList.contains("welcoming") && location.reload();
  if (servedBy?.state === "redundant") location.reload();
  if (registration.waiting && !sessionStorage.triedUpdate) return new Promise(() => location.replace("site/update.html"));
  delete sessionStorage.triedUpdate;
  tell(registration.waiting ? UPDATED : READY);
  registration.onupdatefound = async () => (await reaches(registration.installing, "installed")) && tell(UPDATED);
  if (registration.installing) registration.onupdatefound();
  registration.update().catch(() => {}); // there may be no network
}

/** `tell` is given a sentence on how things stand. Without a service worker the app still runs. */
export const keepOffline = (tell, progress) => install(tell, progress).catch(() => tell(UNSAVED));
