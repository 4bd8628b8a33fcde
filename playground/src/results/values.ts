// Takes apart the values of a counterexample, such as `i4 -8` and `<2 x half> <1.0, poison>`.

export interface Scalar {
  type: string;
  text: string;
}

/** How many bits the exponent and the fraction have. */
const FLOATS: Partial<Record<string, [number, number]>> = {
  half: [5, 10],
  bfloat: [8, 7],
  float: [8, 23],
  double: [11, 52],
};

const SCALAR_TYPE = String.raw`\w+(?: addrspace\(\d+\))?`;
const VECTOR = new RegExp(String.raw`^<(?:vscale x )?\d+ x (${SCALAR_TYPE})> <(.*)>$`);
const SCALAR = new RegExp(`^(${SCALAR_TYPE}) (.*)$`);

export function lanesOf(value: string): Scalar[] | undefined {
  const [, type, lanes] = VECTOR.exec(value) ?? [];
  return type === undefined ? undefined : lanes?.split(", ").map((text) => ({ type, text }));
}

export function scalarOf(value: string): Scalar | undefined {
  const [, type, text] = SCALAR.exec(value) ?? [];
  return type === undefined || text === undefined ? undefined : { type, text };
}

/** Without a vector's type, which the instruction beside it shows. */
export function brief(value: string): string {
  const lanes = VECTOR.exec(value)?.[2];
  return lanes === undefined ? value : `<${lanes}>`;
}

export function untyped(value: string): string {
  return scalarOf(value)?.text ?? brief(value);
}

/** Whether the target may not give `target` where the source gives `source`. */
export function conflicts(source: Scalar, target: Scalar): boolean {
  if (source.text === "poison" || source.text === target.text) return false;
  if (source.text === "undef") return target.text === "poison";
  return !/^\{(.*)\}$/.exec(source.text)?.[1]?.split(" | ").includes(target.text);
}

/** The bits from the highest down, in nibbles or a float's fields. Poison and pointers have none. */
export function bitGroups({ type, text }: Scalar): string[] | undefined {
  const float = FLOATS[type];
  if (float) {
    const [exponent, fraction] = float;
    const bits = encodeFloat(text, exponent, fraction)
      ?.toString(2)
      .padStart(1 + exponent + fraction, "0");
    return bits === undefined
      ? undefined
      : [bits.slice(0, 1), bits.slice(1, 1 + exponent), bits.slice(1 + exponent)];
  }
  const width = Number(/^i(\d+)$/.exec(type)?.[1]);
  const digits = { true: "1", false: "0" }[text] ?? text;
  if (!width || !/^-?\d+$/.test(digits)) return undefined;
  const bits = BigInt.asUintN(width, BigInt(digits)).toString(2).padStart(width, "0");
  const first = width % 4 || 4;
  return [bits.slice(0, first), ...(bits.slice(first).match(/.{4}/g) ?? [])];
}

function encodeFloat(text: string, exponentBits: number, fractionBits: number): bigint | undefined {
  const nan = /^nan\((0x[\da-f]+)\)$/.exec(text)?.[1];
  if (nan !== undefined) return BigInt(nan);
  const size = Math.abs(Number(text.replace("inf", "Infinity")));
  if (Number.isNaN(size)) return undefined;
  const sign = BigInt(text.startsWith("-")) << BigInt(exponentBits + fractionBits);
  const bias = 2 ** (exponentBits - 1) - 1;
  if (size === Infinity) return sign | (BigInt(2 * bias + 1) << BigInt(fractionBits));
  // The logarithm rounds up just below a power of two.
  const guess = Math.floor(Math.log2(size));
  const exponent = Math.max(2 ** guess > size ? guess - 1 : guess, 1 - bias);
  const scaled = (size / 2 ** exponent) * 2 ** fractionBits;
  // A tie goes to the even neighbour.
  const significand = scaled % 2 === 0.5 ? Math.floor(scaled) : Math.round(scaled);
  // The hidden bit, which a subnormal lacks, adds the last 1 to the exponent.
  return sign | ((BigInt(exponent + bias - 1) << BigInt(fractionBits)) + BigInt(significand));
}
