// Inputs that several tests use.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";

import { ROOT } from "./site";

export function fileText(path: string): string {
  return readFileSync(resolve(ROOT, path), "utf8");
}

export const RIGHT_RULE = `Name: negate
%not = xor %x, -1
%r = add %not, 1
  =>
%r = sub 0, %x
`;

export const WRONG_RULE = `Name: halve
%r = sdiv i8 %x, 2
  =>
%r = ashr %x, 1
`;

export function pair(type: string, source: string, target: string): string {
  const define = (name: string, code: string): string =>
    `define ${type} @${name}(${type} %x) {\n  %r = ${code}\n  ret ${type} %r\n}\n`;
  return `${define("src", source)}\n${define("tgt", target)}`;
}
