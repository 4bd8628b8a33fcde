// What the page and the prover say to each other. `src/api/playground/` is the other half.

import type { Options } from "../work/work";

export type Job =
  | { name: "check" | "generalize" | "convert" | "cpp" | "lit" | "pull-request" }
  | { name: "repair"; line: number }
  | { name: "optimize"; module: string };

export interface Request {
  job: Job;
  text: string;
  options: Options;
}

export type ProverEvent =
  | ({ event: "file" } & InputFile)
  | { event: "ahead"; subjects: Subject[] }
  | { event: "result"; result: Result; marks: Message[] }
  | ({ event: "message" } & Message)
  | ({ event: "output" } & Output);

/** The worker adds how a job ends. */
export type WorkerEvent =
  ProverEvent | { event: "done"; memoryBytes: number } | { event: "crash"; cause: string };

export interface WorkerOrder {
  module: WebAssembly.Module;
  request: Request;
}

/** What the prover takes the text for. */
export interface InputFile {
  name: string;
  holds: "rules" | "pairs";
}

/** The name of `Work.module` in a `Place`. */
export const MODULE_FILE = "input.ll";

/** Lines count from 1, and columns from 0. */
export interface Position {
  line: number;
  column: number;
}

export interface Place {
  file: string;
  from: Position;
  to: Position;
}

/** A rule, or the source of a pair. */
export interface Subject {
  name: string;
  place: Place;
}

export interface Message {
  severity: "error" | "warning" | "info";
  text: string;
  place?: Place;
}

export interface Output {
  text: string;
  remarks: string;
}

// The rest is the JSON of the command line, which docs/cli.md describes.

export type Verdict =
  "proved" | "refuted" | "vacuous" | "bounded" | "unknown" | "unsupported" | "error";

export interface Result {
  name: string;
  line: number;
  verdict: Verdict;
  expected?: "refuted";
  instance?: Record<string, string>;
  widths?: string;
  index_widths?: string;
  assumed_facts?: string[];
  method?: string;
  seconds: number;
  reason?: string;
  counterexample?: Counterexample;
  repairs?: Repair[];
  improvements?: Repair[];
}

export interface Counterexample {
  kind: string;
  setting?: Record<string, string>;
  inputs: Record<string, string>;
  memory?: string[];
  precondition?: { text: string; holds: boolean }[];
  source?: Step[];
  target?: Step[];
  source_result?: string;
  target_result?: string;
  explanation: string;
  differs?: { lanes?: number[]; block?: number; offset?: number; source: string; target: string };
  notes?: string[];
}

export interface Step {
  line: number;
  block?: string;
  text: string;
  value?: string;
  undefined_behaviour?: string;
  reads?: Read[];
  plays_no_part?: true;
}

/** What one read of an operand that may be undef gave. */
export interface Read {
  operand: string;
  value: string;
  from?: { input: string; value: string }[];
}

/** A whole rule, or one function of a pair. */
export type Repair = { change: string; widths: string } & (
  { rule: string } | { function: string; line: number; last_line: number }
);
