// Uploading files to import, with a progress bar. The page then follows the import itself.
import { fetchPage, make, root } from "./common.js";
import { attempt, report } from "./forms.js";
import { showPage } from "./refresh.js";

let uploads = 0;

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("#import-files")) return;
  event.preventDefault();
  attempt(form, async () => {
    const files = [...form.elements.files.files];
    const body = new Blob(files);
    const { largest, most } = form.dataset;
    if (body.size > largest) throw new Error(`an import may be ${largest / 1e9} GB at most; compress it, or import it in parts`);
    if (files.length > most) throw new Error(`an import takes ${most} files at most; put more in a zip archive`);
    const bar = make("progress", { max: body.size || 1, value: 0 });
    report(form, make("label", {}, "Uploading…", bar));
    uploads += 1;
    try {
      await upload(queryOf(form.elements, files), body, (sent) => { bar.value = sent; });
    } finally {
      uploads -= 1;
      form.querySelector(".outcome").remove();
    }
    // The options stay, since a file that fails is often sent again with one of them changed.
    form.elements.files.value = "";
    form.ariaBusy = null;
    showPage(await fetchPage());
  });
});

function queryOf({ dates, column, learn_from_x: learnFromX }, files) {
  return new URLSearchParams([
    ...files.flatMap(({ name, size, lastModified }) => [["name", name], ["size", size], ["modified", Math.max(0, lastModified / 1000)]]),
    ...column.value.split("\n").filter((line) => line.trim()).map((line) => ["column", line.trim()]),
    ["dates", dates.value],
    ["learn_from_x", learnFromX.checked],
  ]);
}

/** `fetch` does not tell how much it has sent. */
function upload(query, body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `${location.origin}${root}/api/imports?${query}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onerror = () => reject(new Error("the upload broke off. Is the desk still running?"));
    request.onload = () => {
      if (request.status === 200) return resolve();
      const isJson = request.getResponseHeader("Content-Type") === "application/json";
      reject(new Error(isJson ? JSON.parse(request.response).error : `the upload was refused: ${request.status} ${request.statusText}`));
    };
    request.send(body);
  });
}

addEventListener("beforeunload", (event) => { if (uploads) event.preventDefault(); });
