// Downloads are fetched first, so that a failure or an empty list is told on the page.
import { complain, make, reachApi } from "./common.js";

/** Save what an address of the API gives. Throws if that fails, or if it lists nothing. */
export async function download(address) {
  const response = await reachApi(address.pathname + address.search);
  if (response.headers.get("Citeworthy-Documents") === "0") throw new Error(nothingIn(address));
  const [, name] = response.headers.get("Content-Disposition").match(/filename="(.*?)"/);
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function nothingIn({ searchParams: asked }) {
  const narrowed = `${asked.get("target") ? " for this target" : ""}${asked.get("since") ? " since that day" : ""}`;
  return `there is nothing to download: nothing is ${asked.get("which") ?? "cited"}${narrowed}`;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  download(new URL(link.href)).catch(complain);
});
