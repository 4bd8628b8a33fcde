// A worker that does one job at a time.

import moduleUrl from "../../generated/prover_bg.wasm?url";
import type { Request, WorkerEvent, WorkerOrder } from "./protocol";

/** WebAssembly never gives memory back, so a worker that has grown past this is replaced. */
const MAX_IDLE_BYTES = 256 << 20;

let compiled: Promise<WebAssembly.Module> | undefined;

/** Compiled once for all workers, so that a new one starts in milliseconds. */
export function proverModule(): Promise<WebAssembly.Module> {
  compiled ??= fetch(moduleUrl).then(async (response) => {
    if (!response.ok) throw new Error(`status ${response.status}`);
    // Not every static server knows the type that streaming demands.
    return response.headers.get("Content-Type") === "application/wasm"
      ? WebAssembly.compileStreaming(response)
      : WebAssembly.compile(await response.arrayBuffer());
  });
  return compiled;
}

export class Prover {
  private worker: Worker | undefined;
  /** Hears the job that is under way, if one is. */
  private listener: ((event: WorkerEvent) => void) | undefined;

  /** Stops any earlier job, of which nothing more is heard. */
  start(request: Request, listener: (event: WorkerEvent) => void): void {
    this.stop();
    this.listener = listener;
    const worker = (this.worker ??= this.spawn());
    proverModule().then(
      (module) => worker.postMessage({ module, request } satisfies WorkerOrder),
      (error: unknown) => {
        compiled = undefined;
        this.hear(worker, notLoaded(String(error)));
      },
    );
  }

  /** A busy worker reads no messages, so the only way to stop it is to end it. */
  stop(): void {
    if (this.listener) this.close();
  }

  close(): void {
    this.worker?.terminate();
    this.worker = this.listener = undefined;
  }

  private spawn(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<WorkerEvent>) => this.hear(worker, data);
    worker.onerror = () => this.hear(worker, notLoaded("its worker did not start"));
    return worker;
  }

  private hear(worker: Worker, event: WorkerEvent): void {
    if (worker !== this.worker) return;
    const listener = this.listener;
    if (event.event === "crash") this.close();
    if (event.event === "done") {
      this.listener = undefined;
      if (event.memoryBytes > MAX_IDLE_BYTES) this.close();
    }
    listener?.(event);
  }
}

function notLoaded(why: string): WorkerEvent {
  return { event: "crash", cause: `The prover could not be loaded (${why}). Try a reload.` };
}
