// Setting up from a site: a preview of its pages, and then a target for each that stays ticked.
import { api, counted, make, root, sentence } from "./common.js";

const PAGE = /\.(md|markdown|mdx|mdown|x?html?|wiki|wikitext|mediawiki|mw)$/i;
const LARGEST_UPLOAD = 50e6;

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "add-site") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const preview = event.submitter?.name !== "accept";
  const skip = preview ? [] : [...form.querySelectorAll(".outcome input:not(:checked)")].map((box) => box.value);
  try {
    const site = await send(form.elements, preview, skip);
    if (preview) show(form, ...listed(site));
    else location.assign(`${root}/watching`);
  } catch (error) {
    show(form, make("p", { className: "error", role: "alert" }, sentence(error.message)));
  } finally {
    form.ariaBusy = null;
  }
});

// A preview holds only for the site that it was made of.
document.addEventListener("input", ({ target }) => {
  if (!target.closest(".outcome")) target.closest("#add-site")?.querySelector(".outcome")?.remove();
});

function send({ address, titles, archive, folder, kind, contact }, preview, skip) {
  const file = folder.files.length ? tarOf([...folder.files].filter(({ name }) => PAGE.test(name))) : archive.files[0];
  if (file?.size > LARGEST_UPLOAD) throw new Error("an upload may be 50 MB at most");
  if (file) return api("POST /site/upload", [["name", file.name], ["kind", kind.value], ["preview", preview], ...skip.map((each) => ["skip", each])], file);
  if (!address.value.trim()) throw new Error("give an address, or choose a folder or an archive");
  const lines = titles.value.split("\n").map((line) => line.trim()).filter(Boolean);
  return api("POST /site", { address: address.value, titles: lines, kind: kind.value, contact: contact?.value ?? "", preview, skip });
}

function listed({ pages, left_out: leftOut }) {
  const rows = pages.map(({ location, name, aliases, description, is_watched: isWatched }) => {
    const box = make("input", { type: "checkbox", value: location, checked: true });
    const names = [aliases.length && `also ${aliases.join(", ")}`, isWatched && "already watched"].filter(Boolean).join("; ");
    return make("li", {}, make("label", { className: "check" }, box, make("b", {}, name), make("small", {}, names)), make("small", {}, description));
  });
  const causes = Object.entries(leftOut).map(([location, cause]) => make("li", {}, `${location}: ${cause}`));
  return [
    make("p", { role: "status" }, `Found ${counted(pages.length, "page")}. Untick any that you do not want.`),
    make("ul", { className: "site-pages" }, ...rows),
    causes.length ? make("details", {}, make("summary", {}, `${causes.length} left out`), make("ul", {}, ...causes.slice(0, 500))) : "",
    make("p", { className: "row" }, make("button", { name: "accept", className: "primary" }, "Watch them")),
  ];
}

function show(form, ...children) {
  form.querySelector(".outcome")?.remove();
  form.append(make("div", { className: "outcome" }, ...children));
}

/** A folder's files as one tar archive, since the API takes one file. */
function tarOf(files) {
  const encoder = new TextEncoder();
  const member = (type, size, content) => {
    const header = new Uint8Array(512);
    const put = (at, text) => header.set(encoder.encode(text), at);
    put(0, "page");
    put(124, size.toString(8).padStart(11, "0"));
    put(136, Math.floor(Date.now() / 1000).toString(8));
    put(148, `        ${type}`);
    put(257, "ustar  ");
    put(148, `${header.reduce((sum, byte) => sum + byte).toString(8).padStart(6, "0")}\0`);
    return [header, content, new Uint8Array(-size & 511)];
  };
  const parts = files.flatMap((file) => {
    // A member of type L holds the next one's name, however long.
    const path = encoder.encode(`${file.webkitRelativePath.replace(/^[^/]*\//, "")}\0`);
    return [...member("L", path.length, path), ...member("0", file.size, file)];
  });
  if (!parts.length) throw new Error("that folder has no Markdown, HTML or wikitext files");
  return new File([...parts, new Uint8Array(1024)], "the folder");
}
