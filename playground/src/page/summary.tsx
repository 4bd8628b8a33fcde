// The bar above the editor, which tells the outcome whichever tab is open.

import type { JSX } from "preact";

import type { Run } from "../prover/run";
import { tally, tone } from "../results/wording";

export function Summary({ run, isFresh }: { run: Run | undefined; isFresh: boolean }): JSX.Element {
  const kind = { rules: "Rules", pairs: "LLVM IR", none: "Rules or LLVM IR" };
  const [text, colour] = run && isFresh ? outcome(run) : [run ? "…" : "", "faint"];
  return (
    <div class="bar summary">
      <b>{kind[run?.file?.holds ?? "none"]}</b>
      <span role="status" aria-label="Outcome" aria-busy={run?.state === "running"} class={colour}>
        {text}
      </span>
    </div>
  );
}

function outcome({ state, subjects, results }: Run): [text: string, colour: string] {
  const count = subjects.length > 1 ? ` ${results.length} of ${subjects.length}` : "";
  if (state === "running") return [`checking${count}…`, "faint"];
  if (state === "stopped") return [count === "" ? "stopped" : `stopped after${count}`, "doubt"];
  if (state === "crashed" || results.length === 0) return ["not checked", "bad"];
  const tones = new Set<string>(results.map(tone));
  return [tally(results), ["bad", "doubt"].find((it) => tones.has(it)) ?? "good"];
}
