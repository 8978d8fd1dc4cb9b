"use strict";
// Users' text reaches the page only through textContent. Only the rows in view are built, so any number stay quick.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const { rows, tagged, label } = JSON.parse(byId("data").textContent);
const folded = (text) => text.normalize("NFC").toLowerCase();
const plain = (pieces) => pieces.map((piece) => (Array.isArray(piece) ? piece[0] : piece)).join("");
const short = (value) => (Math.abs(value) >= 10 ? value.toFixed(0) : value.toFixed(2));

rows.forEach((row, position) => {
  row.position = position;
  row.text = folded(`#${row.id}\n${plain(row.src)}\n${plain(row.mt)}`);
  row.marked = [...row.src, ...row.mt].filter((piece) => Array.isArray(piece) && piece[1]).length;
});

const ORDERS = {
  worst: (a, b) => a.score - b.score,
  best: (a, b) => b.score - a.score,
  marked: (a, b) => b.marked - a.marked,
  input: (a, b) => a.position - b.position,
};
let chosen = [];

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function markedText(pieces, side) {
  const paragraph = element("p", side);
  paragraph.dir = "auto";
  for (const piece of pieces) {
    if (!Array.isArray(piece)) {
      paragraph.append(piece);
      continue;
    }
    const [text, isMarked, shade, probability] = piece;
    const span = element("span", text ? (isMarked ? "word marked" : "word") : "gap", text);
    const meaning = !text ? "chance of an omission" : tagged ? "chance of being wrong" : "NMT model's probability";
    span.title = `${meaning}: ${(100 * probability).toFixed(1)}%`;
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

function showMore() {
  const list = byId("rows");
  list.append(...chosen.slice(list.children.length, list.children.length + PAGE).map(listItem));
  byId("shown").textContent = `Showing ${list.children.length.toLocaleString("en")} of ${chosen.length.toLocaleString("en")}`;
  byId("more").hidden = list.children.length === chosen.length;
}

function choose() {
  const [query, state, system] = [folded(byId("search").value), byId("state").value, byId("system")];
  chosen = rows
    .filter((row) => row.text.includes(query))
    .filter((row) => !state || row.decision === state || row.flags.includes(state))
    .filter((row) => !system.selectedIndex || (row.system ?? "") === system.value)
    .sort(ORDERS[byId("order").value]);
  byId("rows").replaceChildren();
  showMore();
}

for (const id of ["search", "order", "state", "system"]) byId(id).addEventListener("input", choose);
byId("more").addEventListener("click", showMore);
choose();
