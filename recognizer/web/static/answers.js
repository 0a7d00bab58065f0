// Asking the server about the current file, and showing what it says.

import { editor, mark, onEscape } from "./editor.js";
import { download, sentFiles } from "./files.js";
import { enterLists } from "./view.js";

const [nests, changes, status, settings] = ["nests", "changes", "status", "settings"].map((id) => document.getElementById(id));
const PAUSE_IN_TYPING = 300;
/** With more nests than this, all start closed, since an open one would hide the list. */
const FEW_NESTS = 8;

let wanted = null;
let isAsking = false;
let timer;
let shownFile;
let downloads = {};

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("the server does not answer; is `recognize serve` still running?");
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

export function complain(failure) {
  for (const error of document.querySelectorAll("[role=alert].error")) {
    error.textContent = failure?.message ?? "";
    error.hidden = !failure;
  }
}

/** Only one question is under way at a time, and only the latest is answered. */
export function ask(file, { isTyping = false } = {}) {
  wanted = { file };
  document.body.ariaBusy = "true";
  status.textContent = "Analysing…";
  clearTimeout(timer);
  timer = setTimeout(send, isTyping ? PAUSE_IN_TYPING : 0);
}

async function send() {
  timer = null;
  if (isAsking) return;
  const [asked, start] = [wanted, performance.now()];
  isAsking = true;
  const [answer, failure] = await answerFor(asked.file).then((found) => [found], (failed) => [null, failed]);
  isAsking = false;
  if (asked !== wanted) return timer ?? send();
  show(asked.file, answer);
  complain(failure);
  const [, file, line] = failure?.message.match(/^(.*?):(\d+): /) ?? [];
  if (file === asked.file) mark([{ first: Number(line), last: Number(line), standing: "wrong" }]);
  status.textContent = failure ? "" : `${((performance.now() - start) / 1000).toFixed(2)} s`;
  document.body.ariaBusy = "false";
}

async function answerFor(file) {
  const form = new FormData(settings);
  const question = {
    file,
    files: sentFiles(),
    flags: form.get("flags"),
    target: [...new Set([form.get("target"), ...form.get("then").split(",")])].filter(Boolean).join(),
    original: form.get("original"),
    assume: form.getAll("assume"),
    prefer: form.getAll("prefer").filter(Boolean),
  };
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(question) };
  return (await request("answer", options)).json();
}

function marked() {
  return [...nests.querySelectorAll("[data-nest]")].map((card) => {
    const [first, last] = card.dataset.nest.split("-").map(Number);
    return { card, first, last, standing: card.dataset.standing };
  });
}

function show(file, answer) {
  const opened = file === shownFile ? nests.querySelector(".nest[open]")?.id : null;
  nests.innerHTML = answer?.nests ?? "";
  changes.innerHTML = answer?.changes ?? "";
  downloads = answer?.downloads ?? {};
  if (answer) offer(answer.implementations);
  mark(marked());
  enterLists(nests);
  const cards = [...nests.querySelectorAll(".nest")];
  for (const card of cards) card.name = "nests";
  const card = cards.find((each) => each.id === opened) ?? cards.find((each) => each.dataset.standing !== "unmatched") ?? cards[0];
  if (card) card.open = card.id === opened || cards.length <= FEW_NESTS;
  if (card && file !== shownFile) reveal(card);
  shownFile = file;
}

function offer(implementations) {
  const select = settings.elements.prefer;
  const chosen = select.value;
  const groups = Object.entries(implementations).map(([label, names]) => {
    const group = Object.assign(document.createElement("optgroup"), { label });
    group.append(...names.map((name) => new Option(name, name, false, name === chosen)));
    return group;
  });
  select.replaceChildren(select.options[0], ...groups);
  select.value = chosen;
  select.disabled = !groups.length;
}

function reveal(card) {
  const nest = marked().find((each) => each.card === card);
  if (nest) editor.revealLinesInCenterIfOutsideViewport(nest.first, nest.last);
}

nests.addEventListener("click", ({ target }) => target.closest("summary") && reveal(target.closest(".nest")));

editor.onDidChangeCursorPosition(({ position: { lineNumber }, reason }) => {
  const card = marked().find(({ first, last }) => first <= lineNumber && lineNumber <= last)?.card;
  if (!card || card.open || reason !== monaco.editor.CursorChangeReason.Explicit) return;
  card.open = true;
  nests.parentElement.scrollTo({ top: card.offsetTop - 12 });
});

onEscape(() => (nests.querySelector("[open] > summary") ?? nests.querySelector("summary") ?? document.getElementById("nests-tab")).focus());

changes.addEventListener("click", async ({ target }) => {
  const { download: name, copy } = target.dataset;
  if (name) download(name, downloads[name]);
  if (!copy) return;
  await navigator.clipboard.writeText(document.getElementById(copy).textContent);
  target.textContent = "Copied";
});
