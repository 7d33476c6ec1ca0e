// The lessons as pictures, a page at a time, to relabel, delete, restore and erase.

import { frameImage } from "./bytes.js";
import { confirmed, toast } from "./dialogs.js";
import { $, DOUBLE_CLICK_MS, make, setOptions, setPressed, setShown, setText, setVisible, syncChildren, update } from "./dom.js";
import { capital, count, dateAndTime, total } from "./format.js";
import { icon } from "./icons.js";
import { ACTIONS, Refusal, ask, nameOfRobot, on, state } from "./link.js";

const PAGE = 60;
const PILES = {
  kept: ["All", "No lessons here yet. Choose Teach, and drive."],
  doubted: ["Mistakes?", "No lesson looks like a mistake."],
  deleted: ["Deleted", "Nothing is deleted."],
};
const ERASING =
  "The pictures are erased from this computer and from its connected phones. " +
  "Other computers erase only those that were taught here. This cannot be undone.";
const KINDS = { correction: "corrected", good: "good", bad: "bad", sample: "road view" };
const FILTERS = ["skill", "action", "robot"];
const NO_PAGE = { total: 0, cards: [] };

let pile = "kept";
let start = 0;
let page = NO_PAGE; // with the `filter` that it answers
let asked = 0;
let turns = 0; // to another page, filter or robot
let changing = false;
let inSight = false; // on a phone it is far below the controls, where drawing it would only slow them
let everyPage = false; // whether the selection may reach past this page
const selected = new Map(); // actions by id
const undos = []; // requests, as [verb, body]

async function refresh() {
  if (!inSight || !state.overview || !state.status) return;
  drawFilters(state.overview);
  const filter = Object.fromEntries(FILTERS.map((field) => [field, $(`${field}-filter`).value || null]));
  const ticket = ++asked;
  const reply = await ask("lessons", { pile, ...filter, start, count: PAGE });
  if (ticket !== asked) return;
  if (start && !reply.cards.length) return turnTo(Math.max(0, PAGE * Math.floor((reply.total - 1) / PAGE)));
  // One that somebody has restored meanwhile must not be erased unseen.
  if (pile === "deleted" && reply.listing !== page.listing) everyPage = false;
  page = { ...reply, filter };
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
  turns++;
  page = { ...page, filter: null };
  selected.clear();
  drawPage();
  $("cards").scrollTop = 0;
  return refresh();
}

/** Offer these [value, number of lessons]. A choice stays when its last lesson goes, or it would widen by itself. */
function drawFilter(select, everything, tallies, nameOf) {
  const chosen = select.value;
  const emptied = chosen && !tallies.some(([value]) => value === chosen) ? [[chosen, 0]] : [];
  const text = (value, number) => nameOf(value) + (pile === "kept" ? ` (${number.toLocaleString("en")})` : "");
  setOptions(select, [["", everything], ...[...tallies, ...emptied].map((tally) => [tally[0], text(...tally)])]);
  select.value = chosen;
}

function drawFilters({ skills, teachers, doubted, deleted }) {
  drawFilter($("skill-filter"), "All skills", skills.map(({ name, actions }) => [name, total(actions)]), String);
  drawFilter($("robot-filter"), "Everyone's", teachers.map(({ id, lessons }) => [id, lessons]), nameOfRobot);
  const shown = skills.filter(({ name }) => ["", name].includes($("skill-filter").value));
  const taught = (action) => total(shown.map(({ actions }) => actions[action] ?? 0));
  drawFilter($("action-filter"), "All actions", ACTIONS.map((one) => [one, taught(one)]), capital);
  for (const button of $("piles").children) {
    const number = { doubted, deleted }[button.pile];
    setText(button, PILES[button.pile][0] + (number ? ` ${number.toLocaleString("en")}` : ""));
    setPressed(button, button.pile === pile);
  }
}

function makeCard(card) {
  const { action, kind, skill, time, doubted, learned } = card;
  const flag = doubted ? "⚠ mistake?" : !learned && pile !== "deleted" && "not in use";
  const caption = KINDS[kind] ? `${action}, ${KINDS[kind]}` : action;
  const onclick = () => {
    if (!selected.delete(card.id)) selected.set(card.id, action);
    drawPage();
  };
  return make(
    "button",
    { card, onclick, className: learned ? "" : "unused", title: time ? `${skill}, ${dateAndTime(time)}` : skill },
    make("canvas", { width: 80, height: 50 }),
    make("span", { className: "caption" }, icon(action), caption),
    make("span", { className: "teacher" }),
    flag && make("span", { className: "flag" }, flag),
  );
}

function drawCard(button, { id, robot }) {
  setPressed(button, selected.has(id));
  const shared = robot !== state.id || state.overview.teachers.length > 1;
  setText(button.querySelector(".teacher"), shared ? nameOfRobot(robot) : "");
}

function drawPage() {
  const { total, cards, filter } = page;
  const many = total ? ` ${total.toLocaleString("en")}` : "";
  // A lesson that has left the page is no longer selected: only Select all takes unseen ones.
  everyPage &&= selected.size > 0;
  for (const id of selected.keys()) if (!everyPage && !cards.some((card) => card.id === id)) selected.delete(id);
  syncChildren($("cards"), cards, JSON.stringify, makeCard, drawCard);
  setText($("no-cards"), PILES[pile][1]);
  setShown($("no-cards"), !total && page !== NO_PAGE);
  setText($("select-all"), selected.size ? `Clear ${selected.size.toLocaleString("en")}` : `Select all${many}`);
  for (const id of ["relabel", "delete", "take-back"]) setShown($(id), pile !== "deleted");
  for (const id of ["restore", "restore-all", "erase"]) setShown($(id), pile === "deleted");
  const ready = filter && !changing;
  for (const id of ["relabel", "delete", "restore"]) update($(id), { disabled: !ready || !selected.size });
  for (const id of ["select-all", "restore-all", "erase"]) update($(id), { disabled: !ready || !total });
  update($("take-back"), { disabled: !ready });
  setText($("restore-all"), `Restore all${many}`);
  update($("undo"), { ariaDisabled: String(changing || !undos.length) });
  setVisible($("pager"), total > PAGE);
  setText($("range"), `${start / PAGE + 1} of ${Math.ceil(total / PAGE)}`);
  update($("newer"), { disabled: !start });
  update($("older"), { disabled: start + PAGE >= total });
}

/** `inverse` gives the request that undoes it, from the ids of the lessons that changed. */
async function change(request, inverse, verb) {
  changing = true;
  drawPage();
  try {
    const { id } = state;
    const { lessons } = await ask(...request);
    if (inverse && id === state.id) undos.push(inverse(lessons));
    selected.clear();
    toast(`${verb} ${count(lessons.length, "lesson")}.`);
  } finally {
    setTimeout(() => ((changing = false), drawPage()), DOUBLE_CLICK_MS);
    await refresh();
  }
}

const chosen = () => ({ lessons: [...selected.keys()] });
/** By the page's `listing`, the robot refuses if these are no longer the lessons that were counted. */
const counted = () => ({ ...page.filter, listing: page.listing });
const remove = (request) => change(request, (lessons) => ["restore", { lessons }], "Deleted");
const restore = (which) => change(["restore", which], (lessons) => ["delete", { lessons }], "Restored");

$("delete").onclick = () => remove(["delete", chosen()]);
$("take-back").onclick = () => remove(["take-back", {}]);
$("restore").onclick = () => restore(chosen());
$("restore-all").onclick = () => restore(counted());
$("undo").onclick = async () => {
  const request = undos.at(-1);
  if (changing || !request) return;
  await change(request, null, "Undid the change to");
  if (undos.at(-1) === request) undos.pop();
};
$("relabel").onchange = () => {
  const action = $("relabel").value;
  $("relabel").value = "";
  const [before, after] = [selected, [...selected.keys()].map((id) => [id, action])].map(Object.fromEntries);
  change(["relabel", { actions: after }], () => ["relabel", { actions: before }], "Relabelled");
};
$("erase").onclick = async () => {
  const [which, { robot, id }, number] = [selected.size ? chosen() : counted(), state, selected.size];
  const title = `Erase ${count(number || page.total, "deleted lesson")} for good?`;
  if (!(await confirmed(title, ERASING, "Erase"))) return;
  if (selected.size !== number) throw new Refusal("The deleted lessons have changed. Look at them again first.");
  await change(["erase", which, { robot, id }], null, "Erased");
};
async function selectAll() {
  const before = turns;
  const { every, total } = await ask("lessons", { pile, ...page.filter, count: 1, every: true });
  if (before !== turns) return;
  for (const [id, action] of Object.entries(every)) selected.set(id, action);
  everyPage = true;
  if (selected.size < total) toast(`Only the newest ${count(selected.size, "lesson")} can be selected at once.`);
}

$("select-all").onclick = async () => {
  if (selected.size) selected.clear();
  else await selectAll();
  drawPage();
};
$("newer").onclick = () => turnTo(Math.max(0, start - PAGE));
$("older").onclick = () => turnTo(start + PAGE);
for (const field of FILTERS) $(`${field}-filter`).onchange = () => turnTo(0);

setOptions($("relabel"), [["", "Relabel…"], ...ACTIONS.map((action) => [action, capital(action)])]);
for (const name of Object.keys(PILES)) {
  const onclick = () => {
    pile = name;
    turnTo(0);
  };
  $("piles").append(make("button", { pile: name, onclick }));
}

on("overview", refresh);
new IntersectionObserver((changes) => {
  inSight = changes.at(-1).isIntersecting;
  return refresh();
}).observe($("lessons"));
on("robot", () => {
  [start, page, undos.length] = [0, NO_PAGE, 0];
  asked++;
  turns++;
  selected.clear();
  drawPage();
});
