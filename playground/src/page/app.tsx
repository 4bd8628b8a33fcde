// The page: an editor, the check of its text, and the tabs beside it.

import type { ComponentProps, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";

import { Editor } from "../editor/editor";
import { useJob } from "../prover/use-job";
import { lineNotes } from "../results/line-notes";
import { selectedIndex } from "../results/selection";
import { type Opening, useWork } from "../work/use-work";
import { TOO_LONG, type Work } from "../work/work";
import { Header } from "./header";
import { Panel, type Tab, TABS } from "./panel";
import { Summary } from "./summary";
import { Tabs } from "./tabs";

export function App({ opening }: { opening: Opening }): JSX.Element {
  const [notice, tell] = useState(opening.problem);
  const [tab, setTab] = useState<Tab>("verdict");
  const [cursorLine, setCursorLine] = useState<number>();
  const [jump, setJump] = useState<ComponentProps<typeof Editor>["jump"]>();
  const editing = useWork(opening.work, tell);
  const { work, settled } = editing;

  const { text, options } = settled;
  const check = useJob(text.trim() === "" ? undefined : { job: { name: "check" }, text, options });
  const { run } = check;
  // A verdict must never seem to be about a text that it is not about.
  const isFresh = check.isCurrent && work.text === text && work.options === options;
  const fresh = isFresh ? run : undefined;
  const selected = run ? selectedIndex(run, cursorLine) : 0;
  const marks = useMemo(
    () => (run ? fresh && [...fresh.messages, ...fresh.marks.flat()] : []),
    [run, fresh],
  );
  const notes = useMemo(
    () => fresh && lineNotes(fresh.results, fresh.results[selected]?.counterexample),
    [fresh, selected],
  );

  const open = (change: Partial<Work>): void => {
    editing.set(change);
    setCursorLine(undefined);
    setJump({ line: 1, column: 0, takesFocus: false });
    setTab("verdict");
  };
  const apply = (text: string): void => {
    editing.set({ text });
    setCursorLine(run?.subjects[selected]?.place.from.line);
    setTab("verdict");
    // The button that has the focus is about to go.
    document.getElementById("panel")?.focus({ preventScroll: true });
  };

  return (
    <>
      <Header
        editing={editing}
        onExample={({ text, module = work.module }) => open({ text, module })}
        tell={tell}
      />
      <div role="alert">
        {notice !== undefined && (
          <p class="notice">
            {notice} <button onClick={() => tell(undefined)}>Close</button>
          </p>
        )}
      </div>
      <main>
        <section class="source" aria-label="Input">
          <Summary run={run} isFresh={isFresh} />
          <Editor
            label="Rules or IR"
            language="llvm"
            hint="Write a rule, or paste @src and @tgt functions."
            text={work.text}
            marks={marks}
            notes={notes}
            jump={jump}
            onChange={(text) => editing.type({ text })}
            onTooLong={() => tell(TOO_LONG)}
            onCursor={setCursorLine}
            onSubmit={() => {
              editing.set({});
              check.restart();
            }}
          />
        </section>
        <section class="findings" aria-label="Findings">
          <Tabs titles={TABS} selected={tab} onSelect={setTab} />
          <div
            id="panel"
            role="tabpanel"
            aria-labelledby={`tab-${tab}`}
            tabIndex={0}
            class={run && !isFresh ? "stale" : ""}
          >
            <Panel
              tab={tab}
              editing={editing}
              check={check}
              selected={selected}
              onSelect={({ place }) => {
                setCursorLine(place.from.line);
                setJump({ ...place.from, takesFocus: false });
              }}
              onJump={(position) => setJump({ ...position, takesFocus: true })}
              onApply={isFresh ? apply : undefined}
              onUse={(text) => open({ text })}
              onTooLong={() => tell(TOO_LONG)}
            />
          </div>
        </section>
      </main>
      <footer>
        <span>The prover runs in your browser, without Z3. Your text stays on this device.</span>
        <a href="./licenses.txt">Licences</a>
      </footer>
    </>
  );
}
