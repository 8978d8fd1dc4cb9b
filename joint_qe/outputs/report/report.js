"use strict";
// Users' text reaches the page only through textContent. Only the rows in view are built, so any number stay quick.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const { rows, tagged, label } = JSON.parse(byId("data").textContent);
// Other scripts' combining marks are vowels, and stay.
const folded = (text) => text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f]/g, "").replaceAll("ς", "σ");
const textOf = (piece) => (Array.isArray(piece) ? piece[0] : piece);
const plain = (pieces) => pieces.map(textOf).join("");
const short = (value) => (Math.abs(value) >= 10 ? value.toFixed(0) : value.toFixed(2));
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;

rows.forEach((row, position) => {
  row.position = position;
  row.text = folded(`${plain(row.src)}\n${plain(row.mt)}`);
  row.marked = [...row.src, ...row.mt].filter((piece) => Array.isArray(piece) && piece[1]).length;
});

const ORDERS = {
  worst: (a, b) => a.score - b.score,
  best: (a, b) => b.score - a.score,
  marked: (a, b) => b.marked - a.marked,
  input: (a, b) => a.position - b.position,
};
let chosen = [];
let query = "";

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function direction(text) {
  const words = text.match(/[\p{L}\p{M}]+/gu) ?? [];
  return 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length >= Math.max(words.length, 1) ? "rtl" : "ltr";
}

// For each code point of the text, whether it is part of a match.
function matches(text) {
  const letters = [...text].map(folded);
  const origins = letters.flatMap((letter, position) => Array(letter.length).fill(position));
  const [whole, found] = [letters.join(""), letters.map(() => false)];
  for (let start = whole.indexOf(query); query && start >= 0; start = whole.indexOf(query, start + query.length)) {
    found.fill(true, origins[start], origins[start + query.length] ?? letters.length);
  }
  return found;
}

function appendText(parent, text, found) {
  let run = null;
  for (const letter of text) {
    const isMatch = found.next().value;
    if (!run || isMatch !== (run.nodeName === "MARK")) run = parent.appendChild(isMatch ? element("mark", "") : new Text());
    run.textContent += letter;
  }
}

function markedText(pieces, side) {
  const paragraph = element("p", side);
  const found = matches(plain(pieces)).values();
  paragraph.dir = direction(plain(pieces));
  for (const piece of pieces) {
    if (!Array.isArray(piece)) {
      appendText(paragraph, piece, found);
      continue;
    }
    const [text, isMarked, shade, probability] = piece;
    const span = element("span", text ? (isMarked ? "word marked" : "word") : "gap");
    appendText(span, text, found);
    const meaning = !text ? "chance of an omission" : tagged ? "chance of being wrong" : "NMT model's probability";
    span.title = `${meaning}: ${(100 * probability).toFixed(1)}%`;
    span.tabIndex = isMarked ? 0 : -1;
    span.style.setProperty("--shade", shade);
    if (!text) Object.assign(span, { role: "img", ariaLabel: "omission" });
    paragraph.append(span);
  }
  return paragraph;
}

function listItem(row) {
  const about = element("div", "about");
  const notes = [
    `#${row.id}`,
    byId("system").length > 2 && row.system,
    row.interval && `calibrated ${short(row.calibrated)} (${row.interval.map(short).join(" to ")})`,
    row.hter !== undefined && `HTER ${short(row.hter)}`,
    row.label !== undefined && `labelled ${label} ${short(row.label)}`,
  ];
  about.append(
    element("span", "score", row.score.toFixed(2)),
    ...notes.filter(Boolean).map((note) => element("bdi", "", note)),
    ...[row.decision, ...row.flags].filter(Boolean).map((state) => element("span", state === "accept" ? "badge accept" : "badge", state)),
    ...(row.decision === "review" && row.reason ? [element("span", "reason", row.reason)] : []),
  );
  const item = element("li", "");
  item.append(about, markedText(row.src, "src"), markedText(row.mt, "mt"));
  if (row.errors) {
    const errors = element("div", "errors");
    errors.append(...row.errors.map(([severity, text]) => element("bdi", severity, text)));
    item.append(errors);
  }
  return item;
}

function showUpTo(count) {
  const list = byId("rows");
  while (list.children.length > count) list.lastChild.remove();
  for (const row of chosen.slice(list.children.length, count)) list.append(listItem(row));
  byId("shown").textContent = `Showing ${list.children.length.toLocaleString("en")} of ${chosen.length.toLocaleString("en")}`;
  byId("more").hidden = list.children.length === chosen.length;
}

function choose() {
  const [typed, state, system] = [byId("search").value.trim(), byId("state").value, byId("system")];
  const withId = rows.filter((row) => `#${row.id}` === typed);
  query = withId.length ? "" : folded(typed);
  chosen = (withId.length ? withId : rows.filter((row) => row.text.includes(query) || String(row.id) === typed))
    .filter((row) => !state || row.decision === state || row.flags.includes(state) || row.rules?.includes(state))
    .filter((row) => !system.selectedIndex || (row.system ?? "") === system.value)
    .sort(ORDERS[byId("order").value]);
  byId("rows").replaceChildren();
  showUpTo(PAGE);
}

function showFigure({ type, target }) {
  byId("figure").hidden = type === "focusout";
  byId("figure").replaceChildren(element("bdi", "", target.textContent), ` ${target.title}`);
}

for (const id of ["search", "order", "state", "system"]) {
  byId(id).addEventListener("input", () => {
    choose();
    if (byId("list").getBoundingClientRect().top < 0) byId("list").scrollIntoView();
  });
}
for (const type of ["focusin", "focusout"]) byId("rows").addEventListener(type, showFigure);
byId("more").addEventListener("click", () => showUpTo(byId("rows").children.length + PAGE));

let beforePrinting = PAGE;
addEventListener("beforeprint", () => {
  beforePrinting = byId("rows").children.length;
  showUpTo(chosen.length);
});
addEventListener("afterprint", () => showUpTo(beforePrinting));
// After Back, a browser restores the controls once the script has run, and fires no input event.
addEventListener("pageshow", ({ persisted }) => persisted || setTimeout(choose));
choose();
