// Colours for rules and IR, which share their instructions, and for the C++ that is made of them.
// Only the shape of a word counts here. What it means is for the prover's parser to say.

import { StreamLanguage, type StringStream } from "@codemirror/language";

export type Language = "llvm" | "cpp" | "plain";

type Patterns = [pattern: RegExp, token: string | null][];

const STRING: Patterns[number] = [/^"[^"]*"?/, "string"];
const NUMBER: Patterns[number] = [/^-?\d[\w.]*(?:(?<=e)[-+]\d+)?/, "number"];

const LLVM: Patterns = [
  [/^;.*/, "comment"],
  [/^Name:.*/, "heading"],
  [/^Origin:.*/, "meta"],
  [/^(?:Pre|For|Expect|Widths|Lanes|When|Requires):|^=>/, "strong"],
  [/^%(?:[-\w.$]+|"[^"]*")/, "variableName"],
  [/^@(?:[-\w.$]+|"[^"]*")/, "propertyName"],
  // Metadata and attribute groups, but not the negation of a test.
  [/^[!#][a-z\d_.]+(?![\w(])/, "meta"],
  // Without a bound, a long line of dots would be scanned again at each one.
  [/^[\w.]{1,200}:/, "labelName"],
  STRING,
  NUMBER,
  [/^(?:C\d*|true|false|undef|poison|null|zeroinitializer|nan|inf)\b/, "atom"],
  [/^(?:i\d+|half|bfloat|float|double|fp128|ptr|void|label|vscale|x|N|Ty\w*)\b/, "typeName"],
  [/^[A-Za-z_]\w*(?=\()/, "propertyName"],
  [/^[a-z_][\w.]*/, "keyword"],
  [/^\w+/, null],
];

const CPP: Patterns = [
  [/^\/\/.*/, "comment"],
  STRING,
  NUMBER,
  [/^(?:auto|bool|const|else|for|if|return|static|unsigned|using|void)\b/, "keyword"],
  [/^(?:true|false|nullptr)\b/, "atom"],
  [/^\w+(?=\()/, "propertyName"],
  [/^\w+/, null],
];

function define(patterns: Patterns, comment?: string): StreamLanguage<unknown> {
  return StreamLanguage.define({
    languageData: { commentTokens: { line: comment } },
    token(stream: StringStream): string | null {
      const found = patterns.find(([pattern]) => stream.match(pattern));
      if (!found) stream.next();
      return found?.[1] ?? null;
    },
  });
}

export const LANGUAGES: Record<Language, StreamLanguage<unknown>> = {
  llvm: define(LLVM, ";"),
  cpp: define(CPP, "//"),
  plain: define([[/^.+/, null]]),
};
