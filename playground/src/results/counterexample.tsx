// A counterexample: the inputs, and how the results differ; and, apart, the steps between them.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Counterexample, Read, Step } from "../prover/protocol";
import { Difference } from "./difference";
import { Prose } from "./prose";
import { brief, untyped } from "./values";
import { clipped } from "./wording";

const MAX_ROWS = 200;
const MAX_READS = 16;

export function Evidence({ example }: { example: Counterexample }): JSX.Element {
  const {
    inputs,
    setting,
    memory,
    differs,
    source_result: source,
    target_result: target,
  } = example;
  // The type of an input shows in its value.
  const others = Object.entries(setting ?? {}).filter(([name]) => !Object.hasOwn(inputs, name));
  const given = [...Object.entries(inputs), ...others].slice(0, MAX_ROWS);
  return (
    <>
      <p>
        <Prose
          text={[example.explanation, ...(example.notes ?? [])].map((it) => clipped(it)).join(" ")}
        />
      </p>
      {given.length > 0 && <h3>Counterexample</h3>}
      <dl class="inputs">
        {given.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{clipped(value)}</dd>
          </div>
        ))}
      </dl>
      {memory && <h3>Memory</h3>}
      {memory && <pre>{clipped(memory.join("\n"), 10_000)}</pre>}
      {source !== undefined && target !== undefined && source !== target && (
        <Difference caption="Result" source={source} target={target} lanes={differs?.lanes} />
      )}
      {differs?.block !== undefined && (
        <Difference
          caption={`Byte ${differs.offset ?? 0} of block ${differs.block}`}
          source={differs.source}
          target={differs.target}
        />
      )}
    </>
  );
}

export function Trace({ example }: { example: Counterexample }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const { source = [], target = [] } = example;
  const idle = [...source, ...target].filter((step) => step.plays_no_part).length;
  return (
    <div class="scrolls">
      <table class="trace">
        <caption>Step by step</caption>
        {example.precondition && (
          <tbody>
            <Heading text="precondition" />
            {example.precondition.slice(0, MAX_ROWS).map(({ text, holds }, index) => (
              <tr key={index}>
                <td>{clipped(text)}</td>
                <td>{String(holds)}</td>
              </tr>
            ))}
          </tbody>
        )}
        <Side name="source" steps={source} isWhole={isWhole} />
        <Side name="target" steps={target} isWhole={isWhole} />
      </table>
      {idle > 0 && (
        <label>
          <input type="checkbox" checked={isWhole} onChange={() => setWhole(!isWhole)} /> Show{" "}
          {idle === 1 ? "the step that plays" : `the ${idle} steps that play`} no part
        </label>
      )}
    </div>
  );
}

function Side({
  name,
  steps,
  isWhole,
}: {
  name: string;
  steps: Step[];
  isWhole: boolean;
}): JSX.Element | null {
  const shown = isWhole ? steps : steps.filter((step) => !step.plays_no_part);
  if (shown.length === 0) return null;
  const part = shown.length > MAX_ROWS ? `, the last ${MAX_ROWS} of ${shown.length} steps` : "";
  return (
    <tbody>
      <Heading text={name + part} />
      {shown.slice(-MAX_ROWS).map((step, index) => (
        <StepRows key={index} step={step} />
      ))}
    </tbody>
  );
}

function StepRows({ step }: { step: Step }): JSX.Element {
  const { text, value = "", undefined_behaviour: fault, reads = [] } = step;
  const origin = ({ from }: Read): string =>
    from ? `, from ${from.map((it) => `${it.input} = ${untyped(it.value)}`).join(", ")}` : "";
  return (
    <>
      <tr class={step.plays_no_part && "faint"}>
        <td>{clipped(text)}</td>
        <td>
          {fault === undefined ? clipped(brief(value)) : <mark>undefined behaviour: {fault}</mark>}
        </td>
      </tr>
      {reads.slice(0, MAX_READS).map((read, index) => (
        <tr class="read" key={index}>
          <td>{clipped(`reads ${read.operand}${origin(read)}`, 120)}</td>
          <td>{clipped(brief(read.value))}</td>
        </tr>
      ))}
    </>
  );
}

function Heading({ text }: { text: string }): JSX.Element {
  return (
    <tr>
      <th colSpan={2} scope="rowgroup">
        {text}
      </th>
    </tr>
  );
}
