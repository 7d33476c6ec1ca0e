// The page's link to its host: the token, requests, and the stream of live data.

import { base64Of } from "./bytes.js";

export const ACTIONS = ["forward", "left", "right", "back", "stop"]; // in the order of a brain's chances
export const MODES = ["remote", "teach", "auto", "clicker", "vision"];

const RETRY_MS = 1000;
const SILENCE_MS = 3000;
const OVERVIEW_MS = 250;
const CLASS_OVERVIEW_MS = 1000; // where thirty pages ask
const ANSWER_MS = 12_000; // a little longer than the host waits for a robot
const UNREADABLE = ["NotFoundError", "NotReadableError"]; // the File API's errors

// The token leaves the address bar, which may be on a classroom's projector.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  if (given !== sessionStorage.token) sessionStorage.clear();
  sessionStorage.token = given;
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => location.reload());

/**
 * The newest of what the host has said: the fields of a live message, and the robot's overview.
 * `robot` and `id` stay while that robot is away, and `status` is then null.
 */
export const state = { robots: [], phones: [], warnings: [], overview: null };

/** The shown robot's newest test. A real robot has none. */
export const testOf = ({ arena, robot }) => (arena?.robots.includes(robot) ? arena.test : null);

export const nameOfRobot = (id) =>
  [...state.robots, ...state.phones].find((one) => one.id === id)?.name ?? `Absent robot ${id.slice(0, 4)}`;

const events = new EventTarget();
export const on = (name, listener) => events.addEventListener(name, () => listener(state));
export const emit = (name) => events.dispatchEvent(new Event(name));

/** The host's own sentence on why it will not do something. */
export class Refusal extends Error {}

/**
 * How the page reaches its robots. `fetch` takes the fields of a request as `json`, whose `data` may
 * be a Blob. `open` gives a WebSocket, or something like one.
 */
const HOST = {
  async fetch(path, { json, ...options }) {
    if (json) options.body = JSON.stringify(json.data instanceof Blob ? { ...json, data: await base64Of(json.data) } : json);
    const headers = { Authorization: `Bearer ${encodeURIComponent(sessionStorage.token)}` };
    return fetch(`/api/${path}`, { ...options, headers });
  },
  open(shown) {
    return new WebSocket(`${location.origin.replace("http", "ws")}/api/live?${shown}`, ["evoflock", sessionStorage.token]);
  },
};
let transport = HOST;

/** Reach them in another way, as on a phone that has no host. `connect` waits until that is `ready`. */
export const useTransport = (other) => (transport = other);

export async function fetchApi(path, options = {}) {
  const response = await transport.fetch(path, options).catch((error) => {
    if (UNREADABLE.includes(error?.name)) throw new Refusal("That file cannot be read. It may have been moved or changed.");
    throw new Refusal(`The ${transport === HOST ? "computer" : "robot"} does not answer.`);
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Refusal(error), { status: response.status });
}

export const post = (path, json = {}) => fetchApi(path, { method: "POST", json, signal: AbortSignal.timeout(ANSWER_MS) });

/** The id keeps a request from another robot of the same name. The clock lets the host refuse a late one. */
export const queryFor = ({ id, clock = state.clock } = state) => `?${new URLSearchParams({ id, heard: clock })}`;
export const pathOf = (verb, to = state) => `robots/${encodeURIComponent(to.robot)}/${verb}${queryFor(to)}`;
export const ask = async (verb, body, to) => (await post(pathOf(verb, to), body)).json();

/**
 * Ask for a change, once `earlier` is done. Then draw the overview again, which puts the `control`
 * back if it failed.
 */
export async function change(control, verb, body, to = { ...state }, earlier = null) {
  const note = (step) => control && (control.ariaBusy = (control.pending = (control.pending ?? 0) + step) > 0);
  note(1);
  try {
    await earlier;
    const reply = await ask(verb, body, to);
    await fetchOverview();
    return reply;
  } finally {
    note(-1);
    if (state.overview) emit("overview");
  }
}

const NOTHING = { lost: false, starting: null, status: null, arena: null, jpeg: "", frame: "", trouble: "", warnings: [] };

let socket;
let everOpened = false;
export function send(type, fields = {}) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...fields, heard: state.clock }));
}

export async function connect(draw, refused) {
  await transport.ready;
  if (transport === HOST && !/^[\w.-]+$/.test(sessionStorage.token ?? "")) return emit("locked");
  const shown = new URLSearchParams(JSON.parse(sessionStorage.shown ?? "{}"));
  const own = (socket = transport.open(shown));
  let heardAt = performance.now();
  let undrawn = 0;

  // A hidden tab confirms nothing, so it is sent no more, and does not attend the robot.
  async function present() {
    if (document.hidden) return requestAnimationFrame(present);
    await draw(state).catch(reportError);
    for (; undrawn > 0 && socket === own; undrawn--) send("drawn", { filmed: state.filmed });
  }

  own.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    heardAt = performance.now();
    if (message.type === "refused") return refused(message.error);
    applyLive({ ...NOTHING, ...(message.starting && { arena: state.arena }), ...message });
    if (undrawn++ === 0) requestAnimationFrame(present);
  };

  const watchdog = setInterval(() => {
    if (undrawn) heardAt = performance.now();
    else if (performance.now() - heardAt > SILENCE_MS) lost();
  }, RETRY_MS);

  async function lost() {
    clearInterval(watchdog);
    own.onclose = own.onmessage = null;
    own.close();
    applyLive({ lost: true, status: null });
    if (everOpened) await draw(state).catch(reportError);
    const refusal = transport === HOST && await fetchApi("arena", { signal: AbortSignal.timeout(SILENCE_MS) }).catch((error) => error);
    if (refusal.status === 401) return emit("locked");
    if (refusal.status && !everOpened && location.protocol === "https:") emit("distrusted");
    setTimeout(() => connect(draw, refused), RETRY_MS);
  }

  own.onclose = lost;
  own.onopen = () => (everOpened = true);
}

function applyLive(live) {
  const [id, wasHere] = [state.id, Boolean(state.status)];
  Object.assign(state, live);
  if (state.id) sessionStorage.shown = JSON.stringify({ robot: state.robot, id: state.id });
  if (state.id !== id) {
    state.overview = null;
    emit("robot");
  }
  if (state.id !== id || Boolean(state.status) !== wasHere) {
    shownRevision = null;
    emit("presence");
  }
  for (const list of ["robots", "phones"]) if (live[list]) emit(list);
  if (state.status) refreshOverview();
}

let shownRevision = null;
let overviewsAsked = 0;
let overviewShown = 0;

/** An answer that was overtaken by a later one is passed over. */
async function fetchOverview() {
  if (!state.status) return;
  const [{ id, revision }, ticket] = [state.status, ++overviewsAsked];
  const overview = await ask("overview").catch(() => null);
  if (!overview || id !== state.id || ticket < overviewShown) return;
  [state.overview, shownRevision, overviewShown] = [overview, revision, ticket];
  emit("overview");
}

let throttled = false;
async function refreshOverview() {
  if (throttled || state.status.revision === shownRevision || document.hidden) return;
  throttled = true;
  await fetchOverview();
  setTimeout(() => (throttled = false), state.classroom ? CLASS_OVERVIEW_MS : OVERVIEW_MS);
}
