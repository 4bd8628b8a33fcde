import { defineConfig } from "vite";

export default defineConfig({
  // The site works in any folder of any host.
  base: "./",
  build: {
    license: { fileName: "licenses.txt" },
  },
  worker: { format: "es" },
  // The examples include files of rewrites/.
  server: { fs: { allow: [".", "../rewrites", "../docs/example"] } },
});
