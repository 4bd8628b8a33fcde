// What each tab beside the editor shows.

import type { JSX } from "preact";

import type { Job, Position, Subject } from "../prover/protocol";
import type { RunningJob } from "../prover/use-job";
import { Changes } from "../results/changes";
import { Verdicts } from "../results/verdicts";
import { PRODUCTS } from "../tools/products";
import { RunOnIr } from "../tools/run-on-ir";
import { type Product, Tool } from "../tools/tool";
import type { Editing } from "../work/use-work";
import { Primer } from "./primer";

export const TABS = {
  verdict: "Verdict",
  generalize: "Generalize",
  optimize: "Run on IR",
  cpp: "C++",
  lit: "Lit tests",
  "pull-request": "Pull request",
  convert: "Convert",
};

export type Tab = keyof typeof TABS;

interface Props {
  tab: Tab;
  editing: Editing;
  check: RunningJob;
  selected: number;
  onSelect: (subject: Subject) => void;
  onJump: (position: Position) => void;
  /** Absent while the text is not the one that was checked. */
  onApply: ((text: string) => void) | undefined;
  onUse: (text: string) => void;
  onTooLong: () => void;
}

export function Panel(props: Props): JSX.Element {
  const { tab, editing, check, selected, onJump, onApply, onUse, onTooLong } = props;
  const { text, options } = editing.settled;
  const { run } = check;
  const tool = (job: Job, product: Product, use?: typeof onUse): JSX.Element => (
    <Tool
      key={tab}
      product={product}
      request={{ job, text, options }}
      onJump={onJump}
      onUse={use}
    />
  );
  const holdsPairs = run?.file?.holds === "pairs";

  if (text.trim() === "") return <Primer onUse={onUse} />;
  switch (tab) {
    case "verdict":
      return <Verdicts {...props} />;
    case "generalize": {
      if (holdsPairs) return tool({ name: tab }, PRODUCTS.generalize, onUse);
      const subject = run?.subjects[selected];
      if (!run || !subject || run.results[selected]?.verdict !== "proved") {
        return <p>Generalize starts from a proved rule, or from @src and @tgt functions.</p>;
      }
      return (
        <Changes kind="improvements" checked={run.request} subject={subject} onApply={onApply} />
      );
    }
    case "optimize":
      return <RunOnIr editing={editing} onJump={onJump} onTooLong={onTooLong} />;
    case "convert":
      return tool({ name: tab }, holdsPairs ? PRODUCTS.toRules : PRODUCTS.toPairs, onUse);
    default:
      return tool({ name: tab }, PRODUCTS[tab]);
  }
}
