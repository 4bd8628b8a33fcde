// The menu of examples. The patches are the very files that the command line ships.

import setMissingBits from "../../../docs/example/set-missing-bits.ll?raw";
import fnegSelect from "../../../rewrites/patches/amdgpu-fneg-select.opt?raw";
import maskedMerge from "../../../rewrites/patches/masked-merge.opt?raw";
import extendedSelect from "../../../rewrites/patches/select-of-extended-bool.opt?raw";
import gatherIndex from "../../../rewrites/patches/sve-gather-scatter-index.opt?raw";
import disjointConstant from "../../../rewrites/patches/xor-gep-offset/disjoint-constant.opt?raw";
import dominatingXor from "../../../rewrites/patches/xor-gep-offset/dominating-xor.opt?raw";
import splitGep from "../../../rewrites/patches/xor-gep-offset/split-gep.opt?raw";
import wrongXors from "../../../rewrites/patches/xor-gep-offset/wrong.opt?raw";
import xorMistake from "../../examples/dominating-xor-mistake.opt?raw";
import xorModule from "../../examples/dominating-xor.ll?raw";
import everyPredicate from "../../examples/every-predicate.opt?raw";
import maskedCompare from "../../examples/masked-compare.ll?raw";
import mergedStore from "../../examples/merged-store.ll?raw";
import signedZero from "../../examples/signed-zero.ll?raw";
import undefReadTwice from "../../examples/undef-read-twice.ll?raw";
import vectorLane from "../../examples/vector-lane.ll?raw";

export interface Example {
  title: string;
  text: string;
  /** IR on which its rules fire. */
  module?: string;
}

export const FIRST_EXAMPLE = {
  title: "The dominating-xor mistake",
  text: xorMistake,
  module: xorModule,
} satisfies Example;

export const EXAMPLES: Record<string, Example[]> = {
  "Find the mistake": [
    FIRST_EXAMPLE,
    { title: "One wrong lane", text: vectorLane },
    { title: "The sign of zero", text: signedZero },
    { title: "An undef that is read twice", text: undefReadTwice },
    { title: "A merged store", text: mergedStore },
  ],
  "From an example to a patch": [
    { title: "Constants to generalize", text: maskedCompare },
    { title: "Set the missing bits", text: setMissingBits },
    { title: "One rule for every predicate", text: everyPredicate },
  ],
  "Five LLVM patches": [
    {
      title: "A xor in an address",
      text: [disjointConstant, dominatingXor, splitGep, wrongXors].join("\n"),
      module: xorModule,
    },
    { title: "The index of a gather or scatter", text: gatherIndex },
    { title: "Masked merge", text: maskedMerge },
    { title: "Negation and select on AMDGPU", text: fnegSelect },
    { title: "A select of an extended value", text: extendedSelect },
  ],
};
