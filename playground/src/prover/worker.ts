// Runs the prover away from the page's thread, which can end it at any time.

import init, { serve } from "../../generated/prover";
import type { ProverEvent, WorkerEvent, WorkerOrder } from "./protocol";

let panic: string | undefined;

Object.assign(globalThis, {
  onProverEvent: (json: string) => send(JSON.parse(json) as ProverEvent),
  onProverPanic: (message: string) => (panic = message),
});

function send(event: WorkerEvent): void {
  postMessage(event);
}

async function work({ module, request }: WorkerOrder): Promise<void> {
  const { memory } = await init({ module_or_path: module });
  // A lone surrogate is no text to Rust.
  const wellFormed = (_: string, value: unknown): unknown =>
    typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value;
  serve(JSON.stringify(request, wellFormed));
  send({ event: "done", memoryBytes: memory.buffer.byteLength });
}

function cause(error: unknown): string {
  return panic === undefined
    ? `The prover ran out of the memory or the stack that a browser grants (${String(error)}).`
    : `Internal error, please report it: ${panic}`;
}

addEventListener("message", ({ data }: MessageEvent<WorkerOrder>) => {
  work(data).catch((error: unknown) => send({ event: "crash", cause: cause(error) }));
});
