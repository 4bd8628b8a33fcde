import { expect } from "@playwright/test";

import { test } from "./support/fixtures";
import { RIGHT_RULE } from "./support/texts";

// Each of these takes seconds, so together they outlast the test on any machine.
const ENDLESS =
  "%a = udiv i32 %x, %y\n%r = udiv %a, %z\n=>\n%b = udiv %x, %z\n%r = udiv %b, %y\n\n".repeat(
    10_000,
  );

test("a long proof is stopped, and its worker ends", async ({ playground, page }) => {
  const started = page.waitForEvent("worker");
  await playground.open(`${RIGHT_RULE}\n${ENDLESS}`);
  await expect(playground.outcome).toHaveText(/checking [1-9]\d* of 10001/);
  const ended = (await started).waitForEvent("close", { timeout: 0 });
  await playground.button("Stop").click();
  await ended;
  await expect(playground.outcome).toHaveText(/stopped after \d+ of 10001/);
  await expect(playground.panel.getByRole("option").first()).toContainText("proved");

  await playground.button("Start again").click();
  await expect(playground.outcome).toHaveText(/checking/);
});

test("an edit takes the place of a long proof", async ({ playground }) => {
  await playground.open(ENDLESS);
  await expect(playground.outcome).toHaveText(/checking \d+ of/);
  await playground.paste(RIGHT_RULE);
  await expect(playground.outcome).toHaveText("1 proved");
});

test("the time limit holds", async ({ playground }) => {
  await playground.open("%r = fadd <20000 x float> %x, %y\n=>\n%r = fadd %y, %x", {
    seconds: 1e-6,
  });
  await expect(playground.panel).toContainText("time ran out");
});
