import { deflateSync } from "node:zlib";

import { expect } from "@playwright/test";

import { test } from "./support/fixtures";
import { Playground } from "./support/playground";
import { RIGHT_RULE, WRONG_RULE } from "./support/texts";

// Links like this one are in people's reviews. Never make it anew.
const VERSION_1 =
  "#v1=eJw9zFEKgkAUheGtXA4IBROIRciE0Wt78EWaKw3oHfHOkCCuowW1sUiqx_PB-WdEniIsTvR6FoYapYY09bVkI1XUp46yyVBRC1F1_mrj3KrZVAsM-uBSx7Bw3Hph8iVd2o0vKZu2NH-e_9aK39zIcd1jLcvaCUP0QRR2xsO7eFdYHHYlDJRvQZzC7o95bpDEcXuVIUWFbZtO2WAIXoP8MI6Jl-UNnVBEow";

test("a stored link of version 1 opens", async ({ playground, page }) => {
  await page.goto(playground.url + VERSION_1);
  await expect(playground.editor).toHaveText("; ×2, as a sum%r = mul %x, 2  =>%r = add %x, %x");
  await expect(page.getByRole("heading", { name: "proved for widths 4-8" })).toBeVisible();
  await expect(playground.panel).toContainText("no input is undef");
  await playground.openTab("Run on IR");
  await expect(playground.panel).toContainText("define i8 @f(i8 %x)");
});

test("a shared link opens the same in another browser", async ({ playground, page, browser }) => {
  await playground.open("", { widths: "3,5" });
  await playground.paste(`; naïve 🙂\n${RIGHT_RULE}`);
  await playground.button("Share").click();
  await expect(playground.notice).toContainText("The link is copied");
  const link = await playground.clipboard();
  expect(link).toBe(page.url());

  const other = new Playground(await browser.newPage(), playground.url);
  await other.page.goto(link);
  await expect(other.editor).toContainText("; naïve 🙂Name: negate");
  await expect(other.panel).toContainText("for widths 3,5");
  await other.page.close();
});

test("work survives a reload, and a look at a link", async ({ playground, page }) => {
  await playground.open(WRONG_RULE);
  await playground.paste(RIGHT_RULE);
  await page.reload();
  await expect(playground.editor).toContainText("negate");

  await page.goto(playground.url + VERSION_1);
  await expect(playground.editor).toContainText("as a sum");
  await page.goto(playground.url);
  await expect(playground.editor).toContainText("negate");
});

test("each tab keeps its own work", async ({ playground, page, context }) => {
  await playground.open("");
  await playground.paste(RIGHT_RULE);
  const other = new Playground(await context.newPage(), playground.url);
  await other.page.goto(other.url);
  await expect(other.editor).toContainText("negate");
  await other.paste(WRONG_RULE);
  await expect(other.editor).toContainText("halve");
  await page.reload();
  await expect(playground.editor).toContainText("negate");
});

const linkTo = (json: string): string => `#v1=${deflateSync(json).toString("base64url")}`;

for (const [what, fragment, message] of [
  ["is cut short", VERSION_1.slice(0, -20), "damaged"],
  ["holds other data", linkTo('{"text": 5}'), "damaged"],
  ["inflates to too much", linkTo(" ".repeat(50_000_000)), "too large"],
  ["is of a later version", "#v2=abc", "later release"],
] as const) {
  test(`a link that ${what} gets a message`, async ({ playground, page }) => {
    await page.goto(playground.url + fragment);
    await expect(playground.notice).toContainText(message);
    await expect(playground.editor).toContainText("dominates");
  });
}
