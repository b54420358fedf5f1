// Judging, muting and dismissing, each as a step that can be undone.
import { api, counted, say } from "./common.js";
import { entryOf, takeOut } from "./entries.js";
import { perform } from "./undo.js";

const VERDICTS = { vital: "Cited", useful: "Marked useful", neutral: "Skipped", garbage: "Marked wrong" };
const CHOICES = { vital: "Cite it", useful: "Mark it useful", neutral: "Skip it", garbage: "Mark it wrong" };
const question = document.getElementById("conflict");
// A judgment that is taken back and then made again gets a new id.
const successors = new Map();
const latestId = (id) => (successors.has(id) ? latestId(successors.get(id)) : id);

/** The ids of the judgments that were made on this page. */
export const madeHere = new Set();

/** A judgment in words, such as "Cited by Ann". */
export function described({ grade, editor }) {
  const isOwn = editor === document.documentElement.dataset.editor;
  return VERDICTS[grade] + (editor ? ` by ${isOwn ? "you" : editor}` : "");
}

/** Grade a document. The entry `shown` goes at once. `seen` is the id of the judgment on the page. */
export function judge({ grade, seen = 0, ...pair }, title, shown = pair) {
  let saved;
  let putBack;
  const step = {
    show() {
      const entry = entryOf(shown);
      if (entry) putBack = takeOut(entry);
    },
    hide: () => putBack?.(),
    async make() {
      saved = await record({ ...pair, grade, seen }, title, () => step.isUndone);
      return Boolean(saved);
    },
    async unmake() {
      // Another tab may have taken it back already.
      await api("DELETE /judgments", { id: latestId(saved.id) }).catch((error) => { if (error.status !== 404) throw error; });
      const remark = await whatStands(pair);
      if (remark) step.show();
      return remark;
    },
  };
  perform(step);
  say(`${VERDICTS[grade]}: ${title.length > 60 ? `${title.slice(0, 58)}…` : title}`);
}

/** Take back all of the editor's judgments of a pair, up to the one with this `id`. */
export function takeBack({ target, document, id }) {
  let taken;
  let standing;
  perform({
    async make() {
      taken = await api("DELETE /judgments/all", { id });
      standing = await api("GET /judgment", { target, document });
      say(standing ? `Taken back. ${stands(standing)}` : "Taken back. It is unjudged again.");
    },
    async unmake() {
      while (taken.length) {
        const { id: former, grade } = taken[0];
        standing = await api("POST /judgments", { target, document, grade, seen: standing?.id ?? 0 });
        madeHere.add(standing.id);
        successors.set(former, standing.id);
        taken.shift();
      }
      return stands(standing);
    },
  });
}

export function mute({ kind, name, label }) {
  perform({
    keep: "none",
    make: () => api("POST /mutes", { kind, name }).then(() => say(`Muted ${label}`)),
    unmake: () => api("DELETE /mutes", { kind, name }).then(() => ""),
  });
}

export function dismiss({ target }) {
  let dismissal;
  perform({
    keep: "none",
    async make() {
      dismissal = await api("POST /dismissals", { target });
      say(`Dismissed ${counted(dismissal.documents, "document")}`);
    },
    unmake: () => api("DELETE /dismissals", { step: dismissal.step }).then(() => ""),
  });
}

/** The judgment as it is saved, or null if the editor lets another one stand. */
async function record(values, title, isUnwanted) {
  try {
    const saved = await api("POST /judgments", values);
    madeHere.add(saved.id);
    return saved;
  } catch (error) {
    const { standing } = error;
    if (!standing) throw error;
    if (isUnwanted() || !await overrules(standing, values.grade, title)) {
      say(stands(standing));
      return null;
    }
    const saved = await record({ ...values, seen: standing.id }, title, isUnwanted);
    if (saved) say(`${VERDICTS[values.grade]}.`);
    return saved;
  }
}

/** Show the judgment that stands, and ask whether to put this grade in its place. */
function overrules(standing, grade, title) {
  const time = new Date(standing.time).toLocaleString("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
  question.querySelector(".headline").textContent = title;
  question.querySelector(".verdict").textContent = `${described(standing)}, ${time}`;
  question.querySelector('[value="overrule"]').textContent = `${CHOICES[grade]} ${grade === standing.grade ? "too" : "instead"}`;
  question.returnValue = "";
  say("");
  question.showModal();
  return new Promise((resolve) => { question.onclose = () => resolve(question.returnValue === "overrule"); });
}

const stands = (judgment) => `It stands as ${described(judgment).replace(/^./, (letter) => letter.toLowerCase())}.`;

async function whatStands(pair) {
  // The undoing has worked, even if this cannot be found out.
  const standing = await api("GET /judgment", pair).catch(() => null);
  return standing && stands(standing);
}
