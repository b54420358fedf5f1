// Showing a page as it has become, without losing what the editor was typing.
import { fetchPage } from "./common.js";

const SOONEST_LOOK = 400;
const LATEST_LOOK = 10_000;
let nextLook;
let replacements = 0;

/** Show `page` in place of this one. Every form but the `submitted` one keeps what it holds. */
export function showPage(page, submitted = null) {
  const controls = () => [...document.querySelectorAll("main :is(button, input, textarea, select, summary, a)")];
  const focused = document.activeElement;
  const place = controls().indexOf(focused);
  const oldForms = [...document.querySelectorAll("main form")].filter((form) => form !== submitted);
  const focusedForm = focused.form && focused.name ? keyOf(focused.form) : null;
  for (const part of ["main", ".side"]) document.querySelector(part).replaceWith(page.querySelector(part));
  document.title = page.title;
  replacements += 1;
  const forms = new Map([...document.querySelectorAll("main form")].map((form) => [keyOf(form), form]));
  for (const old of oldForms) if (forms.has(keyOf(old))) carryOver(old, forms.get(keyOf(old)));
  // Someone at the keyboard goes on from where they were, or from about there.
  const field = forms.has(focusedForm) ? counterpart(focused, forms.get(focusedForm)) : null;
  (field ?? controls()[place] ?? document.querySelector("main")).focus({ preventScroll: true });
  if (field && focused.selectionStart != null) field.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  watchLiveParts();
}

/** Keep the parts marked `data-live` up to date: often at first, and then more and more rarely. */
export function watchLiveParts(wait = SOONEST_LOOK) {
  clearTimeout(nextLook);
  if (!document.querySelector("[data-live]")) return;
  nextLook = setTimeout(async () => {
    // A desk that is restarting will answer the next time.
    const hasChanged = !document.hidden && await renewLiveParts().catch(() => false);
    watchLiveParts(hasChanged ? 2 * SOONEST_LOOK : Math.min(1.3 * wait, LATEST_LOOK));
  }, wait);
}

/** Replace the live parts that have changed and are not in use. Tells whether any was. */
export async function renewLiveParts() {
  const asked = replacements;
  const page = await fetchPage();
  if (asked !== replacements) return false;
  const changed = [...document.querySelectorAll("[data-live]")]
    .map((old) => [old, page.getElementById(old.id)])
    .filter(([old, fresh]) => fresh && !old.querySelector('[aria-busy="true"], details[open]') && !old.isEqualNode(fresh));
  for (const [old, fresh] of changed) {
    const controls = (part) => [...part.querySelectorAll("button, summary, a")];
    const place = controls(old).indexOf(document.activeElement);
    old.replaceWith(fresh);
    controls(fresh)[place]?.focus({ preventScroll: true });
  }
  // An import may have brought targets.
  const side = document.querySelector(".side");
  if (changed.length && !side.contains(document.activeElement)) side.replaceWith(page.querySelector(".side"));
  return changed.length > 0;
}

function keyOf(form) {
  const hidden = [...form.querySelectorAll('[type="hidden"]')].map(({ value }) => value);
  // Not `form.id`, which gives a field of that name.
  return form.getAttribute("id") ?? JSON.stringify([form.dataset.call, form.getAttribute("action"), hidden]);
}

const isBox = ({ type }) => type === "checkbox" || type === "radio";

function counterpart(field, form) {
  return [...form.elements].find((each) => each.name === field.name && (!isBox(field) || each.value === field.value));
}

function isEdited(field) {
  if (isBox(field)) return field.checked !== field.defaultChecked;
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
  return field.value !== field.defaultValue;
}

function carryOver(old, form) {
  // Its answer is still to come, and will be shown in it.
  if (old.ariaBusy) return form.replaceWith(old);
  for (const edited of [...old.querySelectorAll(":is(input, select, textarea)[name]")].filter(isEdited)) {
    const field = counterpart(edited, form);
    if (!field) continue;
    const property = isBox(field) ? "checked" : field.type === "file" ? "files" : "value";
    field[property] = edited[property];
    if (field.options) field.dispatchEvent(new Event("change", { bubbles: true }));
    if (!edited.closest("details:not([open])")) reveal(field);
  }
  form.append(...old.querySelectorAll(".outcome"));
}

function reveal(element) {
  const details = element.parentElement.closest("details");
  if (!details) return;
  details.open = true;
  reveal(details);
}

document.addEventListener("visibilitychange", () => watchLiveParts());
watchLiveParts();
