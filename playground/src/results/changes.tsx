// Proved changes to one rule or pair, each of which a click applies.

import type { JSX } from "preact";

import type { Place, Repair, Request, Subject } from "../prover/protocol";
import { useJob } from "../prover/use-job";
import { Messages, Progress } from "./progress";
import { Prose } from "./prose";
import { clipped, coverage } from "./wording";

interface Props {
  kind: "repairs" | "improvements";
  checked: Request;
  subject: Subject;
  /** Absent while the text is not the one that was checked. */
  onApply: ((text: string) => void) | undefined;
}

const WORDING = {
  repairs: { title: "Repairs", busy: "Looking for repairs", none: "No repair was found." },
  improvements: {
    title: "Stronger rules",
    busy: "Looking for a stronger rule",
    none: "None was found. To learn a rule from an example, enter @src and @tgt functions.",
  },
};

export function Changes({ kind, checked, subject, onApply }: Props): JSX.Element {
  const job = useJob({ ...checked, job: { name: "repair", line: subject.place.from.line } });
  const run = job.isCurrent ? job.run : undefined;
  const changes = run?.results[0]?.[kind] ?? [];
  const { title, busy, none } = WORDING[kind];
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <Progress job={job} doing={busy} />
      {run?.state === "crashed" && <Messages messages={run.messages} />}
      {run?.state === "done" && changes.length === 0 && <p class="faint">{none}</p>}
      {changes
        .map((change) => applied(change, checked.text, subject.place))
        .map(({ change, old, lines, text }, index) => (
          <div class="change" key={index}>
            <p id={`${kind}-${index}`}>
              <span class="sentence">
                <Prose text={change.change} />
              </span>
              <span class="good">✓ proved {coverage(change.widths)}</span>
            </p>
            <button
              class={index === 0 ? "primary" : ""}
              aria-describedby={`${kind}-${index}`}
              // Whole lines are replaced, which must not take another function with them.
              disabled={!onApply || old.join(" ").split(/\bdefine\b[^@]*@/).length > 2}
              onClick={() => onApply?.(text)}
            >
              Apply
            </button>
            <ChangedLines old={old} lines={lines} />
          </div>
        ))}
    </section>
  );
}

interface Applied {
  change: Repair;
  old: string[];
  /** What takes the place of the old lines. */
  lines: string[];
  /** The whole text afterwards. */
  text: string;
}

function applied(change: Repair, text: string, { from, to }: Place): Applied {
  const [code, first, last] =
    "rule" in change
      ? [change.rule, from.line, to.line]
      : [change.function, change.line, change.last_line];
  const all = text.split(/\r\n?|\n/);
  // A comment after the last token is no part of the rule or function.
  const comment = /^(?:[^";]|"[^"]*")*?( ?;.*)/.exec(all[last - 1] ?? "")?.[1] ?? "";
  const lines = (code.trimEnd() + comment).split("\n");
  const whole = [...all.slice(0, first - 1), ...lines, ...all.slice(last)];
  return { change, old: all.slice(first - 1, last), lines, text: whole.join("\n") };
}

function ChangedLines({ old, lines }: { old: string[]; lines: string[] }): JSX.Element {
  const only = (these: string[], others: string[]): string[] => {
    // A line may stand in both the source and the target, and change in one of them.
    const left = new Map<string, number>();
    for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
    return these.filter((line) => (left.set(line, (left.get(line) ?? 0) - 1).get(line) ?? 0) < 0);
  };
  return (
    <pre>
      {only(old, lines).map((line, index) => (
        <del key={index}>{clipped(line.trim())}</del>
      ))}
      {only(lines, old).map((line, index) => (
        <ins key={index}>{clipped(line.trim())}</ins>
      ))}
    </pre>
  );
}
