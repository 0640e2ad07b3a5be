"use strict";

// Text from results reaches the page only as text nodes, never as markup.

const OUTCOMES = {
  F: { text: "✗ FAIL", word: "failed", tone: "diverging" },
  R: { text: "⊘ rejected", word: "rejected", tone: "diverging" },
  G: { text: "! gap", word: "known gap", tone: "known_gap" },
  S: { text: "skipped", word: "skipped", tone: "not_run" },
  W: { text: "? weak", word: "passed on weak data", tone: "untested" },
  P: { text: "✓ pass", word: "passed", tone: "gradient" },
  // A subject's. Only a difference that is known has a letter of its own.
  a: { text: "✓ agrees", word: "agrees", tone: "gradient" },
  d: { text: "! differs", word: "differs, as known", tone: "known_gap" },
  r: { text: "! refuses", word: "refuses, as known", tone: "not_run" },
  c: { text: "! crashes", word: "crashes, as known", tone: "known_gap" },
  h: { text: "! hangs", word: "hangs, as known", tone: "known_gap" },
  N: { text: "n/a", word: "n/a", tone: "not_run" },
  "-": { text: "– not run", word: "not run", tone: "not_run" },
};
const CASES_AT_ONCE = 200;
const PROBLEMS_AT_ONCE = 3;

const [matrix, search, state, place, shown, none] =
  ["matrix", "search", "state", "place", "shown", "none"].map((id) => document.getElementById(id));
const ops = [...matrix.tBodies];
const passes = [...document.querySelectorAll("#passes tbody tr")];
const missing = [...document.querySelectorAll("#missing tbody tr")];
const items = [...ops, ...missing, ...passes];
const controls = { q: search, state, place };
let sorted = ops;
let opened = []; // the latest last

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

function matcher(input) {
  const words = input.value.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

// The matrix

/** By its names, alone or with any one of its differences in a subject. */
function isFound({ dataset }, matches) {
  return (dataset.differences ?? "").split("\n").some((line) => matches(`${dataset.names} ${line}`));
}

/** Of an op, a missing op or a pass. */
function hasChosenState(item) {
  if (!state.value) return true;
  if (state.value === "missing") return "missing" in item.dataset;
  if (state.value === "incomplete" && !place.value) return "incomplete" in item.dataset;
  return [...item.querySelectorAll("[data-place]")].some(({ dataset }) => {
    if (place.value && dataset.place !== place.value) return false;
    if (state.value === "incomplete") return "incomplete" in dataset;
    if (state.value === "known") return "known" in dataset;
    return state.value === "other commit" ? "otherCommit" in dataset : dataset.state === state.value;
  });
}

function filter() {
  const matches = matcher(search);
  for (const item of items) item.hidden = !(isFound(item, matches) && hasChosenState(item));
  const tally = (items, one, many) => {
    const count = items.filter((item) => !item.hidden).length;
    const all = `${items.length} ${items.length === 1 ? one : many}`;
    return count === items.length ? all : `${count} of ${all}`;
  };
  const isFiltered = Boolean(search.value || state.value);
  const hasAny = (items) => items.some((item) => !item.hidden);
  const also = (items, ...nouns) => (isFiltered && hasAny(items) ? `, ${tally(items, ...nouns)}` : "");
  shown.textContent = tally(ops, "op", "ops") + also(missing, "to port", "to port") + also(passes, "pass", "passes");
  none.hidden = hasAny(ops) || hasAny(missing);
  matrix.parentNode.hidden = !hasAny(ops) && hasAny(missing);
  if (missing.length) document.getElementById("missing").hidden = !hasAny(missing);
  place.disabled = !state.value || state.value === "missing";
  arrange(matrix, sorted);
  if (missing.length) arrange(missing[0].parentNode, missing);
}

/** In the order given, but for the op of the name searched for, and then those of that alias. */
function arrange(parent, rows) {
  const first = parent.children.length - rows.length;
  const wanted = search.value.trim().toLowerCase();
  const rank = (op) => {
    const position = op.dataset.names.toLowerCase().split(" ").indexOf(wanted);
    return position < 0 ? 2 : Math.min(position, 1);
  };
  const order = [...rows].sort((a, b) => rank(a) - rank(b));
  if (order.some((op, i) => op !== parent.children[i + first])) parent.append(...order);
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  // Unknown values come last in either direction.
  const key = (op) => sign * (op.rows[0].cells[heading.cellIndex].dataset.order ?? sign * Infinity);
  sorted = [...ops].sort((a, b) => key(a) - key(b) || 0);
  arrange(matrix, sorted);
}

function setOpen(op, isOpen) {
  const [summary, detail] = op.rows;
  const source = detail.querySelector("script");
  if (source) {
    const data = JSON.parse(source.textContent);
    source.remove();
    fillProblems(detail.querySelector(".problems"), data.problems);
    fillCases(detail.querySelector(".cases"), data);
  }
  detail.hidden = !isOpen;
  opened = [...opened.filter((other) => other !== op), ...(isOpen ? [op] : [])];
  summary.querySelector("button").setAttribute("aria-expanded", isOpen);
}

function reveal(id) {
  const item = items.find((each) => each.id === id);
  if (!item) return;
  if (item.hidden) {
    search.value = state.value = place.value = "";
    filter();
  }
  if (ops.includes(item)) {
    setOpen(item, true);
    item.querySelector("button").focus({ preventScroll: true });
  }
  for (const each of missing) each.classList.toggle("chosen", each === item);
  item.scrollIntoView();
}

// The address: #op-NAME&q=TEXT&state=STATE&place=PLACE, of which any part may be absent

function writeAddress() {
  const settings = Object.entries(controls).filter(([, control]) => control.value && !control.disabled);
  const query = new URLSearchParams(settings.map(([name, control]) => [name, control.value]));
  const op = opened.findLast((each) => !each.hidden);
  history.replaceState(null, "", `#${[op?.id, String(query)].filter(Boolean).join("&")}`);
}

function readAddress() {
  const text = location.hash.slice(1);
  const query = new URLSearchParams(text);
  for (const [name, control] of Object.entries(controls)) {
    control.value = query.get(name) ?? "";
    if (control.selectedIndex < 0) control.value = ""; // an address from another run's page
  }
  filter();
  reveal(text.split("&")[0]);
}

// One op

/** Appends the first of `items` to `parent`, and returns a button that appends more. */
function inPortions(parent, items, first, build) {
  const more = element("button", { type: "button", className: "more" });
  let count = 0;
  const extend = (portion) => {
    parent.append(...items.slice(count, (count += portion)).map(build));
    more.hidden = count >= items.length;
    more.textContent = `Show more (${(items.length - count).toLocaleString("en")} left)`;
  };
  more.addEventListener("click", () => extend(CASES_AT_ONCE));
  extend(first);
  return more;
}

function fillProblems(section, problems) {
  const list = element("div");
  section.append(list, inPortions(list, problems, PROBLEMS_AT_ONCE, problem));
  section.hidden = !problems.length;
}

function problem([letter, test, otherCommit, scripts, reason, message, rerun]) {
  const { word, tone } = OUTCOMES[letter];
  const verdict = otherCommit ? `${word} at other commit ${otherCommit}` : word;
  return element("article", { className: otherCommit ? "not_run" : tone },
    element("p", {}, element("strong", {}, verdict), " ", element("code", {}, test)),
    reason && element("p", {}, reason),
    message && element("pre", { tabIndex: 0 }, message),
    ...scripts.map((script) => copyable("script", script)),
    rerun && copyable("command", rerun));
}

function copyable(template, text) {
  const box = document.getElementById(template).content.firstElementChild.cloneNode(true);
  box.firstElementChild.textContent = text;
  return box;
}

async function copy(button) {
  const code = button.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected"; // plain HTTP has no clipboard
  }
}

function fillCases(section, data) {
  if (!data.cases.length) {
    section.append(element("p", { className: "quiet" }, "No test of this op ran."));
    return;
  }
  const input = element("input", { type: "search", ariaLabel: "Search cases", placeholder: "Search cases" });
  const count = element("output", { className: "quiet" });
  const body = element("tbody");
  const table = element("table", { className: "plain" }, caseHeadings(data), body);
  const scroller = element("div", { className: "scroller", tabIndex: 0, role: "region", ariaLabel: "Cases" });
  const toolbar = element("div", { className: "toolbar" }, section.firstElementChild, count, input);
  section.append(toolbar, scroller);

  const show = () => {
    const matches = matcher(input);
    const cases = data.cases.filter(([name, dtype, kind, letters, , , , reasons]) =>
      matches([name, dtype, kind, reasons, ...[...letters].map((l) => OUTCOMES[l].word)].join(" ")));
    const where = data.prefix && ` in ${data.prefix.slice(0, -2)}`;
    count.textContent = `${cases.length.toLocaleString("en")} check${cases.length === 1 ? "" : "s"}${where}`;
    body.replaceChildren();
    scroller.replaceChildren(table, inPortions(body, cases, CASES_AT_ONCE, (row) => caseRow(data, row)));
  };
  input.addEventListener("input", show);
  show();
}

function caseHeadings({ places }) {
  const heading = (text, more) => element("th", { scope: "col", ...more }, text);
  const tall = (text, className = "") => heading(text, { rowSpan: 2, className });
  const wide = (text, colSpan) => heading(text, { colSpan, scope: "colgroup", className: "edge" });
  const placeHeading = ({ title, routes, otherCommit }) => {
    if (!routes.length) return tall(title, "edge");
    return wide(otherCommit ? `${title}, at other commit ${otherCommit}` : title, routes.length);
  };
  const routeHeadings = ({ routes }) => routes.map((route, i) => heading(route, { className: i ? "" : "edge" }));
  return element("thead", {},
    element("tr", {},
      tall("Case"), tall("Dtype"), tall("Check"), ...places.map(placeHeading),
      wide("Largest error, from", 2), tall("Time", "number edge"), tall("Reason")),
    element("tr", {},
      ...places.flatMap(routeHeadings),
      heading("reference", { className: "number edge" }), heading("legacy", { className: "number" })));
}

function caseRow({ places }, [name, dtype, kind, letters, fromReference, fromLegacy, time, reasons]) {
  // A phone has no room for headings, and shows each cell's label instead.
  const cell = (text, className = "", label = "") => {
    const made = element("td", { className }, text);
    if (label) made.dataset.label = label;
    return made;
  };
  const left = [...letters];
  const outcomes = places.flatMap(({ title, routes, otherCommit }) =>
    (routes.length ? left.splice(0, routes.length) : ["-"]).map((letter, i) => {
      const { text, word, tone } = OUTCOMES[letter];
      const edge = i ? "" : " edge";
      const label = routes.length ? `${title} ${routes[i]}` : title;
      const isStale = otherCommit && letter !== "-";
      return isStale ? cell(`old: ${word}`, `stale${edge}`, label) : cell(text, tone + edge, label);
    }));
  return element("tr", {},
    element("th", { scope: "row" }, element("code", {}, name)), cell(dtype), cell(kind), ...outcomes,
    cell(fromReference, "number edge", "from the reference"), cell(fromLegacy, "number", "from legacy"),
    cell(time, "number edge"), cell(reasons, reasons && "reason"));
}

// Wiring

function on(target, type, act) {
  target.addEventListener(type, (event) => {
    act(event);
    writeAddress();
  });
}

for (const control of Object.values(controls)) on(control, "input", filter);
for (const heading of matrix.tHead.rows[0].cells) heading.addEventListener("click", () => sortBy(heading));
for (const op of ops) on(op.rows[0], "click", () => setOpen(op, op.rows[1].hidden));

// To follow these links would drop the filters from the address.
for (const link of document.querySelectorAll("a.name, .squares a")) {
  on(link, "click", (event) => {
    event.preventDefault();
    reveal(link.getAttribute("href").slice(1));
  });
}
on(document.querySelector(".skip"), "click", (event) => {
  event.preventDefault();
  search.focus();
});
addEventListener("click", ({ target }) => target.matches(":is(.rerun, .script) button") && copy(target));
addEventListener("hashchange", readAddress);
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    search.focus();
  }
});

readAddress();
