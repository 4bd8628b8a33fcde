// Results in words and colours.

import type { Note } from "../editor/notes";
import type { Result, Verdict } from "../prover/protocol";

/** Colour alone does not tell everyone the verdicts apart. */
export const SYMBOLS: Record<Verdict, string> = {
  proved: "✓",
  refuted: "✗",
  vacuous: "∅",
  bounded: "≈",
  unknown: "?",
  unsupported: "?",
  error: "!",
};

export function isUndecided({ verdict }: Result): boolean {
  return verdict === "unknown" || verdict === "bounded" || verdict === "unsupported";
}

export function isAsExpected({ verdict, expected }: Result): boolean {
  return verdict === (expected ?? "proved");
}

export function tone(result: Result): Note["tone"] {
  if (isUndecided(result)) return "doubt";
  if (!isAsExpected(result)) return "bad";
  return result.verdict === "proved" ? "good" : "plain";
}

export function coverage(widths: string | undefined): string {
  if (widths === undefined || widths === "" || widths === "fixed") return "";
  return widths === "all" ? "for every width" : `for widths ${widths}`;
}

/** What follows the verdict. */
export function qualifier({ verdict, expected, widths, instance }: Result): string {
  const items = Object.entries(instance ?? {}).map(([name, item]) => `${name} = ${item}`);
  const parts = [
    verdict === "proved" ? coverage(widths) : "",
    verdict === "refuted" && items.length > 0 ? `for ${items.join(", ")}` : "",
    verdict === "refuted" && expected ? "as expected" : "",
    verdict === "proved" && expected ? "but a refutation was expected" : "",
  ];
  return parts.filter((part) => part !== "").join(", ");
}

/** Such as `12 proved, 3 refuted as expected`. */
export function tally(results: Result[]): string {
  const counts = new Map<string, number>();
  for (const { verdict, expected } of results) {
    const word = verdict === expected ? "refuted as expected" : verdict;
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return Array.from(counts, ([word, count]) => `${count} ${word}`).join(", ");
}

export function duration(seconds: number): string {
  return seconds < 1 ? `${Math.max(1, Math.round(seconds * 1000))} ms` : `${seconds.toFixed(1)} s`;
}

export function clipped(text: string, length = 400): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}
