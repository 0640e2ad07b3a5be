"use strict";

// Text from results reaches the page only as text nodes, never as markup.

const OUTCOMES = {
  F: { text: "✗ FAIL", word: "failed", tone: "diverging" },
  R: { text: "⊘ rejected", word: "rejected", tone: "diverging" },
  G: { text: "! gap", word: "known gap", tone: "known_gap" },
  S: { text: "skipped", word: "skipped", tone: "not_run" },
  P: { text: "✓ pass", word: "passed", tone: "gradient" },
  N: { text: "n/a", word: "n/a", tone: "not_run" },
  "-": { text: "– not run", word: "not run", tone: "not_run" },
};
const CASES_AT_ONCE = 200;
const PROBLEMS_AT_ONCE = 3;

const [matrix, search, state, place, shown, none] =
  ["matrix", "search", "state", "place", "shown", "none"].map((id) => document.getElementById(id));
const ops = [...matrix.tBodies];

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

function hasChosenState(op) {
  if (!state.value) return true;
  if (state.value === "incomplete") return "incomplete" in op.dataset;
  return [...op.rows[0].cells].some(({ dataset }) => {
    if (place.value && dataset.place !== place.value) return false;
    return state.value === "other commit" ? "otherCommit" in dataset : dataset.state === state.value;
  });
}

function filter() {
  const matches = matcher(search);
  for (const op of ops) op.hidden = !(matches(op.dataset.words) && hasChosenState(op));
  const count = ops.filter((op) => !op.hidden).length;
  const all = `${ops.length} op${ops.length === 1 ? "" : "s"}`;
  shown.textContent = count === ops.length ? all : `${count} of ${all}`;
  none.hidden = count > 0;
  place.disabled = ["", "incomplete"].includes(state.value);
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  // Unknown values come last in either direction.
  const key = (op) => sign * (op.rows[0].cells[heading.cellIndex].dataset.order ?? sign * Infinity);
  matrix.append(...[...ops].sort((a, b) => key(a) - key(b) || 0));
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
  summary.querySelector("button").setAttribute("aria-expanded", isOpen);
}

function reveal(hash) {
  const op = ops.find(({ id }) => `#${id}` === hash);
  if (!op) return;
  if (op.hidden) {
    search.value = state.value = "";
    filter();
  }
  setOpen(op, true);
  op.querySelector("button").focus({ preventScroll: true });
  op.scrollIntoView();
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

function problem([letter, test, otherCommit, reason, message, rerun]) {
  const { word, tone } = OUTCOMES[letter];
  const verdict = otherCommit ? `${word} at other commit ${otherCommit}` : word;
  return element("article", { className: otherCommit ? "not_run" : tone },
    element("p", {}, element("strong", {}, verdict), " ", element("code", {}, test)),
    reason && element("p", {}, reason),
    message && element("pre", { tabIndex: 0 }, message),
    rerun && rerunLine(rerun));
}

function rerunLine(command) {
  const code = element("code", {}, command);
  const copy = element("button", { type: "button", ariaLabel: "Copy the rerun command" }, "Copy");
  copy.addEventListener("click", async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(command);
      copy.textContent = "Copied";
    } catch {
      copy.textContent = "Selected"; // plain HTTP has no clipboard
    }
  });
  return element("p", { className: "rerun" }, code, copy);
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

function caseHeadings({ places, routes }) {
  const heading = (text, more) => element("th", { scope: "col", ...more }, text);
  const tall = (text, className = "") => heading(text, { rowSpan: 2, className });
  const wide = (text, colSpan) => heading(text, { colSpan, scope: "colgroup", className: "edge" });
  const placeHeading = ({ title, ran, otherCommit }) => {
    if (!ran) return tall(title, "edge");
    return wide(otherCommit ? `${title}, at other commit ${otherCommit}` : title, routes.length);
  };
  const routeHeadings = () => routes.map((route, i) => heading(route, { className: i ? "" : "edge" }));
  return element("thead", {},
    element("tr", {},
      tall("Case"), tall("Dtype"), tall("Check"), ...places.map(placeHeading),
      wide("Largest error, from", 2), tall("Time", "number edge"), tall("Reason")),
    element("tr", {},
      ...places.filter(({ ran }) => ran).flatMap(routeHeadings),
      heading("reference", { className: "number edge" }), heading("legacy", { className: "number" })));
}

function caseRow({ places, routes }, [name, dtype, kind, letters, fromReference, fromLegacy, time, reasons]) {
  const cell = (text, className = "") => element("td", { className }, text);
  const left = [...letters];
  const outcomes = places.flatMap(({ ran, otherCommit }) =>
    (ran ? left.splice(0, routes.length) : ["-"]).map((letter, i) => {
      const { text, word, tone } = OUTCOMES[letter];
      const edge = i ? "" : " edge";
      const isStale = otherCommit && letter !== "-";
      return isStale ? cell(`old: ${word}`, `stale${edge}`) : cell(text, tone + edge);
    }));
  return element("tr", {},
    element("th", { scope: "row" }, element("code", {}, name)), cell(dtype), cell(kind), ...outcomes,
    cell(fromReference, "number edge"), cell(fromLegacy, "number"), cell(time, "number edge"),
    cell(reasons, reasons && "reason"));
}

// Wiring

for (const control of [search, state, place]) control.addEventListener("input", filter);
for (const heading of matrix.tHead.rows[0].cells) heading.addEventListener("click", () => sortBy(heading));
for (const op of ops) op.rows[0].addEventListener("click", () => setOpen(op, op.rows[1].hidden));

// A second click on the same link changes no hash.
for (const link of document.querySelectorAll("a.name")) link.addEventListener("click", () => reveal(link.hash));
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    search.focus();
  }
});

filter();
reveal(location.hash);
