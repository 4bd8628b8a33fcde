import type { JSX } from "preact";

interface Props<Tab extends string> {
  titles: Record<Tab, string>;
  selected: Tab;
  onSelect: (tab: Tab) => void;
}

/** The tabs of the element `#panel`. Tab enters them, and the arrow keys move among them. */
export function Tabs<Tab extends string>({ titles, selected, onSelect }: Props<Tab>): JSX.Element {
  const tabs = Object.keys(titles) as Tab[];
  const move = (event: KeyboardEvent): void => {
    const at = tabs.indexOf(selected);
    const index = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    const tab = index === undefined ? undefined : tabs.at(index % tabs.length);
    if (tab === undefined) return;
    event.preventDefault();
    onSelect(tab);
    document.getElementById(`tab-${tab}`)?.focus();
  };
  return (
    <div class="bar tabs" role="tablist" aria-label="Jobs" onKeyDown={move}>
      {tabs.map((tab) => (
        <button
          key={tab}
          id={`tab-${tab}`}
          role="tab"
          aria-selected={tab === selected}
          aria-controls="panel"
          tabIndex={tab === selected ? 0 : -1}
          onClick={() => onSelect(tab)}
        >
          {titles[tab]}
        </button>
      ))}
    </div>
  );
}
