// Talking to the desk's server, and telling the editor what happened.

export const root = document.documentElement.dataset.root;

/** Make a call such as "POST /judgments". A failure throws, with any `choices` attached. */
export async function api(call, values = {}, file = null) {
  const [method, path] = call.split(" ");
  const inQuery = file || method === "GET" || method === "DELETE";
  const response = await reachApi(`${root}/api${path}${inQuery ? `?${new URLSearchParams(values)}` : ""}`, {
    method,
    body: file ?? (inQuery ? null : JSON.stringify(values)),
    headers: { "Content-Type": file ? "application/octet-stream" : "application/json" },
  });
  return response.json();
}

/** The response to a request of the API. A failure throws. */
export async function reachApi(path, options) {
  const response = await reach(path, options);
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type") === "application/json";
  const failure = isJson ? await response.json() : { error: await response.text() };
  throw Object.assign(new Error(failure.error), failure, { status: response.status });
}

/** A page of the desk, as the server would show it now. */
export async function fetchPage(address = location.href) {
  const { pathname, search } = new URL(address);
  const response = await reach(pathname + search);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("main")) throw new Error(`the desk answered with status ${response.status}`);
  return page;
}

async function reach(path, options) {
  // From the origin, since the page's own address may hold a password, which fetch refuses.
  const response = await fetch(location.origin + path, options).catch(() => {
    throw new Error("the desk does not answer. Is it still running?");
  });
  if (response.status !== 401) return response;
  throw Object.assign(new Error("you are signed out. Reload the page, or sign in from another tab."), { status: 401 });
}

const toast = document.getElementById("toast");
let fading;

/** Show a message for a while. A screen reader speaks it. */
export function say(message, { failed = false } = {}) {
  toast.textContent = sentence(message);
  toast.classList.toggle("shown", Boolean(message));
  toast.classList.toggle("failed", failed);
  clearTimeout(fading);
  fading = setTimeout(() => toast.classList.remove("shown"), failed ? 12000 : 5000);
}

export const complain = (error) => say(error.message, { failed: true });
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
export const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
