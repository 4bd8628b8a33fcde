// Work as the fragment of a link, which browsers send to no server.
//
// Version 1 is `#v1=` and then JSON, deflated and in URL-safe Base64. It spells out every option, so
// that a change of defaults changes no link. Links are kept for years: a new form gets a new
// version, and this one must go on being read.

import { asWork, MAX_LENGTH, type Work } from "./work";

/** A short link can inflate to gigabytes. JSON takes at most six bytes for a character. */
const MAX_INFLATED_BYTES = 2 * 6 * MAX_LENGTH;

export async function toFragment(work: Work): Promise<string> {
  const json = new Blob([JSON.stringify(work)]).stream();
  const deflated = new Response(json.pipeThrough(new CompressionStream("deflate")));
  const bytes = new Uint8Array(await deflated.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v1=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** The work in a fragment, or a sentence on why there is none. */
export async function fromFragment(fragment: string): Promise<Work | string> {
  const [, version, payload = ""] = /^#v(\d+)=(.*)$/.exec(fragment) ?? [];
  if (version !== undefined && version !== "1") {
    return "This link was made by a later release of the playground.";
  }
  const work = await inflate(payload).then(asWork, () => undefined);
  return work ?? "This link is damaged or too large. Was it cut short when it was copied?";
}

async function inflate(payload: string): Promise<unknown> {
  const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
  const deflated = new Blob([Uint8Array.from(binary, (byte) => byte.charCodeAt(0))]).stream();
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output): void {
      size += chunk.length;
      if (size > MAX_INFLATED_BYTES) throw new RangeError("the link holds too much");
      output.enqueue(chunk);
    },
  });
  const json = deflated.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
  return new Response(json).json();
}
