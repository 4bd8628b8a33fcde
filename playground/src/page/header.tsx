import type { JSX } from "preact";

import icon from "../style/icon.svg";
import { type Example, EXAMPLES } from "../work/examples";
import { toFragment } from "../work/link";
import type { Editing } from "../work/use-work";
import { copy } from "./buttons";
import { OptionsMenu } from "./options";

interface Props {
  editing: Editing;
  onExample: (example: Example) => void;
  tell: (notice: string) => void;
}

export function Header({ editing: { work, type }, onExample, tell }: Props): JSX.Element {
  const examples = Object.values(EXAMPLES).flat();
  const share = async (): Promise<void> => {
    history.replaceState(null, "", await toFragment(work));
    const where = (await copy(location.href)) ? "is copied" : "is in the address bar";
    tell(`The link ${where}. It holds your text and options; nothing is sent to a server.`);
  };
  return (
    <header class="top">
      <h1>
        <img src={icon} alt="" width={24} height={24} />
        alive-rs <span class="faint">playground</span>
      </h1>
      <select
        aria-label="Examples"
        value={examples.find(({ text }) => text === work.text)?.title ?? ""}
        onChange={({ currentTarget: { value } }) => {
          const example = examples.find(({ title }) => title === value);
          if (example) onExample(example);
        }}
      >
        <option value="" disabled>
          Examples
        </option>
        {Object.entries(EXAMPLES).map(([label, group]) => (
          <optgroup key={label} label={label}>
            {group.map(({ title }) => (
              <option key={title} value={title}>
                {title}
              </option>
            ))}
          </optgroup>
        ))}
      </select>
      <OptionsMenu options={work.options} onChange={(options) => type({ options })} />
      <button onClick={() => void share()}>Share</button>
    </header>
  );
}
