// A field inside `data-save` is saved as it is typed, so that no other action can lose its text.
import { api, complain, fetchPage } from "./common.js";

const unsaved = new Set();
let saving = Promise.resolve();
let running = 0;
let pause;

function saveAll() {
  clearTimeout(pause);
  running += 1;
  saving = saving.catch(() => {}).then(async () => {
    for (const field of unsaved) {
      const { save, document: id } = field.closest("[data-save]").dataset;
      unsaved.delete(field);
      try {
        await api(save, { document: id, [field.name]: field.value });
      } catch (error) {
        unsaved.add(field);
        throw new Error(`Not saved: ${error.message}`);
      }
    }
    document.getElementById("saved").textContent = "Saved";
  }).finally(() => { running -= 1; });
  return saving;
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
    document.querySelector("main").replaceWith((await fetchPage()).querySelector("main"));
  } catch (error) {
    complain(error);
  }
});

// Buttons and links wait for what is being saved.
document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a:not([target])");
  if (!control || !(unsaved.size || running)) return;
  event.preventDefault();
  event.stopPropagation();
  saveAll().then(() => control.click(), complain);
}, { capture: true });

addEventListener("beforeunload", (event) => { if (unsaved.size || running) event.preventDefault(); });
