// The two results one above the other, with the lanes and bits in which they differ marked.

import type { ComponentChildren, JSX } from "preact";

import { bitGroups, conflicts, lanesOf, type Scalar, scalarOf } from "./values";
import { clipped } from "./wording";

const MAX_LANES = 16;
const MAX_BITS = 256;

interface Sides<T> {
  source: T;
  target: T;
}

interface Props extends Sides<string> {
  caption: string;
  /** The lanes that the prover blames. In another, the source may differ only by its own choice. */
  lanes?: number[];
}

export function Difference({ caption, source, target, lanes }: Props): JSX.Element {
  const [sourceLanes, targetLanes] = [lanesOf(source), lanesOf(target)];
  if (sourceLanes && targetLanes)
    return <Lanes source={sourceLanes} target={targetLanes} blamed={new Set(lanes)} />;
  const scalar = (text: string): Scalar => scalarOf(text) ?? { type: "", text };
  return <Scalars caption={caption} source={scalar(source)} target={scalar(target)} />;
}

function Lanes({ source, target, blamed }: Sides<Scalar[]> & { blamed: Set<number> }): JSX.Element {
  const lanes = source.map((ours, index) => {
    const theirs = target[index] ?? ours;
    const differs = blamed.size > 0 ? blamed.has(index) : conflicts(ours, theirs);
    return { index, source: ours, target: theirs, differs };
  });
  const first = lanes.find(({ differs }) => differs);
  const start = Math.floor((first?.index ?? 0) / MAX_LANES) * MAX_LANES;
  const shown = lanes.slice(start, start + MAX_LANES);
  const row = (side: "source" | "target"): JSX.Element => (
    <tr>
      <th scope="row">{side}</th>
      {shown.map((lane) => (
        <td key={lane.index}>{marked(clipped(lane[side].text), lane.differs)}</td>
      ))}
    </tr>
  );
  return (
    <>
      <Table
        caption={
          shown.length < lanes.length
            ? `Result: ${shown.length} of ${lanes.length} lanes`
            : "Result"
        }
        kind="lanes"
      >
        <tr>
          <th scope="row">lane</th>
          {shown.map(({ index }) => (
            <th scope="col" key={index}>
              {index}
            </th>
          ))}
        </tr>
        {row("source")}
        {row("target")}
      </Table>
      {first && bitGroups(first.source) && bitGroups(first.target) && (
        <Scalars caption={`Lane ${first.index}`} source={first.source} target={first.target} />
      )}
    </>
  );
}

function Scalars({ caption, source, target }: Sides<Scalar> & { caption: string }): JSX.Element {
  const fitting = (scalar: Scalar): string[] | undefined =>
    Number(scalar.type.slice(1)) > MAX_BITS ? undefined : bitGroups(scalar);
  const row = (side: string, own: Scalar, other: Scalar): JSX.Element => {
    const [ours, theirs] = [fitting(own), fitting(other)];
    const isMarked = side === "target" && !(ours && theirs) && conflicts(source, target);
    return (
      <tr>
        <th scope="row">{side}</th>
        <td>
          <span class="faint">{own.type}</span> {marked(clipped(own.text), isMarked)}
        </td>
        <td class="bits">
          {ours?.map((group, at) => (
            <span key={at}>
              {Array.from(group, (bit, index) =>
                marked(bit, bit !== (theirs?.[at]?.[index] ?? bit)),
              )}
            </span>
          ))}
        </td>
      </tr>
    );
  };
  return (
    <Table caption={caption} kind="scalars">
      {row("source", source, target)}
      {row("target", target, source)}
    </Table>
  );
}

function Table(props: { caption: string; kind: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="scrolls">
      <table class={`difference ${props.kind}`}>
        <caption>{props.caption}</caption>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

function marked(text: string, isMarked: boolean): ComponentChildren {
  return isMarked ? <mark>{text}</mark> : text;
}
