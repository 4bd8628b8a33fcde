// Measures the built site against its targets. scripts/benchmark-playground runs this.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { gzipSync } from "node:zlib";

import { type Browser, chromium } from "@playwright/test";

import { DEFAULT_OPTIONS } from "../src/work/work";
import { LAUNCH_OPTIONS } from "../tests/support/browser";
import { Playground } from "../tests/support/playground";
import { verdictsOf } from "../tests/support/program";
import { ROOT, serveSite, SITE } from "../tests/support/site";

const MAX_BYTES = 3_000_000;
const MAX_MILLISECONDS = 1000;
const MIN_DECIDED = 0.95;
const VISITS = 9;
const DECIDED = ["proved", "refuted", "vacuous"];

function filesBelow(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  return names.map((name) => join(folder, name)).filter((path) => statSync(path).isFile());
}

function report(line: string, isMet: boolean): void {
  console.log(`${isMet ? "ok    " : "MISSED"} ${line}`);
  if (!isMet) process.exitCode = 1;
}

function measureSize(): void {
  const sizes = filesBelow(SITE).map((file) => gzipSync(readFileSync(file)).length);
  const bytes = sizes.reduce((sum, size) => sum + size);
  report(`size with gzip: ${(bytes / 1e6).toFixed(2)} MB`, bytes < MAX_BYTES);
}

/** From the start of navigation to the frame that shows a verdict, with an empty cache. */
async function firstVerdict(browser: Browser, url: string): Promise<number> {
  const page = await browser.newPage();
  await page.goto(url, { waitUntil: "commit" });
  const shown = await page.waitForFunction(
    () => document.querySelector(".verdict") && performance.now(),
  );
  const milliseconds = Number(await shown.jsonValue());
  await page.close();
  return Math.round(milliseconds);
}

async function measureStart(browser: Browser, url: string): Promise<void> {
  const times: number[] = [];
  while (times.length < VISITS) times.push(await firstVerdict(browser, url));
  times.sort((a, b) => a - b);
  const median = times[VISITS >> 1] ?? Infinity;
  report(`first verdict: median ${median} ms of ${times.join(", ")}`, median < MAX_MILLISECONDS);
}

interface Agreement {
  cases: number;
  decided: number;
  contradictions: number;
}

function describe({ cases, decided, contradictions }: Agreement): string {
  const share = ((100 * decided) / cases).toFixed(1);
  return `decides ${decided} of ${cases} (${share}%), with ${contradictions} contradictions`;
}

async function compare(playground: Playground, folder: string): Promise<Agreement> {
  const { seconds } = DEFAULT_OPTIONS;
  let [cases, decided, decidedByProgram, contradictions] = [0, 0, 0, 0];
  for (const file of filesBelow(folder).filter((path) => /\.(opt|ll)$/.test(path))) {
    const text = readFileSync(file, "utf8");
    const expected = verdictsOf(file, text, seconds);
    await playground.open(text, { seconds });
    const found = await playground.verdicts();
    for (const [index, theirs] of expected.entries()) {
      const ours = found[index] ?? "missing";
      const both = [ours, theirs];
      const isContradiction =
        both.every((it) => DECIDED.includes(it) || it === "error") && ours !== theirs;
      cases += 1;
      decided += Number(DECIDED.includes(ours));
      decidedByProgram += Number(DECIDED.includes(theirs));
      contradictions += Number(isContradiction);
      if (ours !== theirs) {
        console.log(`       ${relative(folder, file)}, case ${index + 1}: ${ours}, not ${theirs}`);
      }
    }
  }
  const agreement = { cases, decided, contradictions };
  const name = relative(ROOT, folder);
  console.log(
    `       ${name}: ${describe(agreement)}; the command line decides ${decidedByProgram}`,
  );
  return agreement;
}

async function measureAgreement(playground: Playground, folders: string[]): Promise<void> {
  const all = { cases: 0, decided: 0, contradictions: 0 };
  for (const folder of folders) {
    const { cases, decided, contradictions } = await compare(playground, resolve(folder));
    all.cases += cases;
    all.decided += decided;
    all.contradictions += contradictions;
  }
  const isMet = all.contradictions === 0 && all.decided >= MIN_DECIDED * all.cases;
  report(`together: ${describe(all)}`, isMet);
}

const [server, browser] = await Promise.all([serveSite(), chromium.launch(LAUNCH_OPTIONS)]);
try {
  measureSize();
  await measureStart(browser, server.url);
  const playground = new Playground(await browser.newPage(), server.url);
  const folders = process.argv.slice(2);
  if (folders.length > 0) await measureAgreement(playground, folders);
} finally {
  await Promise.all([server.close(), browser.close()]);
}
