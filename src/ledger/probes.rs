//! Fails when an instruction's meaning changes and `semantics::VERSION` does not, since recorded
//! proofs would then outlive what they proved.
//!
//! Each line of the data file is a fingerprint and a probe, with ` // ` between the probe's lines.
//! The fingerprint of a whole rule is its verdict. That of a source is a digest of its values on a
//! fixed series of inputs, which a mere change of the encoding leaves alone.

use std::fs;

use crate::ir::{Bits, DataLayout};
use crate::rule::{Rule, Typing};
use crate::semantics::{LaneModel, VERSION};
use crate::syntax::parse_rules;
use crate::term::{Model, Simplification, TermOp, WidthAssignment};
use crate::verify::{Encoder, Options, Refinement, Setting, verify_rule};

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ledger/meanings.txt");
const NEW: &str = "new";

fn fingerprint(probe: &str) -> String {
    let parse =
        |text: &str| parse_rules(&text.replace(" // ", "\n")).remove(0).single().expect(probe);
    match probe.contains("=>") {
        true => verify_rule(&parse(probe), &Options::default()).verdict.to_string(),
        false => {
            super::digest(&values(&parse(&format!("{probe} // => // %r = poison"))))[..8].into()
        }
    }
}

fn values(rule: &Rule) -> String {
    let typing = rule.types.choose_near(&Typing::default(), 4).unwrap();
    let setting =
        Setting { lanes: LaneModel::VScale(1), ..Setting::new(typing, DataLayout::default()) };
    let options = Options { undef_inputs: false, ..Options::default() };
    let mut encoder = Encoder::new(rule, &setting, &options, Simplification::Local);
    let obligations = encoder.obligations().unwrap();
    let result = encoder.value(rule.source.root).unwrap().terms();
    let Refinement { machine, source_defined, .. } =
        Refinement::new(encoder.machine, obligations, None);
    let (terms, roots) = (&machine.terms, [&[source_defined], &result[..]].concat());

    let (mut random, mut seen) = (fastrand::Rng::with_seed(1), String::new());
    for _ in 0..300 {
        let mut model = Model::default();
        for scalar in machine.inputs.iter().flat_map(|input| &input.scalars) {
            let width = terms.width(scalar.bits).under(&WidthAssignment::new());
            // The top bits reach a float's zeros, infinities and NaNs.
            let top = Bits::ones(width).shl(width - random.u32(..=width.min(10)));
            let choices = [Bits::new(width, random.u64(..)), top.lshr(1).and(&top), top];
            let poison = Bits::from_bool(random.u8(..10) == 0);
            for (term, value) in
                [(scalar.bits, choices[random.usize(..3)].clone()), (scalar.poison, poison)]
            {
                if let TermOp::Var(symbol) = terms.op(term) {
                    model.variables.insert(*symbol, value);
                }
            }
        }
        let values = terms.evaluate(&roots, &model);
        let lanes = values[1..].chunks(2).filter(|_| !values[0].is_zero());
        seen.extend(lanes.map(|lane| {
            if lane[1].is_zero() { format!("{},", lane[0].unsigned()) } else { "poison,".into() }
        }));
        seen.push('\n');
    }
    seen
}

#[test]
fn a_change_of_meaning_raises_the_version() {
    let data = fs::read_to_string(DATA).unwrap();
    let (header, probes) = data.split_once('\n').unwrap();
    let mut fresh = format!("semantics {VERSION}\n");
    let is_raised = header != fresh.trim_end();
    for line in probes.lines() {
        let (old, probe) = line.split_once(' ').unwrap();
        let now = fingerprint(probe);
        assert!(
            is_raised || old == NEW || old == now,
            "`{probe}` changed its meaning: raise semantics::VERSION"
        );
        fresh += &format!("{now} {probe}\n");
    }
    if std::env::var_os("ALIVE_RS_BLESS").is_some() {
        fs::write(DATA, fresh).unwrap();
    } else {
        assert!(data == fresh, "run this test with ALIVE_RS_BLESS=1, and record proofs/ again");
    }
}
