import { expect, test } from "@playwright/test";

import { bitGroups, conflicts } from "../src/results/values";

test("values have the bits of their encodings", () => {
  const encodings = [
    ["i1", "true", "1"],
    ["i6", "-2", "11 1110"],
    ["half", "0.1", "0 01011 1001100110"],
    ["half", "6e-8", "0 00000 0000000001"],
    ["half", "-inf", "1 11111 0000000000"],
    ["half", "nan(0xfe01)", "1 11111 1000000001"],
    ["half", "4110.0", "0 11011 0000000100"],
    ["bfloat", "-0.0", "1 00000000 0000000"],
    ["float", "1.0", `0 01111111 ${"0".repeat(23)}`],
    ["double", "1.7976931348623157e308", `0 11111111110 ${"1".repeat(52)}`],
    ["i8", "poison", undefined],
    ["float", "undef", undefined],
    ["ptr", "null", undefined],
  ] as const;
  for (const [type, text, bits] of encodings) {
    expect(bitGroups({ type, text })?.join(" "), `${type} ${text}`).toBe(bits);
  }
});

test("what the source may give is no conflict", () => {
  const clash = (source: string, target: string): boolean =>
    conflicts({ type: "i8", text: source }, { type: "i8", text: target });
  expect([clash("poison", "1"), clash("undef", "1"), clash("{1 | 2}", "2")]).not.toContain(true);
  expect([clash("1", "poison"), clash("undef", "poison"), clash("{1 | 2}", "3")]).not.toContain(
    false,
  );
});
