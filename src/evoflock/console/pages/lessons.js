// The lessons as pictures, a page at a time, to relabel, delete, restore and erase.

import { $, capital, confirmed, count, frameImage, icon, list, make, options } from "./dom.js";
import { press, reveal, say, toast, update, when } from "./dom.js";
import { ACTIONS, ask, on, state } from "./link.js";

const PAGE = 60;
const PILES = {
  kept: ["All", "No lessons here yet. Choose Teach, and drive."],
  doubted: ["Mistakes?", "No lesson looks like a mistake."],
  deleted: ["Deleted", "Nothing is deleted."],
};
const KINDS = { correction: "corrected", good: "good", bad: "bad", sample: "road view" };

let pile = "kept";
let start = 0;
let page = { total: 0, cards: [] };
let asked = 0;
const selected = new Map(); // cards by id
const undos = []; // requests, as [verb, body]

async function refresh() {
  if (state.panel !== "lessons" || !state.overview) return;
  drawFilters(state.overview);
  const [skill, action] = [$("skill-filter").value || null, $("action-filter").value || null];
  const ticket = ++asked;
  const reply = await ask("lessons", { pile, skill, action, start, count: PAGE });
  if (ticket !== asked) return;
  if (start && !reply.cards.length) return turnTo(Math.max(0, PAGE * Math.floor((reply.total - 1) / PAGE)));
  page = reply;
  drawPage();
  const blank = [...$("cards").children].filter((button) => !button.painted);
  if (!blank.length) return;
  const { frames } = await ask("frames", { lessons: blank.map((button) => button.card.id) });
  for (const button of blank) {
    const frame = (button.painted = frames[button.card.id]);
    if (frame) button.firstChild.getContext("2d").putImageData(frameImage(frame), 0, 0);
  }
}

function turnTo(first) {
  start = first;
  selected.clear();
  $("cards").scrollTop = 0;
  return refresh();
}

function drawFilters({ skills, doubted, deleted }) {
  const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
  const tallied = (name, number) => (pile === "kept" ? `${name} (${number.toLocaleString("en")})` : name);
  const bySkill = skills.map(({ name, actions }) => [name, tallied(name, total(Object.values(actions)))]);
  options($("skill-filter"), [["", "All skills"], ...bySkill]);
  const shown = skills.filter(({ name }) => ["", name].includes($("skill-filter").value));
  const taught = (action) => total(shown.map(({ actions }) => actions[action] ?? 0));
  options($("action-filter"), [["", "All actions"], ...ACTIONS.map((one) => [one, tallied(capital(one), taught(one))])]);
  for (const button of $("piles").children) {
    const number = { doubted, deleted }[button.pile];
    say(button, PILES[button.pile][0] + (number ? ` ${number.toLocaleString("en")}` : ""));
    press(button, button.pile === pile);
  }
}

function makeCard(card) {
  const { action, kind, skill, time, doubted, learned } = card;
  const flag = doubted ? "⚠ mistake?" : !learned && pile !== "deleted" && "not in use";
  const caption = KINDS[kind] ? `${action}, ${KINDS[kind]}` : action;
  const onclick = () => {
    if (!selected.delete(card.id)) selected.set(card.id, card);
    drawPage();
  };
  return make(
    "button",
    { card, onclick, className: learned ? "" : "unused", title: time ? `${skill}, ${when(time)}` : skill },
    make("canvas", { width: 80, height: 50 }),
    make("span", { className: "caption" }, icon(action), caption),
    flag && make("span", { className: "flag" }, flag),
  );
}

function drawPage() {
  const { total, cards } = page;
  // A lesson that has left the page is no longer selected: nothing unseen is ever deleted.
  for (const id of selected.keys()) if (!cards.some((card) => card.id === id)) selected.delete(id);
  list($("cards"), cards, JSON.stringify, makeCard, (button, { id }) => press(button, selected.has(id)));
  say($("no-cards"), PILES[pile][1]);
  reveal($("no-cards"), !total);
  say($("select-all"), selected.size ? `Clear ${selected.size}` : "Select all");
  for (const id of ["relabel", "delete"]) reveal($(id), pile !== "deleted");
  for (const id of ["restore", "erase"]) reveal($(id), pile === "deleted");
  for (const id of ["relabel", "delete"]) update($(id), { disabled: !selected.size });
  for (const id of ["select-all", "restore", "erase"]) update($(id), { disabled: !total });
  update($("restore").lastChild, { data: selected.size ? "Restore" : "Restore all" });
  update($("undo"), { disabled: !undos.length });
  reveal($("pager"), total > PAGE);
  say($("range"), `${start / PAGE + 1} of ${Math.ceil(total / PAGE)}`);
  update($("newer"), { disabled: !start });
  update($("older"), { disabled: start + PAGE >= total });
}

/** `inverse` gives the request that undoes it, from the ids of the lessons that changed. */
async function change(request, inverse, verb) {
  const { lessons } = await ask(...request);
  if (inverse) undos.push(inverse(lessons));
  selected.clear();
  toast(`${verb} ${count(lessons.length, "lesson")}.`);
  await refresh();
}

const chosen = () => (selected.size ? { lessons: [...selected.keys()] } : {}); // none means all the deleted
const labels = (actionOf) => ({ actions: Object.fromEntries([...selected].map(([id, card]) => [id, actionOf(card)])) });

$("delete").onclick = () => change(["delete", chosen()], (lessons) => ["restore", { lessons }], "Deleted");
$("restore").onclick = () => change(["restore", chosen()], (lessons) => ["delete", { lessons }], "Restored");
$("undo").onclick = () => undos.length && change(undos.pop(), null, "Undid the change to");
$("relabel").onchange = () => {
  const action = $("relabel").value;
  $("relabel").value = "";
  const before = labels((card) => card.action);
  change(["relabel", labels(() => action)], () => ["relabel", before], "Relabelled");
};
$("erase").onclick = async () => {
  const which = chosen();
  const title = `Erase ${count(selected.size || state.overview.deleted, "deleted lesson")} for good?`;
  const text = "The pictures of those that this robot was taught leave its disk, and the fleet's. This cannot be undone.";
  if (await confirmed(title, text, "Erase")) await change(["erase", which], null, "Erased");
};
$("select-all").onclick = () => {
  if (selected.size) selected.clear();
  else for (const card of page.cards) selected.set(card.id, card);
  drawPage();
};
$("newer").onclick = () => turnTo(Math.max(0, start - PAGE));
$("older").onclick = () => turnTo(start + PAGE);
$("skill-filter").onchange = $("action-filter").onchange = () => turnTo(0);

options($("relabel"), [["", "Relabel…"], ...ACTIONS.map((action) => [action, capital(action)])]);
for (const name of Object.keys(PILES)) {
  const onclick = () => {
    pile = name;
    turnTo(0);
  };
  $("piles").append(make("button", { pile: name, onclick }));
}

on("overview", refresh);
on("panel", refresh);
on("robot", () => {
  [start, page, undos.length] = [0, { total: 0, cards: [] }, 0];
  asked++;
  drawPage();
});
