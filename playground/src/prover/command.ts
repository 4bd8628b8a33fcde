// The command that does a job with Z3 and without the limits of a browser.

import { DEFAULT_OPTIONS } from "../work/work";
import { type InputFile, MODULE_FILE, type Request } from "./protocol";

export function commandFor({ job, options }: Request, { name, holds }: InputFile): string {
  const when = (condition: boolean, flag: string): string => (condition ? ` ${flag}` : "");
  const timeout = when(options.seconds !== DEFAULT_OPTIONS.seconds, `--timeout ${options.seconds}`);
  const prover =
    timeout +
    when(!options.undefInputs, "--disable-undef-input") +
    when(!options.poisonInputs, "--disable-poison-input");
  // The list may come from a stranger's link, and the command goes into a shell.
  const list = options.widths.replace(/[^\d,-]/g, "");
  const widths = when(list !== "", `--widths ${list}`);
  const forRules = holds === "rules";
  const command = {
    check: forRules ? `verify ${name}${widths}${prover}` : `tv ${name}${prover}`,
    repair: forRules ? `infer ${name}${widths}${prover}` : `tv ${name}${prover}`,
    generalize: `generalize ${name}${prover}`,
    convert: `convert ${name}`,
    optimize: forRules
      ? `opt ${MODULE_FILE} --rules ${name} --explain`
      : `convert ${name} | alive-rs opt ${MODULE_FILE} --rules - --explain`,
    cpp: `convert ${name} --to cpp${timeout}`,
    lit: `convert ${name} --to lit${timeout}`,
    "pull-request": `convert ${name} --format markdown${timeout}`,
  }[job.name];
  return `alive-rs ${command}`;
}
