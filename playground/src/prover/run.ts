// All that is known of one job so far.

import type { InputFile, Message, Output, Request, Result, Subject, WorkerEvent } from "./protocol";

export interface Run {
  request: Request;
  state: "running" | "done" | "stopped" | "crashed";
  file?: InputFile;
  subjects: Subject[];
  /** For the first so many subjects. */
  results: Result[];
  /** For each result, what to underline. */
  marks: Message[][];
  /** What belongs to no result. */
  messages: Message[];
  output?: Output;
}

export function newRun(request: Request): Run {
  return { request, state: "running", subjects: [], results: [], marks: [], messages: [] };
}

/** In place, since there may be many thousands of events. */
export function record(run: Run, event: WorkerEvent): void {
  switch (event.event) {
    case "file":
      run.file = event;
      break;
    case "ahead":
      run.subjects = run.subjects.concat(event.subjects);
      break;
    case "result":
      run.results.push(event.result);
      run.marks.push(event.marks);
      break;
    case "message":
      run.messages.push(event);
      break;
    case "output":
      run.output = event;
      break;
    case "done":
      run.state = "done";
      break;
    case "crash":
      run.state = "crashed";
      run.messages.push({ severity: "error", text: event.cause });
      break;
  }
}
