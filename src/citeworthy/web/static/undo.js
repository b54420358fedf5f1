// What Undo takes back: the steps that the editor has made on this page, the latest first.
import { say } from "./common.js";
import { redraw } from "./entries.js";
import { enqueue } from "./queue.js";

const button = document.getElementById("undo");
const steps = [];

/**
 * Make a step, and let Undo take it back. Its `make` tells the server, and returns false if nothing
 * came of it. Its `unmake` does the reverse, and may return a remark. `show` and `hide` change the
 * page ahead of the server's answer, and `keep` is for `redraw`.
 */
export function perform(step) {
  step.show?.();
  setSteps([...steps, step]);
  enqueue(async () => {
    try {
      step.isMade = await step.make() !== false;
    } catch (error) {
      if (steps.includes(step)) step.hide?.();
      throw new Error(`Not saved: ${error.message}`);
    } finally {
      if (!step.isMade) setSteps(steps.filter((each) => each !== step));
    }
  }, () => redraw(step.keep));
}

export function undo() {
  const step = steps.at(-1);
  if (!step) return say("Nothing to undo here. Earlier judgments are under Cited.");
  const earlier = steps.slice(0, -1);
  setSteps(earlier);
  step.isUndone = true;
  step.hide?.();
  say("Undoing…");
  enqueue(async () => {
    try {
      const remark = step.isMade && await step.unmake();
      say(remark ? `Undone. ${remark}` : "Undone.");
    } catch (error) {
      step.show?.();
      // What the server refuses outright must not bar the way to the steps before it.
      if (![400, 404, 409].includes(error.status)) setSteps(steps.toSpliced(earlier.length, 0, step));
      throw new Error(`Not undone: ${error.message}`);
    }
  }, () => redraw(step.keep));
}

function setSteps(now) {
  steps.splice(0, steps.length, ...now);
  // It stays when there is no more to undo, or one tap too many would land on what is under it.
  button.hidden = false;
  button.ariaDisabled = String(!steps.length);
}
