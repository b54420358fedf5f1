// What a form says of an answer that takes more than a word, by the form's `data-then`.
import { api, counted, make, sentence } from "./common.js";

const MOST_LISTED = 500;
const OUTCOMES = { new: "Newly cited", known: "Already cited", overruled: "Left as you judged them later" };

const line = (text, className = "") => make("p", { className }, sentence(text));
const list = (texts) => make("ul", {}, ...texts.slice(0, MOST_LISTED).map((text) => make("li", {}, text)));
const folded = (heading, texts) => {
  const rest = texts.length > MOST_LISTED ? [line(`and ${(texts.length - MOST_LISTED).toLocaleString("en")} more.`, "hint")] : [];
  return make("details", {}, make("summary", {}, `${heading} (${texts.length.toLocaleString("en")})`), list(texts), ...rest);
};

export const reports = {
  learned({ links, placed, unplaced, notes, editions, passed_over: passedOver }) {
    const added = placed.filter(({ outcome }) => outcome === "new").length;
    const lines = [`Learned ${counted(added, "new citation")} from ${counted(links, "link")}.`];
    if (editions) lines.push(`Recorded ${counted(editions, "past issue")} among your editions.`);
    if (passedOver) lines.push(`It did not link to ${counted(passedOver, "other document")} of those days: the ranking learns from that too.`);
    const groups = new Map();
    const file = (heading, text) => (groups.get(heading) ?? groups.set(heading, []).get(heading)).push(text);
    for (const { url, target, why, outcome } of placed) file(OUTCOMES[outcome], `${url}: for ${target} (${why})`);
    for (const { url, cause, detail } of unplaced) file(`Not placed: ${cause}`, detail ? `${url} (${detail})` : url);
    for (const note of notes) file("Notes", note);
    return [...lines.map((text) => line(text)), ...[...groups].map((group) => folded(...group))];
  },

  token({ secret }) {
    const field = make("input", { className: "secret", value: secret, readOnly: true, onfocus: () => field.select() });
    return [make("label", {}, "Copy the token now. It cannot be shown again.", field)];
  },

  async followed({ id, name }) {
    const status = (await api("GET /sources", { counts: false })).find(({ source }) => source.id === id);
    if (!status?.error) return [line(`Added ${name}.`)];
    return [line(`Added ${name}, but it could not be read: ${status.error}. It will be tried again.`, "error")];
  },

  subscribed({ added, known, left_out: leftOut }) {
    const summary = added.length ? `Added ${counted(added.length, "source")}.` : "No source was added.";
    const already = known ? ` ${known.toLocaleString("en")} of those listed ${known === 1 ? "was" : "were"} followed already.` : "";
    if (!leftOut.length) return [line(summary + (already || (added.length ? "" : " The file lists no feeds.")))];
    return [line(summary + already), line(`${counted(leftOut.length, "entry", "entries")} left out:`, "error"), list(leftOut)];
  },
};
