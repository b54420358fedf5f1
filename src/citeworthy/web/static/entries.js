// The entries on the page: which is the current one, and showing them as the server has them now.
import { fetchPage } from "./common.js";
import { unlessOvertaken } from "./queue.js";
import { showPage } from "./refresh.js";

let redraws = 0;
let awaited = null;

export const entries = () => [...document.querySelectorAll(".entry")];
export const current = () => document.querySelector(".entry.current");
export const pairOf = ({ dataset }) => ({ target: dataset.target, document: dataset.document });
export const entryOf = (pair) => entries().find((entry) => keyOf(entry.dataset) === keyOf(pair));
const keyOf = (pair) => JSON.stringify([pair.target, pair.document]);
const inbox = () => document.getElementById("entries");
const isOpen = (entry) => !entry.querySelector(".meanwhile");

export function select(entry, { focus = true, scroll = focus } = {}) {
  current()?.classList.remove("current");
  entry?.classList.add("current");
  if (focus) (entry ?? document.querySelector("main")).focus({ preventScroll: true });
  if (scroll) entry?.scrollIntoView({ block: "nearest" });
}

export function move(step) {
  const next = current() ? neighbour(current(), step) : firstInView() ?? entries()[0];
  if (next) select(next);
  else if (step > 0) document.querySelector('[data-do="more"]')?.click();
}

/** The nearest entry in one direction that nobody has judged meanwhile. */
function neighbour(entry, step) {
  const all = step > 0 ? entries() : entries().reverse();
  return all.slice(all.indexOf(entry) + 1).find(isOpen);
}

/** Where an entry is on the screen, or will be once it has stopped sliding. */
const topOf = (entry) => entry.offsetParent.getBoundingClientRect().top + entry.offsetTop;

/** Whether half of an entry can be seen, or the control in it that has the focus. */
export function isInView(entry) {
  const shown = (top, height) => Math.min(top + height, innerHeight) - Math.max(top, 0);
  const focused = entry.querySelector(":focus")?.getBoundingClientRect();
  if (focused && shown(focused.top, focused.height) > 0) return true;
  return shown(topOf(entry), entry.offsetHeight) >= Math.min(entry.offsetHeight, innerHeight) / 2;
}

function firstInView() {
  const seen = entries().filter(isInView);
  return seen.find((entry) => topOf(entry) >= 0) ?? seen[0];
}

/** Once the current entry is scrolled away, one that can be seen takes its place. */
export function keepInView() {
  const entry = current();
  const next = entry && !isInView(entry) && firstInView();
  if (next) select(next, { focus: entry.contains(document.activeElement), scroll: false });
}

/** Take an entry off the page, and go on to the next. Returns a function that puts it back. */
export function takeOut(entry) {
  const list = entry.parentNode;
  const place = [...list.children].indexOf(entry);
  const next = entry === current() && (neighbour(entry, 1) ?? neighbour(entry, -1) ?? null);
  gliding(() => {
    entry.remove();
    entry.classList.remove("current");
    if (next !== false) select(next);
  });
  return () => gliding(() => {
    const home = list.isConnected ? list : inbox();
    entryOf(entry.dataset)?.remove();
    entry.querySelector(".meanwhile")?.remove();
    home?.insertBefore(entry, home.children[place] ?? null);
    // A story's list has been drawn anew. Until the entry is back in it, no key must judge another.
    awaited = home ? null : pairOf(entry);
    select(home ? entry : null);
  });
}

/**
 * Show the page as the server has it now. Of the inbox's entries, those that `keep` their places are
 * "none", those "above" the current one with it, or "all" that are still to be judged.
 */
export async function redraw(keep = "above") {
  const asked = ++redraws;
  const page = await unlessOvertaken(fetchPage);
  if (!page || asked !== redraws) return;
  if (inbox() && page.getElementById("entries")) return rerank(page, keep);
  const chosen = awaited ?? current()?.dataset;
  for (const fresh of page.querySelectorAll(".entry")) {
    const whole = entryOf(fresh.dataset)?.querySelector(".whole:not([hidden])");
    if (whole) fresh.querySelector(".whole").replaceWith(whole.cloneNode(true));
    if (whole) fresh.querySelector('[data-do="read"]').ariaExpanded = "true";
  }
  const hadFocus = Boolean(awaited || current()?.contains(document.activeElement));
  showPage(page);
  const entry = chosen ? entryOf(chosen) : inbox()?.firstElementChild;
  if (entry) select(entry, { focus: hadFocus, scroll: hadFocus && keep !== "all" });
  awaited = null;
}

function rerank(page, keep) {
  const [list, shown] = [inbox(), entries()];
  const staying = { none: [], above: shown.slice(0, shown.indexOf(current()) + 1), all: shown }[keep];
  const kept = staying.filter((entry) => isOpen(entry) || entry === current());
  const byKey = new Map(shown.map((entry) => [keyOf(entry.dataset), entry]));
  const ranked = [...page.querySelectorAll(".entry")].map((fresh) => updated(byKey.get(keyOf(fresh.dataset)), fresh));
  const others = ranked.filter((entry) => !kept.includes(entry));
  const added = keep === "all" ? others.slice(0, Math.max(0, ranked.length - kept.filter(isOpen).length)) : others;
  const hadFocus = list.contains(document.activeElement) || document.activeElement.matches("[data-do]");
  gliding(() => {
    for (const entry of shown) if (!kept.includes(entry)) entry.remove();
    list.append(...added);
  });
  for (const part of [".side", "#after"]) renew(part, page);
  document.querySelector(".empty")?.toggleAttribute("hidden", kept.length > 0);
  if (added.length === others.length) document.querySelector('[data-do="refresh"]').hidden = true;
  if (!kept.length) select(current() ?? entries()[0], { focus: hadFocus });
  else if (document.activeElement === document.body) select(current(), { scroll: false });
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
  for (const entry of entries()) for (const animation of entry.getAnimations()) animation.cancel();
  change();
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const [entry, top] of entries().map((entry) => [entry, entry.getBoundingClientRect().top])) {
    const from = tops.has(entry) ? { translate: `0 ${tops.get(entry) - top}px` } : { opacity: 0 };
    if (tops.get(entry) !== top) entry.animate([from, { translate: "0 0", opacity: 1 }], { duration: 220, easing: "ease-out" });
  }
}
