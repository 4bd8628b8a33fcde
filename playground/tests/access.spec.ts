import { expect, type Locator, type Page } from "@playwright/test";

import { test } from "./support/fixtures";
import { RIGHT_RULE, WRONG_RULE } from "./support/texts";

async function tabTo(page: Page, target: Locator): Promise<void> {
  await expect(target).toBeVisible();
  const hasFocus = (): Promise<boolean> => target.evaluate((it) => it === document.activeElement);
  for (let presses = 0; presses < 20 && !(await hasFocus()); presses++) {
    await page.keyboard.press("Tab");
  }
  await expect(target).toBeFocused();
}

test("the keyboard alone picks a result, repairs it and opens a tab", async ({
  playground,
  page,
}) => {
  await playground.open(`${WRONG_RULE}\n${RIGHT_RULE}`);
  await expect(playground.outcome).toHaveText("1 refuted, 1 proved");
  await tabTo(page, playground.editor);
  await tabTo(page, page.getByRole("listbox"));
  await page.keyboard.press("ArrowDown");
  await expect(page.locator(".verdict")).toContainText("negate");
  await page.keyboard.press("ArrowUp");
  await tabTo(page, playground.button("Apply"));
  await page.keyboard.press("Enter");
  await expect(playground.outcome).toHaveText("2 proved");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("End");
  await expect(playground.output).toContainText("define");
});

test("the colours follow the system", async ({ playground, page }) => {
  await playground.open(RIGHT_RULE);
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(20, 23, 29)");
  await expect(page.locator(".cm-gutters")).toHaveCSS("background-color", "rgb(20, 23, 29)");
});

test("nothing is wider than a phone", async ({ playground, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await playground.openExample("One wrong lane");
  await expect(page.locator(".lanes")).toBeVisible();
  const overflow = (it: Element): number => it.scrollWidth - it.clientWidth;
  expect(await page.locator("html").evaluate(overflow)).toBe(0);
  expect(await playground.panel.evaluate(overflow)).toBe(0);
});
