// The first tab: what the check has found.

import type { JSX } from "preact";

import type { Position, Subject } from "../prover/protocol";
import type { RunningJob } from "../prover/use-job";
import { Changes } from "./changes";
import { ResultList } from "./list";
import { Command, Messages, Progress } from "./progress";
import { ResultView } from "./result";

interface Props {
  check: RunningJob;
  selected: number;
  onSelect: (subject: Subject) => void;
  onJump: (position: Position) => void;
  onApply: ((text: string) => void) | undefined;
}

export function Verdicts({ check, selected, onSelect, onJump, onApply }: Props): JSX.Element {
  const { run } = check;
  if (!run) return <Progress job={check} doing="Loading the prover" />;
  const [subject, result] = [run.subjects[selected], run.results[selected]];
  return (
    <>
      <Progress job={check} doing={run.file ? "Checking" : "Loading the prover"} />
      <Messages messages={run.messages} onJump={onJump} />
      {run.state === "crashed" && <Command run={run} lead="The command line has more room:" />}
      {run.subjects.length > 1 && <ResultList run={run} selected={selected} onSelect={onSelect} />}
      {subject && result && (
        <ResultView
          run={run}
          result={result}
          marks={run.marks[selected] ?? []}
          onJump={onJump}
          repairs={
            result.verdict === "refuted" && (
              <Changes kind="repairs" checked={run.request} subject={subject} onApply={onApply} />
            )
          }
        />
      )}
    </>
  );
}
