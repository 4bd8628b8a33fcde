// What the editor shows beside the code: each verdict, and the values of one counterexample.

import type { Note } from "../editor/notes";
import type { Counterexample, Result, Step } from "../prover/protocol";
import { brief, untyped } from "./values";
import { clipped, SYMBOLS, tone } from "./wording";

const MAX_NOTE_LENGTH = 48;

export function lineNotes(results: Result[], example: Counterexample | undefined): Note[] {
  const verdicts = results.map((result) => ({
    line: result.line,
    text: `${SYMBOLS[result.verdict]} ${result.verdict}`,
    tone: tone(result),
  }));
  if (!example) return verdicts;
  const resultsDiffer = example.source_result !== example.target_result;
  const target = values(example.target ?? [], resultsDiffer ? example.target_result : undefined);
  return [...verdicts, ...values(example.source ?? []), ...target];
}

/** In a loop, a line has a value for each time that it ran. */
function values(steps: Step[], wrongResult?: string): Note[] {
  const notes = new Map<number, Note>();
  for (const step of steps) {
    const { line, value, undefined_behaviour: fault } = step;
    const outcome = fault === undefined ? value && brief(value) : "undefined behaviour";
    if (outcome === undefined) continue;
    // Without what each read of undef gave, the value would not follow from the lines above.
    const reads = step.reads?.map((read) => untyped(read.value));
    const text = reads ? `${outcome} (reads ${reads.join(", ")})` : outcome;
    const earlier = notes.get(line)?.text;
    const isWrong = fault !== undefined || (step === steps.at(-1) && value === wrongResult);
    notes.set(line, {
      line,
      text: clipped(earlier === undefined ? text : `${earlier} → ${text}`, MAX_NOTE_LENGTH),
      tone: isWrong ? "bad" : "plain",
    });
  }
  return [...notes.values()];
}
