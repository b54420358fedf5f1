// Forms and buttons with `data-call` make that call, and then show the page as it has become.
import { api, complain, counted, fetchPage, make, root, say, sentence } from "./common.js";
import { download } from "./downloads.js";
import { renewLiveParts, showPage } from "./refresh.js";
import { reports } from "./reports.js";
import "./site.js";

const LARGEST_FILE = 50e6;

export function submit(form, submitter) {
  return attempt(form, async () => {
    const { file, ...values } = valuesOf(form);
    if (file?.size > LARGEST_FILE) throw new Error("a file may be 50 MB at most");
    if (file?.size === 0) throw new Error("that file is empty");
    if (file) values.name = file.name;
    await finish(form, await api(submitter?.dataset.instead ?? form.dataset.call, values, file));
  }, submitter);
}

/** Do a form's work, one at a time, and show any failure in the form. */
export async function attempt(form, work, submitter = null) {
  if (form.ariaBusy) return;
  form.querySelector(".outcome")?.remove();
  form.ariaBusy = "true";
  try {
    await work();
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
  // A row may have a failure to show too, as that of a digest has.
  if (button.isConnected && button.closest("[data-live]")) renewLiveParts().catch(() => {});
}

function valuesOf(form) {
  const data = new FormData(form);
  const values = Object.fromEntries(data);
  for (const field of form.querySelectorAll("[data-list]")) {
    values[field.name] = field.value.split(field.matches("textarea") ? "\n" : /[\s,;]/).map((each) => each.trim()).filter(Boolean);
  }
  for (const { name } of form.querySelectorAll("[data-many]")) values[name] = data.getAll(name);
  return values;
}

async function finish(element, answer) {
  const { then, done } = element.dataset;
  // The first steps also stand in for an empty inbox, which must not displace them halfway.
  if (document.querySelector(".start-page")) history.replaceState(null, "", `${root}/start`);
  if (then === "target") {
    const wasRemoved = document.querySelector(`[data-removed="${CSS.escape(answer.id)}"]`);
    return location.assign(`${root}/target?${new URLSearchParams({ id: answer.id, ...(wasRemoved && { back: 1 }) })}`);
  }
  if (then?.startsWith("/") && root + then !== location.pathname) return location.assign(root + then);
  const told = await reports[then]?.(answer);
  showPage(await fetchPage(), element);
  if (told) report(document.getElementById(element.getAttribute("id")) ?? document.querySelector("main"), ...told);
  else if (then === "sent") say(answer.count ? `Sent ${counted(answer.count, "document")}.` : "Nothing is new.");
  else say(done ?? "Done.");
}

export function report(form, ...children) {
  form.append(make("div", { className: "outcome", role: "alert" }, ...children));
}

/** Show a preview without leaving the page, so that a failure costs nothing that was typed. */
async function preview(form, address) {
  const page = await fetchPage(address);
  const failure = page.querySelector(".error-page .empty p");
  if (failure) throw new Error(failure.textContent);
  history.replaceState(null, "", address);
  showPage(page, form);
  (document.getElementById(address.hash.slice(1)) ?? document.body).scrollIntoView();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("main form[action]:not([method], [role=search])")) return;
  event.preventDefault();
  const address = new URL(form.getAttribute("action"), location.href);
  address.search = new URLSearchParams(new FormData(form, event.submitter));
  attempt(form, () => (address.pathname.startsWith(`${root}/api/`) ? download(address) : preview(form, address)));
});

// Enter presses a form's first button, unless the field is in a part that has its own.
document.addEventListener("keydown", (event) => {
  const own = event.target.matches("input") && event.target.closest("[data-own-button]")?.querySelector("button");
  if (!own || event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  own.form.requestSubmit(own);
});

// A field with `data-when="NAME VALUE..."` is offered only while the menu NAME has such a value.
document.addEventListener("change", ({ target }) => {
  for (const part of target.form?.querySelectorAll(`[data-when^="${CSS.escape(target.name)} "]`) ?? []) {
    part.hidden = !part.dataset.when.split(" ").slice(1).includes(target.value);
    part.querySelector("input, select").disabled = part.hidden;
  }
});
