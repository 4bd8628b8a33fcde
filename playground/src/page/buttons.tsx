// Buttons that take a text out of the page.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

/** False where the browser refuses, as it does on a page without HTTPS. */
export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return false;
  }
}

export function CopyButton({ label, text }: { label: string; text: string }): JSX.Element {
  const [last, setLast] = useState<{ text: string; isCopied: boolean }>();
  const outcome = last?.isCopied ? "Copied" : "The browser refused";
  return (
    <button
      onClick={() => void copy(text).then((isCopied) => setLast({ text, isCopied }))}
      onBlur={() => setLast(undefined)}
    >
      {last?.text === text ? outcome : label}
    </button>
  );
}

export function DownloadButton({ name, text }: { name: string; text: string }): JSX.Element {
  const download = (): void => {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
  };
  return <button onClick={download}>Save {name}</button>;
}
