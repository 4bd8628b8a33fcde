// The tab that runs the rules on a module.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { Editor } from "../editor/editor";
import { type Message, MODULE_FILE, type Position } from "../prover/protocol";
import type { Editing } from "../work/use-work";
import { PRODUCTS } from "./products";
import { Tool } from "./tool";

interface Props {
  editing: Editing;
  onJump: (position: Position) => void;
  onTooLong: () => void;
}

export function RunOnIr({ editing, onJump, onTooLong }: Props): JSX.Element {
  const [marks, setMarks] = useState<Message[]>([]);
  const { text, module, options } = editing.settled;
  return (
    <>
      <h3>Your IR</h3>
      <div class="module">
        <Editor
          label="IR to run the rules on"
          language="llvm"
          hint="Paste functions here."
          text={editing.work.module}
          marks={marks}
          onChange={(module) => editing.type({ module })}
          onTooLong={onTooLong}
        />
      </div>
      {module.trim() !== "" && (
        <>
          <h3>After the rules</h3>
          <Tool
            product={PRODUCTS.optimize}
            request={{ job: { name: "optimize", module }, text, options }}
            onJump={onJump}
            onMessages={(all) => setMarks(all.filter(({ place }) => place?.file === MODULE_FILE))}
          />
        </>
      )}
    </>
  );
}
