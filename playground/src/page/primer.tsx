import type { JSX } from "preact";

const RULE = `Pre: isPowerOf2(C)
%r = udiv %x, C
  =>
%r = lshr %x, log2(C)`;

const PAIR = `define i8 @src(i8 %x) {
  %r = udiv i8 %x, 4
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  %r = lshr i8 %x, 2
  ret i8 %r
}`;

/** Takes the place of the results while the editor is empty. */
export function Primer({ onUse }: { onUse: (text: string) => void }): JSX.Element {
  return (
    <>
      <h3>Paste a pair of functions, as for Alive2</h3>
      <pre>{PAIR}</pre>
      <button onClick={() => onUse(`${PAIR}\n`)}>Start from this pair</button>
      <h3>Or write a rule, for all widths and constants</h3>
      <pre>{RULE}</pre>
      <button onClick={() => onUse(`${RULE}\n`)}>Start from this rule</button>
    </>
  );
}
