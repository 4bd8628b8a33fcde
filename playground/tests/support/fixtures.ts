// Every test also fails on an uncaught error, and on any attempt to reach another host.

import { test as base, expect } from "@playwright/test";

import { Playground } from "./playground";
import { serveSite } from "./site";

export const test = base.extend<{ playground: Playground }, { site: string }>({
  site: [
    // Playwright reads from this pattern which fixtures are needed.
    // eslint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const server = await serveSite();
      await use(server.url);
      await server.close();
    },
    { scope: "worker" },
  ],
  playground: async ({ page, context, site }, use) => {
    const faults: string[] = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("request", (request) => {
      if (!request.url().startsWith(site)) faults.push(`asked for ${request.url()}`);
    });
    context.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    await use(new Playground(page, site));
    expect(faults).toEqual([]);
  },
});
