// A tab whose job makes a text.

import type { JSX } from "preact";
import { useEffect } from "preact/hooks";

import { Editor } from "../editor/editor";
import type { Language } from "../editor/language";
import { CopyButton, DownloadButton } from "../page/buttons";
import type { Message, Position, Request } from "../prover/protocol";
import { useJob } from "../prover/use-job";
import { Command, Messages, Progress } from "../results/progress";
import { clipped } from "../results/wording";

export interface Product {
  about: string;
  language: Language;
  fileName: string;
}

interface Props {
  product: Product;
  request: Request;
  onJump: (position: Position) => void;
  /** Puts the text in the place of the user's. */
  onUse?: (text: string) => void;
  onMessages?: (messages: Message[]) => void;
}

export function Tool({ product, request, onJump, onUse, onMessages }: Props): JSX.Element {
  const job = useJob(request);
  const { run } = job;
  const { text = "", remarks = "" } = run?.output ?? {};
  useEffect(() => onMessages?.([...(run?.messages ?? [])]), [run]);
  return (
    <div class={job.isCurrent ? "" : "stale"}>
      <p class="faint">{product.about}</p>
      <Progress job={job} doing="Working" />
      {run && <Messages messages={run.messages} onJump={onJump} />}
      {remarks !== "" && <pre aria-label="Remarks">{clipped(remarks, 20_000)}</pre>}
      {text !== "" && (
        <>
          <div class="buttons">
            {onUse && /^[^;\n]/m.test(text) && (
              <button class="primary" onClick={() => onUse(text)}>
                Open in the editor
              </button>
            )}
            <CopyButton label="Copy" text={text} />
            <DownloadButton name={product.fileName} text={text} />
          </div>
          <Editor label="Output" language={product.language} text={text} />
        </>
      )}
      {run && run.state !== "running" && <Command run={run} lead="On the command line, with Z3:" />}
    </div>
  );
}
