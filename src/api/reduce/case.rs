//! A case on its way to being small, and the test of whether it still has its fault.

use std::sync::Arc;
use std::time::Duration;

use web_time::Instant;

use crate::api::Pipeline;
use crate::api::pairs::{Input, Pair};
use crate::api::passes::is_same;
use crate::api::tv::Settings;
use crate::convert::reduce::{
    Callees, Change, Cut, PAIR_NAMES, Stage, Trace, constant_of, cuts_of_function, cuts_of_pair,
    excerpt, joined, redrafted,
};
use crate::files::SourceFile;
use crate::ir::{Function, Op, ValueRef};
use crate::semantics::Definition;
use crate::solve::Limit;
use crate::syntax::ll::entity::patched;
use crate::term::is_interrupted;
use crate::verify::{
    Concrete, Counterexample, Mismatch, Options, Outcome, TypedValue, Unroll, Verdict,
    verify_functions,
};

/// An attempt may take this many times as long as the first refutation did, and at least so long.
const PATIENCE: (u32, Duration) = (3, Duration::from_secs(1));

/// Instructions, edges, parameters and bytes. Each cut that is kept makes this less.
pub type Size = [usize; 4];

#[derive(Clone)]
pub struct Case {
    /// Has the functions that are cut.
    input: Arc<Input>,
    /// The source; and the target, unless a pass makes it.
    names: Vec<String>,
    example: Counterexample,
    /// Where both sides are cut, the value of each parameter in the first counterexample.
    pins: Vec<Option<Concrete>>,
    pub size: Size,
    /// A module with `@src` and `@tgt`, which is refuted.
    pub written: String,
    /// Of those two.
    pub instructions: [usize; 2],
}

#[derive(Clone)]
pub struct Judge<'a> {
    pipeline: Option<Pipeline<'a>>,
    callees: Callees,
    options: Options,
    unroll: Unroll,
    /// The first pair is refuted only with an undef input.
    needs_undef: bool,
    /// For one refutation.
    time: Duration,
    pub deadline: Instant,
}

/// The source's module with no more than the source needs.
pub fn source_alone(pair: &Pair, callees: Callees) -> String {
    let [(input, source), _] = pair.sides();
    excerpt(input.file.text(), &[&source.name], callees)
}

/// Both sides as they are, in one module.
pub fn side_by_side(pair: &Pair) -> String {
    joined(pair.sides().map(|(input, function)| (input.file.text(), &*function.name)))
}

fn parsed(text: String) -> Option<Input> {
    let input = Input::parse(SourceFile::new("the reduced case", text)).ok()?;
    input.module.malformed.is_empty().then_some(input)
}

fn definition<'a>(input: &'a Input, name: &str) -> Option<Definition<'a>> {
    Some(Definition { module: &input.module, function: input.definition(name)? })
}

fn pair_in(input: &Input) -> Option<[Definition<'_>; 2]> {
    Some([definition(input, PAIR_NAMES[0])?, definition(input, PAIR_NAMES[1])?])
}

fn size_of(input: &Input, names: &[String]) -> Size {
    let functions = || names.iter().filter_map(|name| input.definition(name));
    let instructions = || functions().flat_map(|function| &function.instructions);
    let edges = instructions().filter(|it| it.op != Op::Phi).map(|it| it.blocks.len());
    let parameters = functions().map(|function| function.parameters.len());
    [instructions().count(), edges.sum(), parameters.sum(), input.file.text().len()]
}

/// The function with constants in place of its parameters.
fn pinned(function: &Function, pins: &[Option<Concrete>]) -> Function {
    let mut function = function.clone();
    for operand in function.instructions.iter_mut().flat_map(|it| &mut it.operands) {
        if let ValueRef::Parameter(at) = operand.value
            && let Some(constant) = pins.get(at as usize).and_then(|pin| constant_of(pin.as_ref()?))
        {
            operand.value = ValueRef::Constant(constant);
        }
    }
    function
}

impl Case {
    pub fn cuts(&self, stage: Stage) -> Vec<Cut> {
        let steps = [&self.example.source, &self.example.target];
        let traces = self.names.iter().zip(steps).filter_map(|(name, steps)| {
            Some(Trace::new(self.input.definition(name)?, &self.example, steps))
        });
        match <[Trace; 2]>::try_from(traces.collect::<Vec<_>>()) {
            Ok(both) => cuts_of_pair(&both, self.example.kind, stage),
            Err(source) => source.iter().flat_map(|it| cuts_of_function(it, stage)).collect(),
        }
    }
}

impl<'a> Judge<'a> {
    /// One that cuts both sides.
    pub fn new(pair: &Pair, settings: &Settings, deadline: Instant) -> Judge<'a> {
        let Unroll { source, target } = settings.unroll;
        let unroll = if pair.is_reversed {
            Unroll { source: target, target: source }
        } else {
            settings.unroll
        };
        let time = match settings.options.limit {
            Limit::Time(time) | Limit::StepsOrTime(_, time) => time,
            Limit::Steps(_) => Duration::MAX,
        };
        // To sort each refutation costs time, and matters here only if some are excused.
        let excused = settings.options.excused.clone().filter(|it| !it.is_empty());
        let options = Options { emit_smt: false, excused, ..settings.options.clone() };
        let mut judge = Judge {
            pipeline: None,
            callees: Callees::Declared,
            options,
            unroll,
            needs_undef: false,
            time,
            deadline,
        };
        // Passes have many faults with undef. A case that needs none must not drift to those.
        for undef_inputs in
            [false, true].into_iter().filter(|&it| settings.options.undef_inputs || !it)
        {
            judge.options.undef_inputs = undef_inputs;
            let started = Instant::now();
            if let Some(example) = judge.refute(pair.definitions()) {
                let is_undef = |(_, input): &(_, TypedValue)| input.value == Concrete::Undef;
                judge.needs_undef = example.inputs.iter().any(is_undef);
                judge.time = time.min((started.elapsed() * PATIENCE.0).max(PATIENCE.1));
                break;
            }
        }
        judge
    }

    /// One that has `pipeline` make each target.
    pub fn rerunning<'b>(&self, pipeline: Option<Pipeline<'b>>, callees: Callees) -> Judge<'b> {
        let Judge { unroll, needs_undef, time, deadline, .. } = *self;
        Judge {
            pipeline,
            callees,
            options: self.options.clone(),
            unroll,
            needs_undef,
            time,
            deadline,
        }
    }

    pub fn is_over(&self) -> bool {
        is_interrupted() || Instant::now() >= self.deadline
    }

    fn refute(&self, sides: [Definition; 2]) -> Option<Counterexample> {
        self.validate(sides)?.counterexample
    }

    /// Absent once the time is over.
    fn validate(&self, [source, target]: [Definition; 2]) -> Option<Outcome> {
        let time = self.time.min(self.deadline.checked_duration_since(Instant::now())?);
        let options = Options { limit: Limit::Time(time), ..self.options.clone() };
        Some(verify_functions(source, target, &options, self.unroll).outcome)
    }

    /// The pair as it is, without the rest of its modules.
    pub fn case_of_pair(&self, pair: &Pair) -> Option<Case> {
        let [(_, source), _] = pair.sides();
        match self.pipeline {
            Some(pipeline) => {
                self.miscompiled(parsed(source_alone(pair, self.callees))?, &source.name, pipeline)
            }
            None => {
                let input = parsed(side_by_side(pair))?;
                let example = self.refute(pair_in(&input)?)?;
                let pins = example.inputs.iter().map(|(_, it)| Some(it.value.clone()));
                let count = source.parameters.len();
                self.still_wrong(input, pins.take(count).collect(), &example)
            }
        }
    }

    /// The case after a cut, if its size `is_wanted` and it still has its fault.
    pub fn after(
        &self,
        case: &Case,
        cut: &Cut,
        tidying: &[Change],
        is_wanted: impl Fn(Size) -> bool,
    ) -> Option<Case> {
        let input =
            self.changed(case, cut.changes.each_ref().map(|own| [own, tidying].concat()))?;
        if !is_wanted(size_of(&input, &case.names)) {
            return None;
        }
        if let Some(pipeline) = self.pipeline {
            return self.miscompiled(input, &case.names[0], pipeline);
        }
        if let Some(premise) = cut.premise.clone() {
            let other = self.changed(case, premise.map(|change| vec![change, Change::Sweep]))?;
            self.validate(pair_in(&other)?).filter(|it| it.verdict == Verdict::Proved)?;
        }
        let kept = (0..)
            .zip(&case.pins)
            .filter(|(at, _)| !cut.changes[0].contains(&Change::DropParameter(*at)));
        let kept: Vec<Option<Concrete>> = kept.map(|(_, pin)| pin.clone()).collect();
        let copy = || parsed(input.file.text().into());
        let as_traced = self.still_wrong(copy()?, [&kept[..], &cut.values].concat(), &case.example);
        // A trace shows one read of a value that depends on undef, and the fault may need two.
        as_traced.or_else(|| {
            let may_be_undef = kept.contains(&Some(Concrete::Undef)) && cut.values.len() == 1;
            let pins = may_be_undef.then(|| [kept, vec![Some(Concrete::Undef)]].concat())?;
            self.still_wrong(input, pins, &case.example)
        })
    }

    fn changed(&self, case: &Case, changes: [Vec<Change>; 2]) -> Option<Input> {
        let text = case.input.file.text();
        let (mut edits, mut parameters) = (Vec::new(), Vec::new());
        for (name, changes) in case.names.iter().zip(&changes) {
            let function = case.input.definition(name)?;
            let (new, names) = redrafted(text, function, changes, &parameters)?;
            edits.push((function.span, new));
            parameters = names;
        }
        edits.sort_by_key(|(span, _)| *span);
        let names: Vec<&str> = case.names.iter().map(String::as_str).collect();
        parsed(excerpt(&patched(text, edits), &names, self.callees))
    }

    fn miscompiled(&self, mut input: Input, name: &str, pipeline: Pipeline) -> Option<Case> {
        let output = Input::parse(pipeline.run(&input.file, Some(self.deadline)).ok()?).ok()?;
        // Arguments of `opt` may name the target.
        input.module.layout = output.module.layout.clone();
        input.module.triple = output.module.triple.clone();
        let sides = [definition(&input, name)?, definition(&output, name)?];
        if is_same(sides[0].function, sides[1].function) {
            return None;
        }
        let example = self.refute(sides)?;
        let both = parsed(joined([(input.file.text(), name), (output.file.text(), name)]))?;
        let instructions = sides.map(|side| side.function.instructions.len());
        self.refute(pair_in(&both)?)?;
        let names = vec![name.to_string()];
        let (size, written) = (size_of(&input, &names), both.file.text().into());
        Some(Case {
            input: Arc::new(input),
            names,
            example,
            pins: Vec::new(),
            size,
            written,
            instructions,
        })
    }

    /// A cut can make a right change of the pass wrong. But it leaves that change right on the
    /// inputs of the first counterexample, so a pair that fails on those still has its own fault.
    fn still_wrong(
        &self,
        input: Input,
        pins: Vec<Option<Concrete>>,
        last: &Counterexample,
    ) -> Option<Case> {
        let sides = pair_in(&input)?;
        let functions = sides.map(|side| pinned(side.function, &pins));
        let mut example =
            self.refute(functions.each_ref().map(|function| Definition { function, ..sides[0] }))?;
        let is_undefined = |it: &Counterexample| it.kind == Mismatch::UndefinedBehaviour;
        if is_undefined(&example) != is_undefined(last) {
            return None;
        }
        self.refute(sides)?;
        // A pair that now fails without undef has lost what made the change right otherwise.
        let options = Options { undef_inputs: false, ..self.options.clone() };
        if self.needs_undef
            && (Judge { options, time: self.time / 10, ..self.clone() }).refute(sides).is_some()
        {
            return None;
        }
        for ((_, input), pin) in example.inputs.iter_mut().zip(&pins) {
            if let Some(pin) = pin.as_ref().filter(|pin| constant_of(pin).is_some()) {
                input.value = pin.clone();
            }
        }
        let instructions = sides.map(|side| side.function.instructions.len());
        let names = PAIR_NAMES.map(String::from).to_vec();
        let (size, written) = (size_of(&input, &names), input.file.text().into());
        Some(Case { input: Arc::new(input), names, example, pins, size, written, instructions })
    }
}
