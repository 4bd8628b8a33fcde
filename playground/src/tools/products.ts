// What each job that makes a text is good for.

import type { Product } from "./tool";

export const PRODUCTS = {
  generalize: {
    about: "A proved rule for each pair, with its constants and widths set free.",
    language: "llvm",
    fileName: "general.opt",
  },
  optimize: {
    about: "The rules fire only at types for which they are proved.",
    language: "llvm",
    fileName: "output.ll",
  },
  cpp: {
    about: "A function for InstCombine from each proved rule.",
    language: "cpp",
    fileName: "fold.cpp",
  },
  lit: {
    about: "A lit test with CHECK lines for each proved rule.",
    language: "llvm",
    fileName: "fold.ll",
  },
  "pull-request": {
    about: "Each proved rule and its proof, as Markdown for a pull request.",
    language: "plain",
    fileName: "description.md",
  },
  toPairs: {
    about: "Each rule at one width, as the @src and @tgt functions that Alive2 reads too.",
    language: "llvm",
    fileName: "pair.ll",
  },
  toRules: {
    about: "Each pair as a rule with the same constants.",
    language: "llvm",
    fileName: "rules.opt",
  },
} satisfies Record<string, Product>;
