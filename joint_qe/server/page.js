"use strict";
const byId = (id) => document.getElementById(id);
let running = null;

function say(text, isError = false) {
  Object.assign(byId("status"), { textContent: text, className: isError ? "error" : "" });
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const found = part.value.split("\n");
    found[0] = rest + found[0];
    rest = found.pop();
    yield* found.map((line) => JSON.parse(line));
  }
  if (rest) yield JSON.parse(rest);
}

function showResult({ name, file, report, notes }) {
  const bytes = Uint8Array.from(atob(file), (letter) => letter.charCodeAt(0));
  URL.revokeObjectURL(byId("download").href);
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(byId("download"), { href, download: name, hidden: false });
  Object.assign(byId("report"), { srcdoc: report, hidden: false });
  say(["Checked", ...notes].join("; ") + ".");
}

async function check(file, source) {
  running?.abort();
  const { signal } = (running = new AbortController());
  const body = new FormData();
  const fields = { file, source, glossary: byId("glossary").files[0], lang: byId("lang").value.trim() };
  // What is dropped here is a client's file, even if it is a table.
  Object.assign(fields, { markup: true, rules: "rules" in document.body.dataset });
  for (const [name, value] of Object.entries(fields)) if (value) body.append(name, value);
  const headers = { Accept: "application/x-ndjson", Authorization: `Bearer ${byId("key").value.trim()}` };
  byId("download").hidden = byId("report").hidden = true;
  say(`Reading ${file.name}`);
  try {
    let last = {};
    for await (last of lines(await fetch("v1/check", { method: "POST", body, headers, signal }))) {
      if (!last.total) continue;
      Object.assign(byId("progress"), { max: last.total, value: last.done, hidden: false });
      say(`${last.done} of ${last.total} segments`);
    }
    if (last.report) showResult(last);
    else say(last.error ?? "The server stopped before it had finished. Try again.", true);
  } catch {
    if (signal.aborted) return;
    say("The server cannot be reached, or refused a file of this size.", true);
  }
  byId("progress").hidden = true;
}

const checkChosen = () => byId("file").files[0] && check(byId("file").files[0], byId("source").files[0]);
for (const id of ["file", "source", "glossary", "lang", "key"]) byId(id).addEventListener("change", checkChosen);
byId("check").addEventListener("click", () => {
  check(new File([JSON.stringify({ src: byId("src").value, mt: byId("mt").value })], "pair.jsonl"));
});
// A file that is dropped beside the box must not replace the page.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files") || event.target.type === "file") return;
    event.preventDefault();
    byId("drop").classList.toggle("over", type === "dragover");
    if (type !== "drop") return;
    byId("file").files = event.dataTransfer.files;
    checkChosen();
  });
}
