// Judging. An entry goes at once and the server is told in order; then the rest are ranked anew.
import { api, complain, counted, fetchPage, say } from "./common.js";

const VERDICTS = { vital: "Cited", useful: "Marked useful", neutral: "Skipped", garbage: "Marked wrong" };
const undos = [];
let queue = Promise.resolve();
let unsaved = 0;
let changes = 0;

const entries = () => [...document.querySelectorAll(".entry")];
const pairOf = ({ dataset }) => ({ target: dataset.target, document: dataset.document });
const keyOf = (entry) => JSON.stringify(pairOf(entry));
export const current = () => document.querySelector(".entry.current");

export function select(entry, { focus = true } = {}) {
  current()?.classList.remove("current");
  entry?.classList.add("current");
  if (!focus) return;
  (entry ?? document.querySelector("main")).focus({ preventScroll: true });
  entry?.scrollIntoView({ block: "nearest" });
}

export function move(step) {
  const all = entries();
  const next = current() ? all[all.indexOf(current()) + step] : all[0];
  if (next) select(next);
  else if (step > 0) document.querySelector('[data-do="more"]')?.click();
}

export function judge(entry, grade) {
  const all = entries();
  const place = all.indexOf(entry);
  const [list, before] = [entry.parentNode, [...entry.parentNode.children].indexOf(entry)];
  const putBack = () => {
    entries().find((other) => keyOf(other) === keyOf(entry))?.remove();
    if (!list.isConnected) return;
    gliding(() => list.insertBefore(entry, list.children[before] ?? null));
    select(entry);
  };
  gliding(() => entry.remove());
  entry.classList.remove("current");
  select(all[place + 1] ?? all[place - 1]);
  say(`${VERDICTS[grade]}: ${shortened(entry.ariaLabel)}`, { undoable: true });
  let saved;
  const undoIt = () => {
    putBack();
    save(() => saved && api("DELETE /judgments", { id: saved.id }), { anew: !list.isConnected });
  };
  undos.push(undoIt);
  save(async () => {
    try {
      saved = await api("POST /judgments", { ...pairOf(entry), grade });
    } catch (error) {
      if (undos.includes(undoIt)) undos.splice(undos.indexOf(undoIt), 1);
      putBack();
      throw new Error(`Not saved: ${error.message}`);
    }
  });
}

export function mute({ kind, name, label }) {
  save(async () => {
    await api("POST /mutes", { kind, name });
    undos.push(() => save(() => api("DELETE /mutes", { kind, name }), { anew: true }));
    say(`Muted ${label}`, { undoable: true });
  }, { anew: true });
}

export function dismiss({ target }) {
  save(async () => {
    const { step, documents } = await api("POST /dismissals", { target });
    undos.push(() => save(() => api("DELETE /dismissals", { step }), { anew: true }));
    say(`Dismissed ${counted(documents, "document")}`, { undoable: true });
  }, { anew: true });
}

/** Let Undo take back a judgment that was made elsewhere than on an entry. */
export function offerUndo({ id }, message) {
  undos.push(() => save(() => api("DELETE /judgments", { id }), { anew: true }));
  say(message, { undoable: true });
}

export function undo() {
  say(undos.length ? "Undone." : "Nothing to undo here. Earlier judgments are under Cited.");
  undos.pop()?.();
}

function save(call, options) {
  unsaved += 1;
  changes += 1;
  queue = queue.then(call).then(
    () => { if (--unsaved === 0) rerank(options).catch(complain); },
    (error) => { unsaved -= 1; complain(error); },
  );
}

/** Show the server's order. Unless `anew`, the current entry and those above it stay put. */
export async function rerank({ anew = false } = {}) {
  const list = document.getElementById("entries");
  if (unsaved || !(list || anew)) return;
  const asked = ++changes;
  const page = await fetchPage();
  if (asked !== changes) return;
  renew(".side", page);
  if (!list || !page.getElementById("entries")) {
    return document.querySelector("main").replaceWith(page.querySelector("main"));
  }
  const shown = new Map(entries().map((entry) => [keyOf(entry), entry]));
  const kept = anew ? [] : entries().slice(0, entries().indexOf(current()) + 1);
  const fresh = [...page.querySelectorAll(".entry")].map((entry) => updated(shown.get(keyOf(entry)), entry));
  const hadFocus = list.contains(document.activeElement) || document.activeElement.matches("[data-do]");
  gliding(() => {
    for (const entry of shown.values()) if (!kept.includes(entry)) entry.remove();
    list.append(...fresh.filter((entry) => !kept.includes(entry)));
  });
  renew("#after", page);
  document.querySelector(".empty")?.toggleAttribute("hidden", kept.length > 0);
  document.querySelector('[data-do="refresh"]').hidden = true;
  if (!kept.length) select(current() ?? entries()[0], { focus: hadFocus });
  else if (document.activeElement === document.body) select(current());
}

/** Replace a part only if it has changed, so that focus and scrolling within it are left alone. */
function renew(part, page) {
  const [old, fresh] = [document.querySelector(part), page.querySelector(part)];
  if (old.innerHTML === fresh.innerHTML) return;
  const { scrollTop } = old;
  old.replaceWith(fresh);
  fresh.scrollTop = scrollTop;
}

/** The entry on the page with its new score, grade and reasons, and how far the score moved. */
function updated(entry, fresh) {
  if (!entry) return fresh;
  const change = fresh.dataset.score - entry.dataset.score;
  for (const part of [".score", ".reasons"]) entry.querySelector(part).replaceWith(fresh.querySelector(part));
  entry.className = fresh.className + (entry === current() ? " current" : "");
  entry.dataset.score = fresh.dataset.score;
  if (Math.abs(change) >= 2) {
    const mark = entry.querySelector(".change");
    mark.textContent = `${change > 0 ? "▲" : "▼"} ${Math.abs(change)}`;
    mark.classList.toggle("fell", change < 0);
  }
  return entry;
}

/** Make a change, and let the entries slide from where they were. */
function gliding(change) {
  const tops = new Map(entries().map((entry) => [entry, entry.getBoundingClientRect().top]));
  change();
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const entry of entries()) for (const animation of entry.getAnimations()) animation.cancel();
  for (const [entry, top] of entries().map((entry) => [entry, entry.getBoundingClientRect().top])) {
    const from = tops.has(entry) ? { translate: `0 ${tops.get(entry) - top}px` } : { opacity: 0 };
    if (tops.get(entry) !== top) entry.animate([from, { translate: "0 0", opacity: 1 }], { duration: 220, easing: "ease-out" });
  }
}

const shortened = (text) => (text.length > 60 ? `${text.slice(0, 58)}…` : text);

/** Fill an empty inbox as documents come, and offer them above one that is being read. */
export async function lookForNews() {
  if (document.hidden || unsaved || !document.getElementById("entries")) return;
  if (!entries().length && !location.search.includes("q=")) return rerank({ anew: true });
  const asked = changes;
  const counts = await api("GET /recent");
  const target = new URLSearchParams(location.search).get("target");
  const counter = [...document.querySelectorAll("[data-count]")].find((each) => each.dataset.count === (target || ""));
  const now = counts[target || ""] ?? 0;
  if (asked !== changes || !counter || now <= Number(counter.textContent.replaceAll(",", ""))) return;
  document.querySelector('[data-do="refresh"]').hidden = false;
}

// While a large batch is being read, a judgment may wait a moment for its turn.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([target], [data-do])");
  if (!unsaved || !link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  say("Saving your judgments…");
  queue.then(() => location.assign(link.href));
});
addEventListener("beforeunload", (event) => { if (unsaved) event.preventDefault(); });
