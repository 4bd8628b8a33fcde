// All that a user has entered. A link holds it, and so does the browser between visits.

export interface Options {
  /** As in `--widths`. Empty for every width. */
  widths: string;
  seconds: number;
  undefInputs: boolean;
  poisonInputs: boolean;
}

export interface Work {
  /** Rules, or pairs of functions. */
  text: string;
  /** The IR to run the rules on. */
  module: string;
  options: Options;
}

export const DEFAULT_OPTIONS: Options = {
  widths: "",
  seconds: 10,
  undefInputs: true,
  poisonInputs: true,
};

/** The most characters in one text. All the shipped rules together have half as many. */
export const MAX_LENGTH = 1_000_000;

export const TOO_LONG =
  "That text is too long for this page, which takes a million characters. The command line has no such limit.";

/** Checks data from outside the page, and drops any fields that it does not know. */
export function asWork(data: unknown): Work | undefined {
  const { text, module, options } = fields(data);
  const { widths, seconds, undefInputs, poisonInputs } = fields(options);
  const isValid =
    isText(text) &&
    isText(module) &&
    isText(widths) &&
    typeof seconds === "number" &&
    typeof undefInputs === "boolean" &&
    typeof poisonInputs === "boolean";
  return isValid
    ? {
        text: text.replace(/\r\n?/g, "\n"),
        module: module.replace(/\r\n?/g, "\n"),
        options: { widths, seconds, undefInputs, poisonInputs },
      }
    : undefined;
}

function fields(data: unknown): Partial<Record<string, unknown>> {
  return typeof data === "object" && data !== null ? data : {};
}

function isText(data: unknown): data is string {
  return typeof data === "string" && data.length <= MAX_LENGTH;
}
