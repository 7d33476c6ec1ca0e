// Which skills drive, the recipe, and the brain with its history.

import { $, count, icon, list, make, options, reveal, say, toast, update, when } from "./dom.js";
import { ACTIONS, ask, fetchApi, on, pathOf, post, state } from "./link.js";

const RECIPES = {
  default: "Learns the most from a few lessons.",
  thesis: "The thesis's evolved network, for coloured things.",
  "thesis-road": "The thesis's road follower. Begin in Vision.",
  "clicker-table": "The published table of clicks.",
  "clicker-grammar": "The published evolved programs, for tricks.",
};

async function download(number = null) {
  const href = URL.createObjectURL(await (await post(pathOf("brain"), { brain: number })).blob());
  make("a", { href, download: `${state.robot}${number ? `-${number}` : ""}.brain` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function tell(verb, body, outcome) {
  await ask(verb, body);
  toast(outcome);
}

function makeSkill({ name }) {
  const tick = make("input", { type: "checkbox", onchange: () => ask("mute", { skill: name, muted: !tick.checked }) });
  const tallies = ACTIONS.map((action) => make("span", { className: "tally quiet", title: action }, icon(action), "0"));
  return make("li", { tick, tallies }, make("label", {}, tick, name), ...tallies);
}

function drawSkill({ tick, tallies }, { actions, muted }) {
  tick.checked = !muted;
  ACTIONS.forEach((action, place) => update(tallies[place].lastChild, { data: String(actions[action] ?? 0) }));
}

function makeCheckpoint({ number, time, why, lessons, recipe }) {
  const back = () => tell("go-back", { brain: number }, "That brain drives now. Later lessons are set aside.");
  return make(
    "li",
    {},
    make("div", {}, why, make("p", { className: "quiet" }, `${when(time)} · ${count(lessons, "lesson")} · ${recipe}`)),
    make("button", { onclick: back }, "Go back"),
    make("button", { onclick: () => download(number), ariaLabel: "Download it" }, icon("download")),
  );
}

/** Like `list`, with a sentence in place of no items. */
function listOr(sentence, parent, items, ...how) {
  if (items.length) list(parent, items, ...how);
  else list(parent, [sentence], () => null, () => make("li", { className: "quiet" }, sentence));
}

on("overview", ({ overview: { skills, recipe, recipes, set_aside, history } }) => {
  listOr("None is taught yet.", $("skills"), skills, ({ name }) => name, makeSkill, drawSkill);
  listOr("A brain is kept here when you try it in Auto, or replace it.", $("history"), history, JSON.stringify, makeCheckpoint);
  options($("recipe"), recipes.map((name) => [name, name]));
  if (document.activeElement !== $("recipe")) update($("recipe"), { value: recipe });
  say($("recipe-note"), RECIPES[recipe] ?? "");
  for (const id of ["all-lessons", "set-aside"]) reveal($(id), set_aside);
});

$("recipe").onchange = () =>
  ask("recipe", { recipe: $("recipe").value }).catch((refusal) => {
    $("recipe").value = state.overview.recipe;
    throw refusal;
  });
$("afresh").onclick = () => tell("afresh", {}, "It starts afresh. Its old brain is under Earlier brains.");
$("all-lessons").onclick = () => tell("all-lessons", {}, "It learns from all its lessons again.");
$("download").onclick = () => download();
$("load").onclick = () => $("brain-file").click();
$("brain-file").onchange = async ({ target }) => {
  const [body] = target.files;
  target.value = "";
  await fetchApi(pathOf("brain"), { method: "PUT", body });
  toast("That brain drives now. The lessons so far are set aside.");
};
