const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";
const byId = (id) => document.getElementById(id);
const skipped = []; // until the page is reloaded
let observer = "";
let showing = null;
let saving = Promise.resolve(); // scores are sent in the order given, and before the next clip

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

async function request(path, body) {
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`/api/${path}`, { ...options, headers }).catch(() => {
    throw new Error("The survey is not running any more.");
  });
  if (response.status === 401) throw new Error("Open the whole link that the survey printed.");
  if (!response.ok) throw new Error((await response.json()).error);
  byId("trouble").textContent = "";
  return response;
}

function complain(error) {
  byId("trouble").textContent = error.message;
}

function updateNext() {
  const rows = [...byId("behaviours").children];
  byId("next").disabled = !rows.every((row) => row.querySelector(":checked"));
}

function save(clip, behaviour, score, radio) {
  updateNext();
  saving = saving
    .then(() => request("scores", { observer, clip, behaviour, score }))
    .catch((error) => {
      radio.checked = false;
      updateNext();
      complain(new Error(`That score was not saved. ${error.message}`));
    });
}

function scale(clip, behaviour, given, index) {
  const choices = [1, 2, 3, 4, 5].map((score) => {
    const radio = element("input", { type: "radio", name: index, checked: score === given });
    radio.onchange = () => save(clip, behaviour, score, radio);
    return element("label", {}, radio, ` ${score}`);
  });
  const row = { role: "radiogroup", ariaLabel: behaviour };
  return element("div", row, element("span", {}, behaviour), ...choices);
}

async function play(clip) {
  URL.revokeObjectURL(byId("screen").firstChild?.src ?? "");
  byId("screen").replaceChildren("Preparing the clip…");
  const blob = await (await request(`clips/${clip}`)).blob();
  const src = URL.createObjectURL(blob);
  // Muted, because a teacher's voice could give a video's condition away.
  const player = blob.type.startsWith("video/")
    ? element("video", { src, controls: true, autoplay: true, muted: true, loop: true })
    : element("img", { src, alt: "A robot from above, beside what its camera sees" });
  player.onerror = () => complain(new Error("This browser cannot play that clip's format."));
  byId("screen").replaceChildren(player);
}

async function ask(event) {
  event.preventDefault();
  observer = byId("observer").value;
  byId("next").disabled = true;
  await saving;
  const query = new URLSearchParams([["observer", observer], ...skipped.map((id) => ["skip", id])]);
  const response = await request(`question?${query}`);
  const { clip, scores, done, total } = await response.json();
  showing = clip;
  byId("welcome").hidden = true;
  byId("question").hidden = !clip;
  byId("thanks").hidden = Boolean(clip);
  if (!clip) return;
  byId("count").textContent = `Clip ${done + 1} of ${total}`;
  byId("behaviours").replaceChildren();
  byId("skip").disabled = true;
  await play(clip).finally(() => (byId("skip").disabled = false));
  const rows = scores.map(([behaviour, given], index) => scale(clip, behaviour, given, index));
  byId("behaviours").replaceChildren(...rows);
}

byId("skip").onclick = (event) => {
  skipped.push(showing);
  ask(event).catch(complain);
};

for (const form of ["welcome", "question"]) {
  byId(form).onsubmit = (event) => ask(event).catch(complain);
}
