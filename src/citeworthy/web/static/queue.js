// Judgments and their undoing go to the server one at a time, in the order in which they were made.
import { complain, say } from "./common.js";

let queue = Promise.resolve();
let waiting = 0;
let changes = 0;

export const isSaving = () => waiting > 0;

/** Do `work` in its turn, and `afterwards` if nothing else is waiting by then. */
export function enqueue(work, afterwards) {
  waiting += 1;
  changes += 1;
  queue = queue.then(work).then(() => true, (error) => complain(error)).then((hasWorked) => {
    waiting -= 1;
    // After a failure, its message says more than that of a second one would.
    if (!waiting) afterwards().catch((error) => hasWorked && complain(error));
  });
}

/** The server's answer, or null if the editor has done something since that it may not know of. */
export async function unlessOvertaken(ask) {
  if (waiting) return null;
  const asked = changes;
  const answer = await ask();
  return asked === changes ? answer : null;
}

// While a large batch is being read, a judgment may wait a moment for its turn.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([target], [data-do])");
  if (!waiting || !link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  say("Saving your judgments…");
  queue.then(() => location.assign(link.href));
});
addEventListener("beforeunload", (event) => { if (waiting) event.preventDefault(); });
