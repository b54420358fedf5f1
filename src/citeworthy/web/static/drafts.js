// A field inside `data-save` is saved as it is typed, so that no other action can lose its text.
import { api, complain, fetchPage, make } from "./common.js";
import { showPage } from "./refresh.js";

const unsaved = new Set();
// What each note held when it was last saved from here.
const seen = new WeakMap();
let saving = Promise.resolve();
let running = 0;
let pause;

export const isDraftSaved = () => !unsaved.size && !running;

function saveAll() {
  clearTimeout(pause);
  running += 1;
  saving = saving.catch(() => {}).then(async () => {
    for (const field of unsaved) {
      unsaved.delete(field);
      try {
        await save(field);
      } catch (error) {
        // Trying again could never succeed, and every button and link would wait for it.
        if (error.status === 404) sayGone(field);
        else unsaved.add(field);
        if (error.status === 409) askAbout(field, error.text);
        throw new Error(`Not saved: ${error.message}`);
      }
    }
    document.getElementById("saved").textContent = "Saved";
  }).finally(() => { running -= 1; });
  return saving;
}

async function save(field) {
  const card = field.closest("[data-save]");
  const { name, value } = field;
  const isProse = name === "note" || name === "intro";
  const values = { document: card.dataset.document, [name]: value, seen: isProse ? seen.get(field) ?? field.defaultValue : null };
  const { items } = await api(card.dataset.save, values);
  seen.set(field, value);
  if (name !== "note") return;
  const authors = items.find(({ lead }) => lead.id === card.dataset.document)?.note_by ?? [];
  card.querySelector(".note-by").textContent = authors.length ? `Note by ${authors.join(", ")}` : "";
}

function sayGone(field) {
  const words = "This item has left the draft meanwhile. Copy your text now if you want to keep it.";
  field.closest("[data-save]").querySelector(".rival")?.remove();
  field.after(make("p", { className: "outcome rival", role: "alert" }, words));
}

/** Show what someone else has written in a field meanwhile, and ask which text is to stay. */
function askAbout(field, theirs) {
  const card = field.closest("[data-save]");
  const choice = (label, text) => make("button", {
    onclick() {
      seen.set(field, theirs);
      field.value = text();
      panel.remove();
      field.focus();
      saveAll().catch(complain);
    },
  }, label);
  const panel = make("div", { className: "outcome rival", role: "alert" },
    make("p", {}, theirs ? "This has been changed elsewhere meanwhile, to:" : "This has been emptied elsewhere meanwhile."),
    make("p", { className: "passage", dir: "auto" }, theirs),
    make("p", { className: "row" },
      choice("Keep both", () => `${theirs}\n\n${field.value}`.trim()),
      choice("Keep mine", () => field.value),
      choice("Keep theirs", () => theirs)));
  const shown = card.querySelector(".rival");
  // Drawn again, it would slip from under the very click that answers it.
  if (shown?.querySelector(".passage")?.textContent === theirs) return;
  shown?.remove();
  (field.closest("label") ?? field).after(panel);
}

document.addEventListener("input", ({ target }) => {
  if (!target.closest("[data-save]")) return;
  unsaved.add(target);
  document.getElementById("saved").textContent = "";
  clearTimeout(pause);
  // Half a section's name would move the item.
  if (target.name !== "section") pause = setTimeout(() => saveAll().catch(complain), 600);
});

document.addEventListener("change", ({ target }) => {
  if (target.closest("[data-save]")) saveAll().catch(complain);
});

document.addEventListener("keydown", async ({ target, key }) => {
  if (key !== "Enter" || !target.matches('[data-save] [name="section"]')) return;
  try {
    await saveAll();
    showPage(await fetchPage());
  } catch (error) {
    complain(error);
  }
});

// Buttons and links wait for what is being saved.
document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a:not([target])");
  if (!control || control.closest(".rival") || isDraftSaved()) return;
  event.preventDefault();
  event.stopPropagation();
  saveAll().then(() => control.click(), complain);
}, { capture: true });

addEventListener("beforeunload", (event) => { if (!isDraftSaved()) event.preventDefault(); });
