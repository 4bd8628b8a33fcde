// Keeps work in the browser. A tab gets its own back after a reload, and a new tab gets the latest.

import { asWork, type Work } from "./work";

const KEY = "alive-rs.work.1";
const STORES = ["sessionStorage", "localStorage"] as const;

export function savedWork(): Work | undefined {
  for (const store of STORES) {
    try {
      const work = asWork(JSON.parse(window[store].getItem(KEY) ?? "null"));
      if (work) return work;
    } catch {
      // A store that is damaged or switched off counts as empty.
    }
  }
  return undefined;
}

/** False if the browser refuses. */
export function saveWork(work: Work): boolean {
  const json = JSON.stringify(work);
  try {
    for (const store of STORES) window[store].setItem(KEY, json);
    return true;
  } catch {
    return false;
  }
}
