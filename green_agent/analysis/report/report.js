"use strict";
// Text from runs reaches the page only through `make`, which never parses it as markup.

const index = JSON.parse(document.getElementById("index").textContent);
const SIGNS = { passed: "✓", failed: "✕", participant_fault: "!", unscored: "?" };
const PICTURES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const TASKS_A_PAGE = 600;
const SHORT_RESULT = 240;

function make(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) if (value) element.setAttribute(key, value);
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

const inWords = (name) => name.replaceAll("_", " ");
const linkTo = (trial) => `#${trial.run.id}/${trial.attempt}/${encodeURIComponent(trial.task)}`;

async function unpack(run, pack) {
  const bytes = Uint8Array.from(atob(document.getElementById(`pack-${run.number}-${pack}`).textContent), (c) => c.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function cell(trial, current) {
  const label = `${trial.task}, trial ${trial.attempt + 1}: ${[inWords(trial.outcome), ...trial.causes].join(", ")}`;
  const attributes = { href: linkTo(trial), title: label, "aria-label": label, "aria-current": trial === current && "page" };
  return make(`a.cell.${trial.outcome}${trial.disagrees ? ".disagree" : ""}`, attributes, SIGNS[trial.outcome]);
}

// The grid

async function readConversations(run) {
  for (let start = 0; start < run.trials.length; start += index.trialsAPack) {
    const { trials } = await unpack(run, start / index.trialsAPack);
    trials.forEach(({ trial }, offset) => {
      const calls = (step) => (step.calls ?? []).map((call) => [call.name, Object.values(call.arguments), call.result]);
      run.trials[start + offset].conversation = (trial.steps ?? []).map((step) => [step.text, calls(step)]).join("\n").toLowerCase();
    });
  }
}

function setUpGrid(run) {
  const section = run.view.querySelector(".trials");
  const [search, deep] = section.querySelectorAll("input");
  const outcome = section.querySelector("select");
  const more = section.querySelector(".more");
  const status = section.querySelector("small");
  let reading, limit;

  async function draw() {
    if (deep.checked) await (reading ??= readConversations(run));
    const wanted = search.value.trim().toLowerCase();
    run.shown = run.trials.filter(
      (trial) =>
        (outcome.value === "disagree" ? trial.disagrees : [trial.outcome, ""].includes(outcome.value)) &&
        (trial.words.includes(wanted) || (deep.checked && trial.conversation.includes(wanted))),
    );
    const tasks = new Map();
    for (const trial of run.shown) (tasks.get(trial.task) ?? tasks.set(trial.task, []).get(trial.task)).push(trial);
    const rows = [...tasks].slice(0, limit).map(([task, trials]) =>
      make("div.task", {}, make("span.name", {}, task), make("span.cells", {}, trials.map((trial) => cell(trial)))),
    );
    section.querySelector(".grid").replaceChildren(...rows);
    status.textContent = `${run.shown.length.toLocaleString("en")} of ${run.trials.length.toLocaleString("en")}`;
    more.hidden = tasks.size <= limit;
  }

  const filter = () => ((limit = TASKS_A_PAGE), draw());
  section.addEventListener("input", filter);
  more.addEventListener("click", () => ((limit *= 2), draw()));
  for (const button of run.view.querySelectorAll("[data-search]")) {
    button.addEventListener("click", () => {
      [search.value, outcome.value] = [button.dataset.search, ""];
      filter().then(() => (search.focus(), section.scrollIntoView()));
    });
  }
  filter();
}

// One trial

function showFile(file) {
  const content = file.content.replaceAll("-", "+").replaceAll("_", "/");
  if (PICTURES.includes(file.media_type)) return make("img", { src: `data:${file.media_type};base64,${content}`, alt: file.name });
  return make("p.words", {}, make("a", { href: `data:application/octet-stream;base64,${content}`, download: file.name }, file.name));
}

function folded(tag, summary, text) {
  return make(`details${tag}`, {}, make("summary", {}, summary), make("pre", {}, text));
}

function showCall(call) {
  const given = Object.entries(call.arguments).map(([name, value]) => `${name}=${value}`);
  const result = call.result ?? "(no result)";
  const kind = call.error ? ".result.error" : ".result";
  return make(
    "div.call",
    {},
    make("pre", {}, make("b", {}, call.name), `(${given.join(", ")})`),
    result.length > SHORT_RESULT ? folded(kind, result.slice(0, SHORT_RESULT), result) : make(`pre${kind}`, {}, result),
    (call.files ?? []).map(showFile),
  );
}

function showStep(step, position, run, blamed) {
  const own = run.roles.includes(step.actor);
  const seconds = own && step.seconds ? ` · ${step.seconds.toFixed(2)} s` : "";
  return make(
    `div.step${own ? ".own" : ""}${blamed.has(position) ? ".blamed" : ""}`,
    { id: `step-${position}`, tabindex: "-1" },
    make("small", {}, `${position + 1} · ${step.actor}${seconds}${blamed.has(position) ? " · made a wrong change" : ""}`),
    step.text && make("p.words", {}, step.text),
    !step.text && !step.calls && step.raw && folded(".result", "Its reply held nothing usable", step.raw),
    (step.calls ?? []).map(showCall),
    (step.files ?? []).map(showFile),
  );
}

function showDifference(field) {
  const step = field.step !== null && make("a", { href: location.hash, "data-step": `${field.step}` }, field.step + 1);
  const cells = [["", field.path.join(" › ")], [".wanted", field.wanted ?? "no change"], [".actual", field.actual ?? "no change"], ["", step]];
  return make("tr", {}, cells.map(([kind, content]) => make(`td${kind}`, {}, content)));
}

function showCheck(check) {
  const outcome = { true: "passed", false: "failed", null: "unscored" }[check.passed];
  const scope = { published: "published rule only", strict: "strict only", "": "reported only" }[check.rules.join()];
  const remarks = [check.passed === false && inWords(check.cause), check.passed === null && "not judged", scope, check.contested && "judges disagree"];
  const headings = make("tr", {}, ["Field", "Wanted", "Actual", "Step"].map((heading) => make("th", {}, heading)));
  return make(
    "div.check",
    {},
    make(`span.cell.${outcome}`, { role: "img", "aria-label": outcome }, SIGNS[outcome]),
    make("b", {}, check.name),
    make("small", {}, ` ${remarks.filter(Boolean).join(" · ")}`),
    check.evidence && make("p.words", {}, check.evidence),
    check.differences.length > 0 && make("table", {}, headings, check.differences.map(showDifference)),
  );
}

async function showTrial(entry, view) {
  const { run } = entry;
  const pack = await unpack(run, Math.floor(entry.position / index.trialsAPack));
  const { result, trial, briefings } = pack.trials[entry.position % index.trialsAPack];
  const checks = [...(result.grade?.checks ?? [])].sort((a, b) => (a.passed !== false) - (b.passed !== false));
  const blamed = new Set(checks.flatMap((check) => check.differences.map((field) => field.step)));
  const order = run.shown.includes(entry) ? run.shown : run.trials;
  const neighbour = (offset, words, rel) => {
    const other = order[order.indexOf(entry) + offset];
    return other && make("a", { href: linkTo(other), rel }, words);
  };
  const notes = [
    result.fault && `Fault of the ${result.fault.party}: ${result.fault.message}`,
    result.grade?.false_claim && "It claimed a success that the state contradicts.",
    result.grade?.key_defect && `Left out of the strict figure: ${result.grade.key_defect}`,
    entry.disagrees && `The strict grade ${entry.outcome === "passed" ? "fails" : "passes"} this trial.`,
    ...(result.grade?.flags ?? []).map((flag) => `Flagged: ${inWords(flag)}`),
  ];
  const facts = [...entry.tags, `ended as ${inWords(trial.ending)}`, `${result.effort.turns} turns`, `${(trial.seconds ?? 0).toFixed(1)} s`];
  const attempts = run.trials.filter((other) => other.task === entry.task).map((other) => cell(other, entry));
  view.replaceChildren(
    make("nav.steps", { "aria-label": "Trials" }, make("a", { href: `#${run.id}`, rel: "up" }, "All trials (Esc)"),
      neighbour(-1, "← Previous", "prev"), neighbour(1, "Next →", "next"), attempts.length > 1 && make("span.cells", {}, attempts)),
    make("h1", { tabindex: "-1" }, entry.task, " ", make(`span.tag.${entry.outcome}`, {}, inWords(entry.outcome))),
    make("p.quiet", {}, facts.join(" · ")),
    ...notes.filter(Boolean).map((note) => make("p.note", {}, note)),
    make(
      "div.trial",
      {},
      make("section.card", {}, make("h2", {}, "Checks"), checks.length ? checks.map(showCheck) : "This trial was not graded."),
      make("section.card", {}, make("h2", {}, "Conversation"),
        Object.entries(briefings).map(([role, text]) => folded(".result", `What the ${role} was told first`, pack.briefings[text])),
        (trial.steps ?? []).map((step, position) => showStep(step, position, run, blamed))),
    ),
  );
}

// Getting around

const runs = index.runs.map(({ id, roles, trials }, number) => {
  const run = { id, roles, number, view: document.getElementById(id) };
  run.trials = run.shown = trials.map(([task, attempt, outcome, causes, tags, strict], position) => ({
    ...{ run, task, attempt, outcome, causes, tags, position },
    disagrees: strict === (outcome !== "passed"),
    words: [task, ...causes, ...tags].join("\n").toLowerCase(),
  }));
  setUpGrid(run);
  return run;
});
let lastTrial;

async function navigate(event) {
  const address = location.hash;
  const [id, attempt, ...task] = address.slice(1).split("/").map(decodeURIComponent);
  const run = runs.find((run) => run.id === id);
  const attempts = run?.trials.filter((trial) => trial.task === task.join("/")) ?? [];
  const trial = attempts.find((trial) => `${trial.attempt}` === attempt) ?? attempts[0];
  const view = trial ? document.getElementById("trial") : (run?.view ?? document.querySelector(".view"));
  if (trial) await showTrial(trial, view);
  if (address !== location.hash) return;
  for (const other of document.querySelectorAll(".view")) other.hidden = other !== view;
  const origin = !trial && lastTrial && [...view.querySelectorAll("a.cell")].find((a) => a.getAttribute("href") === linkTo(lastTrial));
  if (event) (origin || view.querySelector("h1")).focus();
  if (!origin) scrollTo(0, 0);
  lastTrial = trial;
}

addEventListener("hashchange", navigate);
addEventListener("click", (event) => {
  if (!event.target.dataset?.step) return;
  event.preventDefault();
  document.getElementById(`step-${event.target.dataset.step}`).focus();
});
addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.altKey || event.ctrlKey || event.metaKey) return;
  const targets = { "/": "[type=search]", ArrowLeft: "[rel=prev]", ArrowRight: "[rel=next]", Escape: "[rel=up]" };
  const target = targets[event.key] && document.querySelector(`.view:not([hidden]) ${targets[event.key]}`);
  if (!target) return;
  event.preventDefault();
  target.matches("a") ? target.click() : target.focus();
});
navigate();
