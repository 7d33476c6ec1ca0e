// The page's link to its host: the token, requests, and the stream of live data.

export const ACTIONS = ["forward", "left", "right", "back", "stop"]; // in the order of a brain's chances
export const MODES = ["remote", "teach", "auto", "clicker", "vision"];

const RETRY_MS = 1000;
const SILENCE_MS = 3000;
const OVERVIEW_MS = 250;

// The token leaves the address bar, which may be on a classroom's projector.
const given = new URLSearchParams(location.hash.slice(1)).get("token");
if (given) {
  sessionStorage.clear();
  sessionStorage.token = given;
  history.replaceState(null, "", "/");
}
addEventListener("hashchange", () => location.reload());

/** The newest of what the host has said: the fields of a live message, and the robot's overview. */
export const state = { robots: [], overview: null };

const events = new EventTarget();
export const on = (name, listener) => events.addEventListener(name, () => listener(state));
export const emit = (name) => events.dispatchEvent(new Event(name));

/** The host's own sentence on why it will not do something. */
export class Refusal extends Error {}

export async function fetchApi(path, options = {}) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(sessionStorage.token)}` };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Refusal("The host does not answer.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Refusal(error), { status: response.status });
}

export const post = (path, body = {}) => fetchApi(path, { method: "POST", body: JSON.stringify(body) });
export const pathOf = (verb, robot = state.robot) => `robots/${encodeURIComponent(robot)}/${verb}`;
export const ask = async (verb, body, robot) => (await post(pathOf(verb, robot), body)).json();

let socket;
let everOpened = false;
export function send(type, fields = {}) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type, ...fields }));
}

export function connect(draw, refused) {
  if (!/^[\w.-]+$/.test(sessionStorage.token ?? "")) return emit("locked");
  const robot = encodeURIComponent(sessionStorage.robot ?? "");
  const address = `${location.origin.replace("http", "ws")}/api/live?robot=${robot}`;
  const own = (socket = new WebSocket(address, ["evoflock", sessionStorage.token]));
  let heardAt = performance.now();
  let undrawn = 0;

  // A hidden tab confirms nothing, so it is sent no more, and does not attend the robot.
  async function present() {
    if (document.hidden) return requestAnimationFrame(present);
    await draw(state).catch(reportError);
    for (; undrawn > 0; undrawn--) send("drawn");
  }

  own.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    heardAt = performance.now();
    if (message.type === "refused") return refused(message.error);
    take(message);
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
    emit("lost");
    const refusal = await fetchApi("arena", { signal: AbortSignal.timeout(SILENCE_MS) }).catch((error) => error);
    if (refusal.status === 401) return emit("locked");
    if (refusal.status && !everOpened && location.protocol === "https:") emit("distrusted");
    setTimeout(() => connect(draw, refused), RETRY_MS);
  }

  own.onclose = lost;
  own.onopen = () => ([shownRevision, everOpened] = [null, true]);
}

function take(live) {
  const before = state.status?.id;
  const absent = { starting: null, robot: null, status: null, arena: null, jpeg: "", frame: "", trouble: "", warnings: [] };
  Object.assign(state, absent, live);
  if (state.robot) sessionStorage.robot = state.robot;
  if (state.status?.id !== before) {
    state.overview = shownRevision = null;
    emit("robot");
  }
  if (live.robots) emit("robots");
  if (state.status) refreshOverview();
}

let shownRevision = null;
let fetching = false;
async function refreshOverview() {
  const { id, revision } = state.status;
  if (fetching || revision === shownRevision || document.hidden) return;
  fetching = true;
  const overview = await ask("overview").catch(() => null);
  if (overview && id === state.status?.id) {
    [state.overview, shownRevision] = [overview, revision];
    emit("overview");
  }
  setTimeout(() => (fetching = false), OVERVIEW_MS);
}
