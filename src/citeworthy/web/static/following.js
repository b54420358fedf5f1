// Keeping an open page up to date with new documents, and with what others judge and draft.
import { api, complain, fetchPage, make } from "./common.js";
import { isDraftSaved } from "./drafts.js";
import { current, entries, entryOf, redraw } from "./entries.js";
import { described, madeHere } from "./judging.js";
import { unlessOvertaken } from "./queue.js";
import { showPage } from "./refresh.js";

const PAGES_WITH_JUDGMENTS = "main:is(.inbox-page, .cited-page, .stories-page, .target-page)";
// Nothing is moved from under the pointer, or closed while it is being read.
const IN_USE = `dialog[open], .rival, .menu[open], .entry:hover, main :is(a, button, summary):hover,
  main:not(.inbox-page) :is(details[open], input:focus, textarea:focus, select:focus)`;
let { lastEvent } = document.documentElement.dataset;
let shownDraft;
let isBehind = false;
let isLooking = false;
let isSignedOut = false;

const isInUse = () => document.querySelector(IN_USE) || !getSelection().isCollapsed;

async function look() {
  if (document.hidden || isLooking || !lastEvent) return;
  isLooking = true;
  try {
    await followCounts();
    if (document.querySelector(PAGES_WITH_JUDGMENTS)) await followJudgments();
    if (document.querySelector(".edition-page")) await followDraft();
    isSignedOut = false;
  } catch (error) {
    // A desk that is restarting will answer the next time.
    if (error.status === 401 && !isSignedOut) complain(error);
    isSignedOut = error.status === 401;
  } finally {
    isLooking = false;
  }
}

/** Renew the sidebar's counts. Fill an empty inbox, and offer new documents above any other. */
async function followCounts() {
  const counts = await unlessOvertaken(() => api("GET /recent"));
  if (!counts) return;
  const query = new URLSearchParams(location.search);
  const offer = document.querySelector('[data-do="refresh"]');
  for (const counter of document.querySelectorAll("[data-count]")) {
    const { count: target } = counter.dataset;
    const now = Object.hasOwn(counts, target) ? counts[target] : 0;
    const before = Number(counter.textContent.replaceAll(",", ""));
    if (now !== before) counter.textContent = now ? now.toLocaleString("en") : "";
    if (offer && now > before && target === (query.get("target") ?? "")) offer.hidden = false;
  }
  if (offer && !entries().length && !query.get("q")) await redraw("none");
}

/** Mark what has been judged elsewhere, and drop it at a later look. */
async function followJudgments() {
  const changes = await unlessOvertaken(() => api("GET /judgments/changes", { after: lastEvent }));
  if (!changes) return;
  const isOwn = (judgment) => madeHere.has(judgment?.id) && judgment.id > Number(lastEvent);
  const others = changes.pairs.filter(({ standing }) => !isOwn(standing));
  lastEvent = String(changes.last);
  const hasMarked = entries().some((entry) => entry !== current() && entry.querySelector(".meanwhile"));
  const marked = others.filter(mark);
  isBehind ||= others.length > marked.length || (marked.length > 0 && !document.getElementById("entries"));
  if (isInUse() || !(hasMarked || (isBehind && !marked.length))) return;
  await redraw("all");
  isBehind = false;
}

/** Show the draft again once it has changed. The first look notes how it stands. */
async function followDraft() {
  const draft = JSON.stringify(await api("GET /edition"));
  shownDraft ??= draft;
  const main = document.querySelector("main");
  const isIdle = () => main.isConnected && isDraftSaved() && !isInUse();
  if (draft === shownDraft || !isIdle()) return;
  const page = await fetchPage();
  if (!isIdle()) return;
  showPage(page);
  shownDraft = draft;
}

/** Show a pair's judgment on its entry, and tell whether there was one to show it on. */
function mark({ standing, ...pair }) {
  const entry = entryOf(pair);
  entry?.querySelector(".meanwhile")?.remove();
  if (!entry || !standing) return false;
  const words = described(standing) + (standing.editor ? "" : " meanwhile");
  entry.append(make("p", { className: "meanwhile", dir: "auto" }, words));
  return true;
}

if (document.querySelector(".edition-page")) look();
setInterval(look, 3000);
document.addEventListener("visibilitychange", look);
