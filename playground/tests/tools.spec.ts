import { expect } from "@playwright/test";

import { test } from "./support/fixtures";
import { run } from "./support/program";
import { fileText, RIGHT_RULE, WRONG_RULE } from "./support/texts";

test("an example is generalized to a rule, which is proved", async ({ playground, page }) => {
  await playground.openExample("Constants to generalize");
  await playground.openTab("Generalize");
  await playground.button("Open in the editor").click();
  await expect(playground.editor).toContainText(/Pre:.*\bC/);
  await expect(playground.editor).not.toContainText("i8");
  await expect(page.locator(".summary")).toHaveText("Rules1 proved");
});

test("a proved rule loses a needless precondition", async ({ playground, page }) => {
  await playground.open("Pre: C != 0\n%r = sub %x, C\n  =>\n%r = add %x, -C\n");
  await playground.openTab("Generalize");
  await page.locator(".change", { hasText: "C != 0" }).first().getByRole("button").click();
  await expect(playground.editor).not.toContainText("Pre:");
  await expect(playground.outcome).toHaveText("1 proved");
});

test("a rule runs on pasted IR", async ({ playground, page }) => {
  await playground.open(RIGHT_RULE);
  await playground.openTab("Run on IR");
  const module = page.getByRole("textbox", { name: "IR to run the rules on" });
  const ir =
    "define i32 @f(i32 %v) {\n  %n = xor i32 %v, -1\n  %r = add i32 %n, 1\n  ret i32 %r\n}";
  await playground.paste(ir, module);
  await expect(playground.output).toContainText("sub i32 0, %v");
  await expect(page.getByLabel("Remarks")).toContainText("input.ll:3: negate");

  await playground.paste(ir.replace("%n, 1", "%missing, 1"), module);
  await expect(module.locator(".cm-lintRange-error")).toHaveText("%missing");
});

for (const [tab, flags] of Object.entries({
  "C++": ["--to", "cpp"],
  "Pull request": ["--format", "markdown"],
  Convert: [],
})) {
  test(`the tab ${tab} gives what the command line does`, async ({ playground }) => {
    await playground.open(RIGHT_RULE);
    await playground.openTab(tab);
    expect(await playground.copyOutput()).toBe(run(["convert", "-", ...flags], RIGHT_RULE));
  });
}

test("the lit tests are saved as a file, whose checks hold", async ({ playground, page }) => {
  await playground.open(RIGHT_RULE);
  await playground.openTab("Lit tests");
  const download = page.waitForEvent("download", { timeout: 0 });
  await playground.button("Save fold.ll").click();
  const tests = fileText(await (await download).path());
  expect(tests).toContain("CHECK-NEXT");
  expect(run(["lit", "-", "--timeout", "3600"], tests)).toMatch(/^ok: \d+ proved/m);
});

test("a wrong rule gets no C++", async ({ playground }) => {
  await playground.open(WRONG_RULE);
  await playground.openTab("C++");
  await expect(playground.panel).toContainText("only a proved rule is taken");
  await expect(playground.output).toHaveCount(0);
});
