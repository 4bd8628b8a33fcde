import type { Run } from "../prover/run";
import { isAsExpected } from "./wording";

/** The result at the cursor; or, until the cursor moves, the first that needs attention. */
export function selectedIndex(run: Run, cursorLine: number | undefined): number {
  const index =
    cursorLine === undefined
      ? run.results.findIndex((result) => !isAsExpected(result))
      : run.subjects.findLastIndex(({ place }) => place.from.line <= cursorLine);
  return Math.max(index, 0);
}
