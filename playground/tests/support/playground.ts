// The page as a user handles it.

import { expect, type Locator, type Page } from "@playwright/test";

import { toFragment } from "../../src/work/link";
import { DEFAULT_OPTIONS, type Options } from "../../src/work/work";

/** So long that no verdict hangs on the machine's speed. */
export const AMPLE_SECONDS = 3600;

export class Playground {
  readonly editor: Locator;
  readonly outcome: Locator;
  readonly panel: Locator;
  readonly output: Locator;
  readonly notice: Locator;

  constructor(
    readonly page: Page,
    readonly url: string,
  ) {
    this.editor = page.getByRole("textbox", { name: "Rules or IR" });
    this.outcome = page.getByRole("status", { name: "Outcome" });
    this.panel = page.getByRole("tabpanel");
    this.output = page.getByRole("textbox", { name: "Output" });
    this.notice = page.getByRole("alert");
  }

  /** Loads the page anew, from a link to `text`. */
  async open(text: string, options: Partial<Options> = {}): Promise<void> {
    const all = { ...DEFAULT_OPTIONS, seconds: AMPLE_SECONDS, ...options };
    await this.page.goto("about:blank");
    await this.page.goto(this.url + (await toFragment({ text, module: "", options: all })));
  }

  async openExample(title: string): Promise<void> {
    await this.open("");
    await this.page.getByLabel("Examples").selectOption(title);
  }

  /** Pastes over all the text. */
  async paste(text: string, editor = this.editor): Promise<void> {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+v");
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name }).first();
  }

  async openTab(name: string): Promise<void> {
    await this.page.getByRole("tab", { name }).click();
  }

  clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The whole output of the open tab, of which the page holds only the lines in sight. */
  async copyOutput(): Promise<string> {
    await this.page.getByRole("button", { name: "Copy", exact: true }).click();
    await expect(this.button("Copied")).toBeVisible();
    return this.clipboard();
  }

  /** Waits for the check to end, and gives the verdicts in the order of the text. */
  async verdicts(): Promise<string[]> {
    await expect(this.outcome).toHaveText(/^\d+ |^not checked/, { timeout: 0 });
    const rows = this.panel.getByRole("option").locator("> :first-child");
    const shown = (await rows.count()) > 0 ? rows : this.panel.locator("h2 b");
    return (await shown.allTextContents()).map((text) => text.replace(/^\W+/, ""));
  }
}
