// A counterexample: the inputs, and how the results differ; and, apart, the steps between them.

import type { JSX } from "preact";

import type { Counterexample, Step } from "../prover/protocol";
import { Difference } from "./difference";
import { Prose } from "./prose";
import { brief } from "./values";
import { clipped } from "./wording";

const MAX_ROWS = 200;

export function Evidence({ example }: { example: Counterexample }): JSX.Element {
  const { inputs, setting, memory, needs, source_result: source, target_result: target } = example;
  // The type of an input shows in its value.
  const others = Object.entries(setting ?? {}).filter(([name]) => !Object.hasOwn(inputs, name));
  const given = [...Object.entries(inputs), ...others].slice(0, MAX_ROWS);
  return (
    <>
      <p>
        <Prose text={example.explanation} />
      </p>
      {needs && needs.length > 0 && (
        <p>
          Every counterexample needs {needs.join(" or ")}: the pair is proved by{" "}
          <code>alive-rs tv --excuse {needs.join(",")}</code>.
        </p>
      )}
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
        <Difference source={source} target={target} />
      )}
    </>
  );
}

export function Trace({ example }: { example: Counterexample }): JSX.Element {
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
        <Side name="source" steps={example.source ?? []} />
        <Side name="target" steps={example.target ?? []} />
      </table>
    </div>
  );
}

function Side({ name, steps }: { name: string; steps: Step[] }): JSX.Element | null {
  if (steps.length === 0) return null;
  return (
    <tbody>
      <Heading
        text={
          steps.length > MAX_ROWS ? `${name}, the last ${MAX_ROWS} of ${steps.length} steps` : name
        }
      />
      {steps.slice(-MAX_ROWS).map((step, index) => (
        <tr key={index}>
          <td>{clipped(step.text)}</td>
          {step.undefined_behaviour === undefined ? (
            <td>{clipped(brief(step.value ?? ""))}</td>
          ) : (
            <td>
              <mark>undefined behaviour: {step.undefined_behaviour}</mark>
            </td>
          )}
        </tr>
      ))}
    </tbody>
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
