// Keeps a job running for the latest request.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import type { Request } from "./protocol";
import { Prover } from "./prover";
import { newRun, record, type Run } from "./run";

/** A job that ends sooner replaces the one before it without a flicker. */
const REDRAW_MILLISECONDS = 80;

export interface RunningJob {
  /** For a moment after a change, this is still the run of the earlier request. */
  run: Run | undefined;
  /** Whether `run` is of the present request. */
  isCurrent: boolean;
  stop: () => void;
  restart: () => void;
}

export function useJob(request: Request | undefined): RunningJob {
  const prover = useMemo(() => new Prover(), []);
  const [shown, show] = useState<{ run: Run; key: string | undefined }>();
  const [attempt, setAttempt] = useState(0);
  const stop = useRef<() => void>(undefined);
  const key = request && JSON.stringify([attempt, request]);

  // Before the page is painted, which the job need not wait for.
  useLayoutEffect(() => {
    if (!request) return;
    const run = newRun(request);
    let timer: number | undefined;
    const redraw = (): void => {
      clearTimeout(timer);
      timer = undefined;
      show({ run: { ...run }, key });
    };
    const changed = (): void => {
      if (run.state === "running") timer ??= window.setTimeout(redraw, REDRAW_MILLISECONDS);
      else redraw();
    };
    prover.start(request, (event) => {
      record(run, event);
      changed();
    });
    changed();
    stop.current = () => {
      prover.stop();
      if (run.state === "running") run.state = "stopped";
      redraw();
    };
    return () => {
      clearTimeout(timer);
      prover.stop();
    };
  }, [key]);
  useEffect(() => () => prover.close(), []);

  return {
    run: request && shown?.run,
    isCurrent: shown?.key === key,
    stop: () => stop.current?.(),
    restart: () => setAttempt((count) => count + 1),
  };
}
