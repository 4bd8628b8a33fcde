// The system's Chromium, so that nothing has to be downloaded.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import type { LaunchOptions } from "@playwright/test";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

function findChromium(): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const places = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? places.find((place) => existsSync(place));
  if (found === undefined) throw new Error("install Chromium, or name it in CHROMIUM");
  return found;
}

export const LAUNCH_OPTIONS: LaunchOptions = {
  executablePath: findChromium(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"],
};
