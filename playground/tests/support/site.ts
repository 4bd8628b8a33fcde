// Serves the built site.

import { resolve } from "node:path";

import { preview } from "vite";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const SITE = resolve(ROOT, process.env.PLAYGROUND_SITE ?? "target/playground/site");

export interface Server {
  url: string;
  close: () => Promise<void>;
}

/** On a free port, and below a folder, as GitHub Pages does. */
export async function serveSite(): Promise<Server> {
  const server = await preview({
    configFile: false,
    appType: "mpa",
    base: "/alive-rs/",
    build: { outDir: SITE },
    preview: { host: "127.0.0.1", port: 0 },
  });
  const url = server.resolvedUrls?.local[0];
  if (url === undefined) throw new Error("the server has no address");
  return { url, close: () => server.close() };
}
