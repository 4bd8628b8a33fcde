//! Targets that LLVM's loop passes make. They are right, so half of them get a further change.

use std::path::Path;
use std::process::Command;

use super::read::read_body;
use crate::oracle::generate::Generator;
use crate::oracle::print;
use crate::oracle::program::{Module, Pair};
use crate::support::run;

const PASSES: [&str; 14] = [
    "loop(loop-rotate)",
    "loop-mssa(licm)",
    "loop-mssa(loop-rotate,licm)",
    "loop-mssa(simple-loop-unswitch<nontrivial>)",
    "loop(indvars)",
    "loop(indvars,loop-deletion)",
    "loop(loop-reduce)",
    "loop-unroll",
    "simplifycfg",
    "jump-threading",
    "sroa",
    "gvn",
    "correlated-propagation",
    "instcombine<no-verify-fixpoint>",
];

/// Each makes `loop-unroll` act on a loop of any length.
const UNROLLINGS: [&[&str]; 3] = [
    &["-unroll-count=2"],
    &["-unroll-count=2", "-unroll-runtime"],
    &["-unroll-force-peel-count=1"],
];

impl Generator {
    pub fn optimized_pair(&mut self, opt: &Path) -> Pair {
        loop {
            let (_, source) = self.loop_source();
            let mut changes =
                Vec::from_iter((0..self.rng.u32(1..5)).map(|_| self.pick(&PASSES).to_string()));
            let mut command = Command::new(opt);
            command.args(["-S", "-passes", &changes.join(",")]).args(self.pick(&UNROLLINGS));
            let twice =
                Pair { source: source.clone(), target: source.clone(), changes: Vec::new() };
            let text = run(&mut command, print::files(&[twice]).concat()).expect_status(0).stdout;
            let Some(body) = read_body(&text, "@tgt_0(", &source) else { continue };
            let mut target = Module { body, ..source.clone() };
            // One of the same length is often the source under other names.
            let alike = target.body.steps.len() == source.body.steps.len();
            if !target.is_valid() || (alike && self.one_in(2)) {
                continue;
            }
            if self.one_in(2) {
                changes.extend((0..10).find_map(|_| self.try_change(&mut target)));
            }
            return self.either_way(Pair { source, target, changes });
        }
    }
}
