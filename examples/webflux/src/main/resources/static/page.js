// Stored text reaches the page only as text nodes, never as HTML.
const $ = (id) => document.getElementById(id);
const base = () => `/api/${encodeURIComponent($("tenant").value)}/${encodeURIComponent($("user").value)}`;
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

let changes; // the server-sent events of the current user
let chosenKey; // the fact whose timeline is shown
let view = new AbortController(); // drops answers that are about the previous user

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

async function call(method, path, body, type = "application/json") {
  const headers = body ? { "Content-Type": type } : {};
  const response = await fetch(base() + path, { method, body, headers, signal: view.signal });
  if (!response.ok) {
    throw new Error((await response.json().catch(() => ({}))).detail ?? `HTTP ${response.status}`);
  }
  return response;
}

const get = async (path, query) => (await call("GET", `${path}?${new URLSearchParams(query)}`)).json();
const post = async (path, value) => (await call("POST", path, JSON.stringify(value))).json();

async function addTurns(turns) {
  const lines = turns.map((turn) => JSON.stringify({ conversation: "page", ...turn })).join("\n");
  const outcomes = await (await call("POST", "/turns", lines, "application/x-ndjson")).text();
  const refused = outcomes.split("\n").filter(Boolean).map((line) => JSON.parse(line)).find((line) => line.detail);
  if (refused) throw new Error(refused.detail);
}

function report(error) {
  if (error.name !== "AbortError") Object.assign($("error"), { hidden: false, textContent: error.message });
}

function recordRow(record) {
  const kind = record.episode ? element("span", "kind", "turn") : element("span", "kind fact", "fact");
  const row = element("div", "record", kind, element("span", "content", record.content));
  if (!record.episode) {
    const open = element("button", "quiet", "timeline");
    open.onclick = () => showTimeline(record.key).catch(report);
    row.append(open);
  }
  return row;
}

async function showRecords() {
  const records = await get("/records");
  $("records").replaceChildren(...records.map((record) => element("li", "", recordRow(record))));
}

async function showRecall(q) {
  const recall = await get("/recall", { q });
  $("answer").hidden = false;
  $("block").textContent = recall.block;
  $("cost").textContent = `${recall.block.length} characters, ${recall.millis} ms`;
  $("reasons").replaceChildren(...recall.lines.map((line) => {
    const signals = Object.entries(line.signals)
      .filter(([, value]) => Math.abs(value) >= 0.005)
      .sort(([, a], [, b]) => b - a)
      .map(([name, value]) => element("span", "", `${name.toLowerCase()} ${value > 0 ? "+" : ""}${value.toFixed(2)}`));
    const score = element("b", "", `score ${line.score.toFixed(2)}`);
    return element("li", "", recordRow(line.record), element("div", "signals", score, ...signals));
  }));
}

async function showTimeline(key) {
  const revisions = await get("/history", { key });
  chosenKey = key;
  $("correct").hidden = revisions.length === 0;
  $("timeline").replaceChildren(...revisions.map((revision) => {
    const from = revision.validFrom ? `from ${when(revision.validFrom)}` : `written ${when(revision.createdAt)}`;
    const until = revision.validUntil ? ` until ${when(revision.validUntil)}` : "";
    const span = element("small", "", `Revision ${revision.revision}, ${from}${until}`);
    return element("li", revision.current ? "current" : "", element("div", "", revision.content), span);
  }));
}

async function chat(message) {
  $("reply").textContent = "";
  const response = await call("POST", "/chat", JSON.stringify({ message }));
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    $("reply").append(chunk.value);
  }
}

async function loadSample() {
  await addTurns([
    ["Ana", "I finally opened the pottery studio on Wharf Street."],
    ["Sam", "Congratulations! How do the orders get to your customers?"],
    ["Ana", "Everything goes by rail, twice a week."],
    ["Ana", "The kiln fires on Mondays, so never call me then."],
  ].map(([speaker, text], i) => ({ conversation: "sample", id: `${i}`, speaker, text, at: `2026-03-02T10:0${i}:00Z` })));
  const { key } = await post("/facts", { content: "Ana ships her pottery by rail", since: "2026-03-02T10:02:00Z" });
  await showTimeline(key);
}

function switchUser() {
  view.abort();
  view = new AbortController();
  changes?.close();
  $("answer").hidden = $("correct").hidden = true;
  for (const id of ["records", "timeline", "reply", "live"]) $(id).replaceChildren();
  if (!$("scope").reportValidity()) return;
  let refresh;
  changes = new EventSource(`${base()}/changes`);
  changes.onerror = () => ($("live").textContent = "not connected");
  changes.onopen = changes.onmessage = () => {
    $("live").textContent = "live";
    clearTimeout(refresh);
    refresh = setTimeout(() => showRecords().catch(report), 30);
  };
}

async function run(button, action) {
  $("error").hidden = button.disabled = true;
  await action().catch(report);
  button.disabled = false;
}

function onSubmit(id, action, clears) {
  const form = $(id);
  form.onsubmit = (event) => {
    event.preventDefault();
    run(form.querySelector("button"), async () => {
      await action(Object.fromEntries(new FormData(form)));
      if (clears) form.elements[clears].value = "";
    });
  };
}

onSubmit("add-turn", (turn) => addTurns([{ id: crypto.randomUUID(), ...turn }]), "text");
onSubmit("add-fact", (fact) => post("/facts", fact), "content");
onSubmit("ask", ({ q }) => showRecall(q));
onSubmit("send", ({ message }) => chat(message), "message");
onSubmit("correct", async (fact) => showTimeline((await post("/facts", { ...fact, replaces: chosenKey })).key), "content");
$("sample").onclick = () => run($("sample"), loadSample);
$("erase").onclick = () => run($("erase"), async () => {
  if (!confirm(`Erase everything about ${$("user").value}?`)) return;
  await call("DELETE", "");
  switchUser();
});
$("scope").onchange = switchUser;

switchUser();
$("chat").hidden = !(await (await fetch("/api/features")).json()).chat;
