// The command line, to compare the page with.

import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

import type { Result } from "../../src/prover/protocol";
import { ROOT } from "./site";

const PROGRAM = resolve(ROOT, process.env.ALIVE_RS ?? "target/release/alive-rs");

/** What the command prints for this standard input. */
export function run(command: string[], input: string): string {
  const done = spawnSync(PROGRAM, command, { input, encoding: "utf8", maxBuffer: Infinity });
  if (done.error) throw new Error(`cannot run ${PROGRAM}; name alive-rs in ALIVE_RS`);
  return done.stdout;
}

export function verdictsOf(file: string, text: string, seconds: number): string[] {
  const job = file.endsWith(".opt") ? "verify" : "tv";
  const report = run([job, "-", "--format", "json", "--timeout", String(seconds)], text);
  return (JSON.parse(report) as { results: Result[] }).results.map(({ verdict }) => verdict);
}
