// All about one result.

import type { ComponentChildren, JSX } from "preact";

import type { Message, Position, Result } from "../prover/protocol";
import type { Run } from "../prover/run";
import type { Options } from "../work/work";
import { Evidence, Trace } from "./counterexample";
import { Command, Messages } from "./progress";
import { Prose } from "./prose";
import { clipped, coverage, duration, qualifier, SYMBOLS, tone } from "./wording";

interface Props {
  run: Run;
  result: Result;
  marks: Message[];
  repairs: ComponentChildren;
  onJump: (position: Position) => void;
}

export function ResultView({ run, result, marks, repairs, onJump }: Props): JSX.Element {
  const { verdict, reason, counterexample, method } = result;
  const partly = verdict === "proved" ? "" : coverage(result.widths);
  return (
    <article aria-label="Result">
      <header class={`verdict ${tone(result)}`}>
        <h2>
          <span aria-hidden="true">{SYMBOLS[verdict]}</span> <b>{verdict}</b> {qualifier(result)}
        </h2>
        <p>
          <code>{clipped(result.name)}</code> · {method && `by ${method} · `}
          {duration(result.seconds)}
        </p>
      </header>
      {reason !== undefined && !marks.some(({ text }) => text === reason) && (
        <p class="sentence">
          <Prose text={`${reason}.`} />
        </p>
      )}
      <Messages messages={marks} onJump={onJump} />
      {partly !== "" && <p>So far it is proved {partly}.</p>}
      {verdict === "proved" && <Scope result={result} options={run.request.options} />}
      {verdict === "unknown" && (
        <Command run={run} lead="The command line has Z3, and may decide it:" />
      )}
      {verdict === "bounded" && (
        <Command
          run={run}
          lead="The command line has Z3, and takes --src-unroll and --tgt-unroll:"
        />
      )}
      {counterexample && <Evidence example={counterexample} />}
      {repairs}
      {counterexample && <Trace example={counterexample} />}
    </article>
  );
}

/** What a proof covers and what it assumes. */
function Scope({ result, options }: { result: Result; options: Options }): JSX.Element {
  const kinds = Object.entries({ undef: options.undefInputs, poison: options.poisonInputs });
  const those = (areOn: boolean): string =>
    kinds.flatMap(([kind, isOn]) => (isOn === areOn ? [kind] : [])).join(" or ");
  const assumed = [
    ...(those(false) === "" ? [] : [`no input is ${those(false)}`]),
    ...(result.index_widths ? [`pointers and indices have ${result.index_widths} bits`] : []),
    ...(result.assumed_facts ?? []).map((fact) => `\`${fact}\``),
  ];
  return (
    <>
      <p>
        The target refines the source for every input
        {those(true) !== "" && `, even one that is ${those(true)}`}.
        {result.widths === "fixed" && " No width is left free."}
      </p>
      {assumed.length > 0 && <h3>The proof assumes</h3>}
      <ul>
        {assumed.map((text) => (
          <li key={text}>
            <Prose text={text} />
          </li>
        ))}
      </ul>
    </>
  );
}
