// Forms and buttons with `data-call` make that call, and then show the page as it has become.
import { api, complain, counted, fetchPage, make, root, say, sentence } from "./common.js";
import { offerUndo } from "./entries.js";
import "./site.js";

const LARGEST_FILE = 50e6;

export async function submit(form, submitter) {
  if (form.ariaBusy) return;
  form.querySelector(".outcome")?.remove();
  form.ariaBusy = "true";
  try {
    const { file, ...values } = valuesOf(form);
    if (file?.size > LARGEST_FILE) throw new Error("a file may be 50 MB at most");
    if (file?.size === 0) throw new Error("that file is empty");
    if (file) values.name = file.name;
    await finish(form, await api(submitter?.dataset.instead ?? form.dataset.call, values, file));
  } catch (error) {
    const choices = (error.choices ?? []).map(({ title, description }) => {
      const onclick = () => {
        form.elements.name.value = title;
        form.requestSubmit(submitter);
      };
      return make("button", { type: "button", onclick }, description ? `${title}: ${description}` : title);
    });
    report(form, make("p", { className: "error" }, sentence(error.message)), ...choices);
  } finally {
    form.ariaBusy = null;
  }
}

export async function press(button) {
  const { call, values, confirm: question } = button.dataset;
  if (button.ariaBusy || (question && !confirm(question))) return;
  button.ariaBusy = "true";
  try {
    await finish(button, await api(call, JSON.parse(values)));
  } catch (error) {
    complain(error);
  } finally {
    button.ariaBusy = null;
  }
}

function valuesOf(form) {
  const values = Object.fromEntries(new FormData(form));
  for (const field of form.querySelectorAll("[data-list]")) {
    values[field.name] = field.value.split("\n").map((line) => line.trim()).filter(Boolean);
  }
  return values;
}

async function finish(element, answer) {
  const { call, then, done } = element.dataset;
  if (then === "learned") return report(element, ...learned(answer));
  if (then === "target") return location.assign(`${root}/target?${new URLSearchParams({ id: answer.id })}`);
  if (then?.startsWith("/") && root + then !== location.pathname) return location.assign(root + then);
  const controls = () => [...document.querySelectorAll("main :is(button, input, select, summary, a)")];
  const place = controls().indexOf(document.activeElement);
  const page = await fetchPage();
  for (const part of ["main", ".side"]) document.querySelector(part).replaceWith(page.querySelector(part));
  document.title = page.title;
  // Someone at the keyboard goes on from about where they were.
  (controls()[place] ?? document.querySelector("main")).focus({ preventScroll: true });
  if (then === "sent") say(answer.count ? `Sent ${counted(answer.count, "document")}.` : "Nothing is new.");
  else if (call === "POST /judgments") offerUndo(answer, done);
  else say(done ?? "Done.");
}

function learned({ links, placed, unplaced, notes, passed_over: passedOver }) {
  const added = placed.filter(({ outcome }) => outcome === "new").length;
  const lines = [`Learned ${counted(added, "new citation")} from ${counted(links, "link")}.`, ...notes];
  if (passedOver) lines.push(`It did not link to ${counted(passedOver, "other document")} of those days: the ranking learns from that too.`);
  if (unplaced.length) lines.push(`${counted(unplaced.length, "link")} could not be placed:`);
  const causes = unplaced.slice(0, 500).map(({ url, cause }) => make("li", {}, `${url}: ${cause}`));
  return [...lines.map((line) => make("p", {}, sentence(line))), make("ul", {}, ...causes)];
}

function report(form, ...children) {
  form.append(make("div", { className: "outcome", role: "alert" }, ...children));
}
