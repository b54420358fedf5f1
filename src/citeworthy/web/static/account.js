// A new API token is shown once, since the desk keeps only its hash.
import { api, complain, fetchPage, make } from "./common.js";

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "add-token") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    const { secret } = await api("POST /tokens", { label: form.elements.label.value });
    const field = make("input", { value: secret, readOnly: true });
    const shown = make("label", { className: "card" }, "Copy the token now. It cannot be shown again.", field);
    const section = form.closest("section");
    section.append(shown);
    const fresh = (await fetchPage()).getElementById("add-token").closest("section");
    section.replaceWith(fresh);
    fresh.append(shown);
    field.select();
  } catch (error) {
    complain(error);
  } finally {
    form.ariaBusy = null;
  }
});
