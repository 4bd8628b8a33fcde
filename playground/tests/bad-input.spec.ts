import { expect } from "@playwright/test";

import { test } from "./support/fixtures";
import { pair, RIGHT_RULE } from "./support/texts";

test("an error is marked in place, and hides no other rule", async ({ playground, page }) => {
  await playground.open(`${RIGHT_RULE}\nName: typo\n%r = addd %x, 0\n  =>\n%r = %x\n`);
  await expect(playground.outcome).toHaveText("1 proved, 1 error");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("addd");
  await playground.button("line 8").click();
  await page.keyboard.press("Delete");
  await expect(playground.editor).toContainText("%r = ddd");
});

test("a mark keeps its place after wide characters", async ({ playground, page }) => {
  await playground.open(pair("i8", "add i8 %x, %y", "add i8 %x, 1").replaceAll("%x", '%"é🙂"'));
  await expect(page.locator(".cm-lintRange-error")).toHaveText("%y");
});

for (const [what, text, message] of [
  ["a lone function", "define void @f() {\n  ret void\n}\n", "no pair of functions found"],
  ["only a comment", "; nothing", "no rule found"],
  ["binary data", "BC\0\0\x01\ud800", "it is binary"],
  ["deep nesting", `Pre: ${"(".repeat(100_000)}\n%r = %x\n=>\n%r = %x`, /nest/],
] as const) {
  test(`${what} gets a message`, async ({ playground }) => {
    await playground.open(text);
    await expect(playground.panel.locator(".messages")).toContainText(message);
  });
}

test("the deepest nesting that is allowed has room", async ({ playground }) => {
  const constant = `${"(".repeat(190)}C${")".repeat(190)}`;
  await playground.open(`%r = add %x, C\n=>\n%r = add %x, ${constant}`);
  await expect(playground.outcome).toHaveText("1 proved");
});

test("the largest alignment fits a 32-bit prover", async ({ playground }) => {
  const define = (name: string, result: string): string => `define i8 @${name}(ptr %p, ptr %q) {
  store i8 1, ptr %p, align 4294967296
  %v = load i8, ptr %q, align 4294967296
  ret i8 ${result}
}\n`;
  await playground.open(define("src", "%v") + define("tgt", "1"));
  expect(await playground.verdicts()).toEqual(["refuted"]);
});

test("a bad option gets a message", async ({ playground }) => {
  await playground.open(RIGHT_RULE, { widths: "wide" });
  await expect(playground.panel).toContainText("in the option Widths");
});

test("a huge paste is refused, and the work stays", async ({ playground }) => {
  await playground.open(RIGHT_RULE);
  await playground.paste("%r = add %x, 1\n".repeat(400_000));
  await expect(playground.notice).toContainText("too long");
  await expect(playground.editor).toContainText("negate");
  await expect(playground.outcome).toHaveText("1 proved");
});

test("thousands of results are all counted", async ({ playground }) => {
  await playground.open("Name: broken\n%r = ?\n=>\n%r = 0\n\n".repeat(5000));
  await expect(playground.outcome).toHaveText("5000 error");
  await expect(playground.panel).toContainText("1 to 200 of 5000");
});

test("markup in the text stays text", async ({ playground, page }) => {
  const markup = "<img src=x><b id=planted>";
  await playground.open(
    pair("i8", "add i8 %x, 1", "add i8 %x, 2").replaceAll("%x", `%"${markup}"`),
  );
  await expect(page.locator(".inputs")).toContainText(markup);
  await expect(page.locator("img[src=x], #planted")).toHaveCount(0);
  await playground.paste(RIGHT_RULE.replace("negate", markup));
  await expect(page.locator(".verdict")).toContainText(markup);
  await playground.openTab("Pull request");
  await expect(playground.output).toContainText(markup);
  await expect(page.locator("img[src=x], #planted")).toHaveCount(0);
});

test("a prover that does not load gets a message, and another try", async ({
  playground,
  page,
}) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  await playground.open(RIGHT_RULE);
  await expect(playground.panel).toContainText("The prover could not be loaded");
  await playground.editor.press("ControlOrMeta+Enter");
  await expect(playground.outcome).toHaveText("1 proved");
});
