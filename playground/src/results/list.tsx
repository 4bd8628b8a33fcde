// One row for each rule or pair of a text that has several.

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

import type { Subject } from "../prover/protocol";
import type { Run } from "../prover/run";
import { clipped, qualifier, SYMBOLS, tone } from "./wording";

const PAGE_ROWS = 200;

interface Props {
  run: Run;
  selected: number;
  onSelect: (subject: Subject) => void;
}

/** It is one stop for Tab, and the arrow keys move within it. */
export function ResultList({ run, selected, onSelect }: Props): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  const start = selected - (selected % PAGE_ROWS);
  const rows = run.subjects.slice(start, start + PAGE_ROWS);

  useLayoutEffect(() => {
    const row = list.current?.querySelector<HTMLElement>("[aria-selected=true]");
    if (!list.current || !row) return;
    const { scrollTop, clientHeight } = list.current;
    const lowest = row.offsetTop + row.offsetHeight - clientHeight;
    list.current.scrollTop = Math.min(Math.max(scrollTop, lowest), row.offsetTop);
  }, [selected]);

  const move = (event: KeyboardEvent): void => {
    const last = run.subjects.length - 1;
    const index = { ArrowUp: selected - 1, ArrowDown: selected + 1, Home: 0, End: last }[event.key];
    if (index === undefined) return;
    event.preventDefault();
    const subject = run.subjects[index];
    if (subject) onSelect(subject);
  };

  return (
    <>
      <div
        class="list"
        role="listbox"
        aria-label="Results"
        aria-activedescendant={`result-${selected}`}
        tabIndex={0}
        onKeyDown={move}
        ref={list}
      >
        {rows.map((subject, row) => {
          const result = run.results[start + row];
          const waiting = run.state === "running" ? "…" : "not checked";
          return (
            <div
              key={row}
              id={`result-${start + row}`}
              role="option"
              aria-selected={start + row === selected}
              onClick={() => onSelect(subject)}
            >
              <span class={result ? tone(result) : "faint"}>
                {result ? `${SYMBOLS[result.verdict]} ${result.verdict}` : waiting}
              </span>
              <code>{clipped(subject.name)}</code>
              <span class="faint">{result && qualifier(result)}</span>
            </div>
          );
        })}
      </div>
      {rows.length < run.subjects.length && (
        <p class="faint">
          These are {start + 1} to {start + rows.length} of {run.subjects.length}. The list follows
          the cursor.
        </p>
      )}
    </>
  );
}
