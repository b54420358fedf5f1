// What clicks and keys do.
import { api, complain, say } from "./common.js";
import "./drafts.js";
import { current, entries, isInView, keepInView, move, pairOf, redraw, select } from "./entries.js";
import "./following.js";
import { press, submit } from "./forms.js";
import "./imports.js";
import { dismiss, judge, mute, takeBack } from "./judging.js";
import { undo } from "./undo.js";

const help = document.getElementById("help");
const keysOn = document.getElementById("keys-on");
let judgedAt = 0;
const openMenus = () => [...document.querySelectorAll(".menu[open]")];

const commands = {
  undo,
  help: () => help.showModal(),
  dismiss: (button) => dismiss(button.dataset),
  mute: (button) => mute(button.dataset),
  async refresh() {
    select(null, { focus: false });
    await redraw("none");
    scrollTo(0, 0);
  },
  async more(link) {
    history.replaceState(null, "", link.href);
    select(entries().at(-1), { focus: false });
    await redraw();
  },
  async read(button) {
    const entry = button.closest(".entry");
    const whole = entry.querySelector(".whole");
    whole.textContent ||= (await api("GET /document", { id: entry.dataset.document })).text || "It has no text.";
    whole.hidden = !whole.hidden;
    button.ariaExpanded = String(!whole.hidden);
  },
  async copy({ dataset }) {
    const reference = await api("GET /reference", { document: dataset.document, format: dataset.format, target: dataset.target });
    try {
      await navigator.clipboard.writeText(reference);
      say("Copied.");
    } catch {
      // Browsers keep the clipboard from a page that is served over plain HTTP.
      prompt("Copy this:", reference);
    }
  },
};

// Wherever these calls are made, they can be undone.
const steps = { "POST /judgments": judge, "DELETE /judgments/all": takeBack };

/** The title of what a button would judge. */
const titleFor = (control) => control.ariaLabel?.replace(/^Cite /, "") ?? control.closest("article").querySelector(".headline, .post").textContent;

document.addEventListener("click", async (event) => {
  const control = event.target.closest("button, a");
  const entry = event.target.closest(".entry");
  for (const menu of openMenus()) if (control || !menu.contains(event.target)) close(menu);
  if (entry) select(entry, { focus: false });
  if (!control) return;
  const { grade, call, do: command } = control.dataset;
  if (grade || call || command) event.preventDefault();
  if (grade || steps[call]) {
    // The second half of a double click would land on the next entry.
    if (event.detail > 1 && event.timeStamp - judgedAt < 350) return;
    judgedAt = event.timeStamp;
    if (grade) judge({ ...pairOf(entry), grade }, entry.ariaLabel);
    else steps[call](JSON.parse(control.dataset.values), titleFor(control), entry?.dataset);
  } else if (call) press(control);
  else if (command) Promise.resolve(commands[command](control)).catch(complain);
});

function close(menu) {
  if (menu.contains(document.activeElement)) menu.firstElementChild.focus();
  menu.open = false;
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.call) return;
  event.preventDefault();
  submit(event.target, event.submitter);
});

document.addEventListener("focusin", ({ target }) => {
  if (target.closest(".entry")) select(target.closest(".entry"), { focus: false });
});

const keys = {
  j: () => move(1),
  k: () => move(-1),
  z: undo,
  o: () => current()?.dataset.url && open(current().dataset.url, "_blank", "noopener,noreferrer"),
  "/": () => document.querySelector('[type="search"]')?.select(),
  "?": commands.help,
};

document.addEventListener("keydown", (event) => {
  // On a Cyrillic or Greek keyboard, say, a letter goes by its place.
  const isOtherScript = /^(?![a-z])\p{L}$/iu.test(event.key);
  const key = (isOtherScript ? event.code.replace("Key", "") : event.key)?.toLowerCase();
  const isAsking = document.querySelector("dialog[open]");
  const isTyping = event.target.matches("input, textarea, select");
  if (key === "escape") {
    openMenus().forEach(close);
    if (isTyping && current() && !isAsking) select(current());
  }
  if (isTyping || isAsking || !keysOn.checked || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = [...(current()?.querySelectorAll("[data-key]") ?? [])].find((each) => each.dataset.key === key);
  if (!control && !Object.hasOwn(keys, key)) return;
  event.preventDefault();
  // A key that is held down must not judge entries unseen.
  if (event.repeat && key !== "j" && key !== "k") return;
  if (!control) return keys[key]();
  if (!isInView(current())) {
    keepInView();
    return say("That entry is off screen, so nothing was done.");
  }
  if (key === "m") control.focus();
  control.click();
});

keysOn.checked = localStorage.getItem("keys") !== "off";
keysOn.onchange = () => localStorage.setItem("keys", keysOn.checked ? "on" : "off");
select(document.querySelector("#entries .entry"), { focus: false });
addEventListener("scroll", keepInView, { passive: true });
