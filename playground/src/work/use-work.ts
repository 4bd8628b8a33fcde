// The work on the page: where it comes from, and when it is handed to the prover.

import { useEffect, useRef, useState } from "preact/hooks";

import { FIRST_EXAMPLE } from "./examples";
import { fromFragment } from "./link";
import { savedWork, saveWork } from "./storage";
import { DEFAULT_OPTIONS, type Work } from "./work";

const PAUSE_MILLISECONDS = 350;
const NOT_KEPT = "This browser does not keep your work. Share makes a link to it.";

export interface Opening {
  work: Work;
  /** Why the link was not opened. */
  problem?: string;
}

export interface Editing {
  work: Work;
  /** The work as it was at the last pause in typing. */
  settled: Work;
  type: (change: Partial<Work>) => void;
  /** A change that is checked at once. */
  set: (change: Partial<Work>) => void;
}

/** What the link holds; or else the saved work; or else the first example. */
export async function openingWork(): Promise<Opening> {
  const linked = location.hash === "" ? undefined : await fromFragment(location.hash);
  if (typeof linked === "object") return { work: linked };
  const { text, module } = FIRST_EXAMPLE;
  return { work: savedWork() ?? { text, module, options: DEFAULT_OPTIONS }, problem: linked };
}

export function useWork(opening: Work, tell: (notice: string | undefined) => void): Editing {
  const [work, setWork] = useState(opening);
  const [settled, settle] = useState(opening);
  const latest = useRef(opening);
  const pause = useRef<number | undefined>(undefined);

  const show = (next: Work, isTyped: boolean): void => {
    latest.current = next;
    setWork(next);
    clearTimeout(pause.current);
    if (isTyped) pause.current = window.setTimeout(() => settle(next), PAUSE_MILLISECONDS);
    else settle(next);
  };

  // Only an edit is saved, so to look at someone's link costs no work of one's own.
  const edit = (change: Partial<Work>, isTyped: boolean): void => {
    show({ ...latest.current, ...change }, isTyped);
    tell(saveWork(latest.current) ? undefined : NOT_KEPT);
    // A reload would bring the link's text back.
    if (location.hash !== "") history.replaceState(null, "", location.pathname + location.search);
  };

  useEffect(() => {
    const follow = (): void => {
      void openingWork().then(({ work, problem }) => {
        if (problem === undefined) show(work, false);
        else tell(problem);
      });
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  return { work, settled, type: (it) => edit(it, true), set: (it) => edit(it, false) };
}
