import type { JSX } from "preact";

import { clipped } from "./wording";

/** A message of the prover, with what it puts in backticks set as code. */
export function Prose({ text }: { text: string }): JSX.Element {
  const parts = clipped(text, 2000).split(/`([^`]+)`/);
  return <>{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}
