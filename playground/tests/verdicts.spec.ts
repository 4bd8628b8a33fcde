import { expect } from "@playwright/test";

import { test } from "./support/fixtures";
import { pair, RIGHT_RULE, WRONG_RULE } from "./support/texts";

test("the first visit shows the dominating-xor mistake", async ({ playground, page }) => {
  await page.goto(playground.url);
  await expect(playground.editor).toContainText("xor-offset-from-dominating-xor");
  await expect(page.getByLabel("Examples")).toHaveValue("The dominating-xor mistake");
});

test("a rule is proved as it is typed", async ({ playground, page }) => {
  await playground.open("");
  await playground.editor.pressSequentially(RIGHT_RULE);
  await expect(page.getByRole("heading", { name: "proved for every width" })).toBeVisible();
  await expect(page.locator(".summary b")).toHaveText("Rules");
  await expect(page.locator(".tok-keyword")).toHaveText(["xor", "add", "sub"]);
});

test("a pair is told from a rule, even in pasted Markdown", async ({ playground, page }) => {
  await playground.open(RIGHT_RULE);
  await playground.paste(
    `Is this right?\n\`\`\`llvm\n${pair("i8", "mul i8 %x, 4", "shl i8 %x, 2")}\`\`\``,
  );
  await expect(page.locator(".summary b")).toHaveText("LLVM IR");
  await expect(playground.outcome).toHaveText("1 proved");
});

test("a verdict goes as soon as its text changes", async ({ playground, page }) => {
  await page.clock.install({ time: 0 });
  await playground.open(RIGHT_RULE);
  await expect(playground.outcome).toHaveText("1 proved");
  await page.clock.pauseAt(new Date("2000-01-01"));
  await playground.paste(WRONG_RULE);
  await expect(playground.outcome).toHaveText("…");
  await expect(page.locator(".note")).toHaveCount(0);
  await page.clock.resume();
  await expect(playground.outcome).toHaveText("1 refuted");
});

test("a mistake is refuted beside the code, and a click repairs it", async ({
  playground,
  page,
}) => {
  await playground.openExample("The dominating-xor mistake");
  await expect(playground.outcome).toHaveText("1 refuted");
  await expect(page.locator(".inputs dt")).toHaveText(["%a", "C1", "C2"]);
  const wrongLine = page.locator(".cm-line", { hasText: "%x = add" });
  await expect(wrongLine.locator(".note.bad")).toHaveAttribute("data-text", /^i\d+ /);

  await page.locator(".change", { hasText: "MaskedValueIsZero" }).getByRole("button").click();
  await expect(page.getByRole("heading", { name: "proved for every width" })).toBeVisible();
  await expect(playground.editor).toContainText(
    /^; LLVM pull.*MaskedValueIsZero\(%base, C2 - C1\)/,
  );

  await playground.editor.press("ControlOrMeta+z");
  await expect(playground.outcome).toHaveText("1 refuted");
});

test("a repair changes only its own rule", async ({ playground }) => {
  await playground.open(`${RIGHT_RULE}\n; é\n${WRONG_RULE.trimEnd()} ; kept\n\n${RIGHT_RULE}`);
  await expect(playground.outcome).toHaveText("2 proved, 1 refuted");
  await playground.button("Apply").click();
  await expect(playground.outcome).toHaveText("3 proved");
  await expect(playground.editor).toContainText("%r = sub 0, %x; éName: halve");
  await expect(playground.editor).toContainText("; keptName: negate");
});

test("a pair shows each read of undef, and is repaired", async ({ playground, page }) => {
  await playground.openExample("An undef that is read twice");
  await expect(page.locator("tr.read").last()).toContainText("reads %x");
  await playground.button("Apply").click();
  await expect(playground.outcome).toHaveText("1 proved");
  await expect(playground.editor).toContainText("freeze");
});

test("the bits that differ are marked", async ({ playground, page }) => {
  await playground.open(pair("i8", "add i8 0, 5", "add i8 0, -124"));
  await expect(page.locator(".bits")).toHaveText(["00000101", "10000100"]);
  await expect(page.locator(".bits mark")).toHaveText(["0", "1", "1", "0"]);
});

test("the lane that differs is marked", async ({ playground, page }) => {
  await playground.openExample("One wrong lane");
  await expect(page.locator(".lanes mark")).toHaveCount(2);
  await expect(page.locator(".lanes td:nth-of-type(3) mark")).toHaveCount(2);
  await expect(page.getByRole("table", { name: "Lane 2" })).toBeVisible();
});

test("the byte that differs is shown", async ({ playground, page }) => {
  await playground.openExample("A merged store");
  await expect(page.getByRole("table", { name: /^Byte \d+ of block/ }).locator("mark")).toHaveCount(
    4,
  );
});

test("options change the proof, which says what it assumes", async ({ playground, page }) => {
  await playground.open("%r = mul %x, 2\n  =>\n%r = add %x, %x\n");
  await expect(playground.outcome).toHaveText("1 refuted");
  await playground.button("Options").click();
  await page.getByLabel("Inputs may be undef").uncheck();
  await page.getByLabel("Widths of rules").fill("4-8");
  await expect(page.getByRole("heading", { name: "proved for widths 4-8" })).toBeVisible();
  await expect(playground.panel).toContainText("no input is undef");
});

test("what needs Z3 is unknown, and names the command", async ({ playground }) => {
  const rule = "%a = udiv i32 %x, %y\n%r = udiv %a, %z\n  =>\n%b = udiv %x, %z\n%r = udiv %b, %y\n";
  await playground.open(rule, { poisonInputs: false });
  await expect(playground.outcome).toHaveText("1 unknown");
  await expect(playground.panel).toContainText("only Z3 could decide this");
  await playground.button("Copy the command").click();
  await expect
    .poll(() => playground.clipboard())
    .toBe("alive-rs verify rules.opt --timeout 3600 --disable-poison-input");
});
