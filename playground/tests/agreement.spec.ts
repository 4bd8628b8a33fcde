// A sample. scripts/benchmark-playground compares all the shipped rules.

import { readdirSync } from "node:fs";

import { expect } from "@playwright/test";

import { test } from "./support/fixtures";
import { AMPLE_SECONDS } from "./support/playground";
import { verdictsOf } from "./support/program";
import { ROOT } from "./support/site";
import { fileText } from "./support/texts";

const SAMPLE = [
  "rewrites/patches/amdgpu-fneg-select.opt",
  "rewrites/patches/masked-merge.opt",
  "rewrites/patches/select-of-extended-bool.opt",
  "rewrites/patches/xor-gep-offset/dominating-xor.opt",
  "rewrites/patches/xor-gep-offset/split-gep.opt",
  "rewrites/patches/xor-gep-offset/wrong.opt",
  "docs/example/set-missing-bits.ll",
  ...readdirSync(`${ROOT}/playground/examples`)
    .map((name) => `playground/examples/${name}`)
    .filter((file) => /=>|@src/.test(fileText(file))),
];

for (const file of SAMPLE) {
  test(`the verdicts on ${file} are those of the command line`, async ({ playground }) => {
    const text = fileText(file);
    await playground.open(text);
    expect(await playground.verdicts()).toEqual(verdictsOf(file, text, AMPLE_SECONDS));
  });
}
