//! A function that holds a rule's source, with numbers for its constants.

mod input;
mod writer;

use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::body::Written;
use crate::ir::{Bits, DataLayout, Flags, LaneVar, Lanes, Op, Type};
use crate::rule::{NodeId, NodeKind, Rule, Typing};
use crate::term::float_value;
use crate::verify::{Setting, sample};

/// What the function says of an input, for the analyses to find.
#[derive(Clone, Debug, PartialEq)]
pub enum Knowledge {
    /// It is not undef or poison.
    Defined,
    /// That, and an assumption gives these bits of the sample.
    AssumedBits(Bits),
    /// The same by `and` and `or`, which is how tests say it, and also works on vectors.
    MaskedBits(Bits),
    PowerOfTwo,
    /// A float has the class and the sign of the sample, and a pointer is not null.
    Class,
    Constant,
    /// It is the `not` of a parameter.
    Inverted,
    /// This operation makes it of parameters.
    MadeBy(Op),
}

/// One way in which a function departs from the rule as it is written.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Variation {
    #[default]
    None,
    Commuted(Vec<NodeId>),
    /// Each value is a vector of two lanes.
    Vector,
    /// That, and the second lane of each constant is poison.
    PoisonLanes,
    /// Each instruction has every flag that can make it poison.
    MoreFlags,
    WithoutFlag(NodeId, Flags),
    /// This value is computed before all that it does not need.
    First(NodeId),
    /// The second mention of this value is another value.
    Split(NodeId),
}

#[derive(Clone)]
pub struct Example<'a> {
    rule: &'a Rule,
    setting: Setting,
    numbers: FxHashMap<NodeId, Bits>,
    pub knowledge: FxHashMap<NodeId, Knowledge>,
    /// The inputs that are not `noundef`, whatever else is known of them.
    pub may_be_undef: Vec<NodeId>,
    /// The values that get a further use.
    pub other_uses: Vec<NodeId>,
    pub variation: Variation,
}

/// A function without its name.
#[derive(Clone, PartialEq, Eq)]
pub struct ExampleFunction {
    pub result: Type,
    pub parameters: String,
    pub body: String,
    /// The `declare` line of each function that it calls, by name.
    pub declarations: IndexMap<String, String>,
}

impl ExampleFunction {
    pub fn definition(&self, name: &str, attributes: &str) -> String {
        let ExampleFunction { result, parameters, body, .. } = self;
        format!("define {result} @{name}({parameters}){attributes} {{\n{body}}}\n")
    }

    pub fn module(&self, attributes: &str) -> String {
        self.definition("f", attributes) + &String::from_iter(self.declarations.values().cloned())
    }
}

impl<'a> Example<'a> {
    /// At types near `width` where they are not `given`, with constants that meet the precondition
    /// and any of the flags that matter.
    pub fn draw(rule: &'a Rule, width: u32, given: Typing, rng: &mut Rng) -> Option<Example<'a>> {
        let lanes = Lanes::Fixed(rng.choice([2, 3, 4, 8])?);
        let lanes = (0..rule.types.lane_variables.len() as u32).map(|var| (LaneVar(var), lanes));
        let types = given.types.into_iter().chain(rule.address_types().types).collect();
        let given = Typing { lanes: lanes.collect(), types };
        let plain = Setting::new(rule.types.choose_near(&given, width)?, DataLayout::default());
        let setting = rng.choice(Setting::with_tested_flags(vec![plain], rule))?;
        let numbers = sample(rule, &setting, rng)?;
        let (knowledge, may_be_undef, other_uses, variation) = Default::default();
        Some(Example { rule, setting, numbers, knowledge, may_be_undef, other_uses, variation })
    }

    /// Before any [`Variation`].
    pub fn ty(&self, node: NodeId) -> Type {
        self.setting.typing.resolve(&self.rule[node].ty)
    }

    /// The inputs that some analysis depends on.
    pub fn analysed_inputs(&self) -> Vec<NodeId> {
        let reached = self.rule.reached_from(self.rule.analysed());
        let is_input = |node: &NodeId| matches!(self.rule[*node].kind, NodeKind::Input);
        self.rule.node_ids().filter(|node| reached[node.index()]).filter(is_input).collect()
    }

    /// Whether its symbolic constants differ, and none is 0, 1, -1, infinite or a NaN. Other folds
    /// take those first.
    pub fn has_ordinary_constants(&self) -> bool {
        let is_symbol = |node: &NodeId| matches!(self.rule[*node].kind, NodeKind::Symbol);
        let mut seen = Vec::new();
        self.numbers.iter().filter(|(node, _)| is_symbol(node)).all(|(&node, number)| {
            let is_special = match *self.ty(node).scalar() {
                Type::Int(1) => return true,
                Type::Float(kind) => !float_value(kind, number).is_normal(),
                _ => matches!(number.to_i128(), Some(-1..=1)),
            };
            let is_new = !seen.contains(&number);
            seen.push(number);
            is_new && !is_special
        })
    }

    /// The widths that the rule leaves free.
    pub fn widths(&self) -> impl Iterator<Item = u32> {
        let types =
            self.setting.typing.types.iter().filter(|(var, _)| !self.rule.types.is_computed(**var));
        types.filter_map(|(_, ty)| if let Type::Int(width) = ty { Some(*width) } else { None })
    }

    pub fn with_written_flags_only(&self) -> Example<'a> {
        Example { setting: Setting { flags: Vec::new(), ..self.setting.clone() }, ..self.clone() }
    }

    pub fn varied(&self, variation: Variation) -> Example<'a> {
        Example { variation, ..self.clone() }
    }

    pub fn function(&self) -> Written<ExampleFunction> {
        writer::write(self)
    }
}
