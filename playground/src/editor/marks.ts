// The prover's messages as underlines.

import type { Diagnostic } from "@codemirror/lint";
import type { Text } from "@codemirror/state";

import type { Message, Position } from "../prover/protocol";

const MAX_MARKS = 200;

export function offsetOf({ line, column }: Position, doc: Text): number {
  const { from, to } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return Math.min(from + column, to);
}

export function diagnostics(messages: Message[], doc: Text): Diagnostic[] {
  return messages.slice(0, MAX_MARKS).flatMap(({ severity, text, place }) => {
    if (!place) return [];
    const from = offsetOf(place.from, doc);
    // A whole rule in red would hide the code.
    const to = Math.min(offsetOf(place.to, doc), doc.lineAt(from).to);
    return [{ from, to: Math.max(from, to), severity, message: text }];
  });
}
