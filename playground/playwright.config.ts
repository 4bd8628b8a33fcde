import { defineConfig } from "@playwright/test";

import { LAUNCH_OPTIONS } from "./tests/support/browser";

// The limits only end a test that hangs. No test depends on how fast the machine is.
const HANG_MILLISECONDS = 300_000;

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/playground/test-results",
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  reporter: "list",
  timeout: 2 * HANG_MILLISECONDS,
  expect: { timeout: HANG_MILLISECONDS },
  use: {
    launchOptions: LAUNCH_OPTIONS,
    permissions: ["clipboard-read", "clipboard-write"],
    screenshot: "only-on-failure",
    viewport: { width: 1280, height: 800 },
  },
});
