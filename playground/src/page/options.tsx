import type { JSX } from "preact";

import { DEFAULT_OPTIONS, type Options } from "../work/work";

interface Props {
  options: Options;
  onChange: (options: Options) => void;
}

export function OptionsMenu({ options, onChange }: Props): JSX.Element {
  const names = Object.keys(options) as (keyof Options)[];
  const changed = names.filter((name) => options[name] !== DEFAULT_OPTIONS[name]).length;
  const change = (part: Partial<Options>): void => onChange({ ...options, ...part });
  const checkbox = (name: "undefInputs" | "poisonInputs", label: string): JSX.Element => (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={options[name]}
        onChange={(event) => change({ [name]: event.currentTarget.checked })}
      />
      {label}
    </label>
  );
  return (
    <>
      <button popovertarget="options">Options{changed > 0 && ` (${changed})`}</button>
      <div id="options" popover="auto">
        <label>
          Widths of rules
          <input
            value={options.widths}
            placeholder="all, or as in 1-8,16,32"
            spellcheck={false}
            onInput={(event) => change({ widths: event.currentTarget.value })}
          />
        </label>
        <label>
          Seconds for each rule or pair
          <input
            type="number"
            min={0}
            step="any"
            value={options.seconds}
            onChange={({ currentTarget: { valueAsNumber } }) =>
              change({ seconds: valueAsNumber > 0 ? valueAsNumber : DEFAULT_OPTIONS.seconds })
            }
          />
        </label>
        {checkbox("undefInputs", "Inputs may be undef")}
        {checkbox("poisonInputs", "Inputs may be poison")}
      </div>
    </>
  );
}
