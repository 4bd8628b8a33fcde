//! Writes a straight-line pair of functions as a rule whose integer widths are free.

use std::collections::{BTreeSet, HashMap};

use super::body::spelling;
use super::readings::{Converted, MAX_INSTRUCTIONS, Reading, no_form};
use super::statement::{Names, Statement};
use crate::ir::{
    Attr, Bits, CallSite, Constant, Function, InstId, Instruction, Intrinsic, Metadata, Op,
    Operand, Traps, Type, TypeVar, ValueRef,
};
use crate::rule::{Rule, Typing};

/// An expression repeats its operands, so a longer one is left as an instruction.
const MAX_EXPRESSION_BYTES: usize = 400;

/// A value as the rule writes it.
#[derive(Clone)]
pub struct Spelled {
    pub text: String,
    /// A literal, a symbolic constant or an expression over those.
    pub is_constant: bool,
}

pub struct Converter<'a> {
    /// The side that is being written.
    pub function: &'a Function,
    /// The integer widths that become type variables, where types are written at all.
    variables: Option<Vec<u32>>,
    reading: Reading,
    names: Names,
    parameters: Vec<Spelled>,
    values: HashMap<InstId, Spelled>,
    /// The name of each source instruction by its text, so that the target can reuse it.
    computed: HashMap<String, String>,
    lines: Vec<String>,
    pub clauses: Vec<String>,
    pub in_source: bool,
    /// Bounds the work on conditions that share their parts.
    pub visits: std::ops::Range<usize>,
}

/// `%C`, `%C1`, `%Cmask` and `%c1` are constants, as in LLVM's guide.
fn is_constant_name(name: &str) -> bool {
    let is_number = |digits: &str| digits.parse::<u32>().is_ok();
    name.starts_with('C') && !name.starts_with("Cond") && !name.starts_with("Cmp")
        || name.strip_prefix('c').is_some_and(is_number)
}

pub fn is_assumption(instruction: &Instruction) -> bool {
    instruction.op == Op::Intrinsic(Intrinsic::Assume)
        && instruction.call.as_ref().is_none_or(|call| call.bundles.is_empty())
}

/// Whether a constant in this place is part of the operation.
pub fn is_immediate(instruction: &Instruction, position: usize) -> bool {
    let count = instruction.operands.len();
    match &instruction.op {
        Op::Intrinsic(intrinsic) => intrinsic.immediate(position, count).is_some(),
        Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => position + 1 == count,
        Op::Gep(element) => {
            position > 1 && element.contains(&|it| matches!(it, Type::Struct { .. }))
        }
        _ => false,
    }
}

/// Such a constant keeps its type, so that it ties no other value to it.
fn fixed_constant(instruction: &Instruction, position: usize) -> Option<(String, String)> {
    let Operand { ty, value: ValueRef::Constant(constant), .. } = &instruction.operands[position]
    else {
        return None;
    };
    let text = spelling().constant(ty, constant).filter(|_| is_immediate(instruction, position))?;
    Some((ty.to_string(), text))
}

fn has_effect(instruction: &Instruction) -> bool {
    !instruction.op.is_pure()
}

fn may_trap(instruction: &Instruction) -> bool {
    instruction.op.behaviour().traps != Traps::Never
}

fn is_used(function: &Function, value: ValueRef) -> bool {
    let mut operands = function.instructions.iter().flat_map(|user| &user.operands);
    operands.any(|operand| operand.value == value)
}

fn types<'a>(source: &'a Function, target: &'a Function) -> impl Iterator<Item = &'a Type> {
    let instructions = source.instructions.iter().chain(&target.instructions);
    instructions.flat_map(|it| {
        let free = (0..it.operands.len()).filter(move |&at| fixed_constant(it, at).is_none());
        free.map(|at| &it.operands[at].ty).chain([&it.ty])
    })
}

/// The integer widths that `Ty1`, `Ty2` and so on stand for.
fn free_widths(source: &Function, target: &Function) -> Vec<u32> {
    let widths = types(source, target).filter_map(|ty| match *ty.scalar() {
        Type::Int(width @ 2..) => Some(width),
        _ => None,
    });
    Vec::from_iter(widths.collect::<BTreeSet<u32>>())
}

/// The typing at which a rule that was made from these functions speaks of their types.
pub fn own_typing(rule: &Rule, source: &Function, target: &Function) -> Option<Typing> {
    let (widths, mut given) = (free_widths(source, target), Typing::default());
    for (var, variable) in (0..).map(TypeVar).zip(&rule.types.variables) {
        let number = variable.name.strip_prefix("Ty").and_then(|it| it.parse::<usize>().ok());
        let width = number.and_then(|number| widths.get(number.checked_sub(1)?));
        given.types.extend(width.map(|&width| (var, Type::Int(width))));
    }
    rule.types.choose(&given, &[&widths[..], &[1]].concat())
}

impl<'a> Converter<'a> {
    pub fn new(source: &'a Function, target: &Function, reading: Reading) -> Converter<'a> {
        let is_plain = |ty: &Type| matches!(ty, Type::Int(_) | Type::Void | Type::Struct { .. });
        let widths = free_widths(source, target);
        let variables =
            (widths.len() > 1 || !types(source, target).all(is_plain)).then_some(widths);

        let (mut names, mut symbols) = (Names::default(), 0);
        let is_symbol = |name: &str| {
            name.strip_prefix('C').is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_digit()))
        };
        let taken = |name: &String| source.parameters.iter().any(|it| *it.name == **name);
        let parameters = source.parameters.iter().map(|parameter| {
            let name = &*parameter.name;
            let is_number = matches!(parameter.ty, Type::Int(2..) | Type::Float(_));
            if reading == Reading::Verbatim
                || !is_constant_name(name)
                || !is_number && !is_symbol(name)
            {
                return Spelled { text: format!("%{}", names.fresh(name)), is_constant: false };
            }
            let mut numbered = std::iter::repeat_with(|| {
                symbols += 1;
                format!("C{symbols}")
            });
            let text = if is_symbol(name) {
                Some(name.into())
            } else {
                numbered.find(|name| !taken(name))
            };
            Spelled { text: text.unwrap_or_default(), is_constant: true }
        });
        Converter {
            function: source,
            variables,
            reading,
            parameters: parameters.collect(),
            names,
            values: HashMap::new(),
            computed: HashMap::new(),
            lines: Vec::new(),
            clauses: Vec::new(),
            in_source: true,
            visits: 0..MAX_INSTRUCTIONS,
        }
    }

    pub fn rule(mut self, name: &str, target: &'a Function) -> Converted<String> {
        let source = self.function;
        let parameters = source.attributes.parameters.iter().zip(&self.parameters);
        for (position, (attributes, parameter)) in (0..).zip(parameters) {
            let is_input = !parameter.is_constant && is_used(source, ValueRef::Parameter(position));
            if attributes.has(Attr::NoUndef) && is_input {
                self.clauses.push(format!("isGuaranteedNotToBeUndefOrPoison({})", parameter.text));
            }
        }
        let source_root = self.side()?;
        let mut source_lines = std::mem::take(&mut self.lines);
        (self.function, self.in_source, self.values) = (target, false, HashMap::new());
        let target_root = self.side()?;
        let mut target_lines = self.lines;

        let defines = |lines: &[String], name: &str| {
            lines.last()?.strip_prefix(name)?.strip_prefix(" = ").map(String::from)
        };
        if source.result == Type::Void {
            // Both sides end with their effects.
        } else if defines(&source_lines, &source_root).is_some() {
            let last = defines(&target_lines, &target_root).inspect(|_| drop(target_lines.pop()));
            target_lines.push(format!("{source_root} = {}", last.unwrap_or(target_root)));
        } else {
            source_lines.push(format!("ret {source_root}"));
            target_lines.push(format!("ret {target_root}"));
        }
        let precondition =
            (!self.clauses.is_empty()).then(|| format!("Pre: {}", self.clauses.join(" && ")));
        let header = [format!("Name: {name}")].into_iter().chain(precondition);
        let lines = header.chain(source_lines).chain(["  =>".to_string()]).chain(target_lines);
        Ok(lines.map(|line| line + "\n").collect())
    }

    /// Writes what the result and the effects need, and gives the result.
    fn side(&mut self) -> Converted<String> {
        let function = self.function;
        let mut result = String::new();
        for &id in &function.blocks[0].instructions {
            let instruction = function.instruction(id);
            if instruction.op == Op::Ret {
                for operand in &instruction.operands {
                    result = self.operand(operand)?.text;
                }
            } else if is_assumption(instruction) {
                if self.in_source {
                    self.assume(&instruction.operands[0])?;
                }
            } else if has_effect(instruction)
                // What the source computes and does not use is context for the target.
                || (self.in_source || may_trap(instruction))
                    && !is_used(function, ValueRef::Instruction(id))
            {
                self.instruction(id)?;
            }
        }
        Ok(result)
    }

    /// What no clause can say stays an `assume`, which the optimizer must find in the code.
    fn assume(&mut self, condition: &Operand) -> Converted<()> {
        let clauses =
            if self.reading == Reading::Verbatim { None } else { self.predicate(condition, true)? };
        match clauses {
            Some(clauses) => self.clauses.extend(clauses),
            None => {
                let condition = self.operand(condition)?.text;
                self.lines.push(format!("assume {condition}"));
            }
        }
        Ok(())
    }

    pub fn operand(&mut self, operand: &Operand) -> Converted<Spelled> {
        match &operand.value {
            ValueRef::Parameter(position) => Ok(self.parameters[*position as usize].clone()),
            ValueRef::Instruction(id) => self.instruction(*id),
            ValueRef::Constant(Constant::Bits(bits)) if matches!(operand.ty, Type::Int(_)) => {
                Ok(Spelled { text: self.literal(bits), is_constant: true })
            }
            ValueRef::Constant(constant) => {
                let text = self.constant(&operand.ty, constant);
                let text = text.ok_or_else(|| no_form(operand.span, "this constant"))?;
                Ok(Spelled { text, is_constant: false })
            }
        }
    }

    fn constant(&self, ty: &Type, constant: &Constant) -> Option<String> {
        match constant {
            Constant::Bits(bits) if matches!(ty, Type::Int(_)) => Some(self.literal(bits)),
            Constant::Splat(lane) => self.constant(ty.scalar(), lane),
            Constant::Aggregate(lanes) if ty.lanes().is_some() => {
                let lane = |lane| {
                    Some(format!("{} {}", self.ty(ty.scalar()), self.constant(ty.scalar(), lane)?))
                };
                Some(format!(
                    "<{}>",
                    lanes.iter().map(lane).collect::<Option<Vec<_>>>()?.join(", ")
                ))
            }
            Constant::Global(_) | Constant::Other(_) => None,
            _ => spelling().constant(ty, constant),
        }
    }

    /// A parameter of this width, to measure it by.
    pub fn width_of(&self, width: u32) -> Option<String> {
        let mut parameters = self.function.parameters.iter().zip(&self.parameters);
        let (_, witness) =
            parameters.find(|(parameter, _)| *parameter.ty.scalar() == Type::Int(width))?;
        Some(format!("width({})", witness.text))
    }

    fn literal(&self, bits: &Bits) -> String {
        let (width, least) = (bits.width(), Bits::signed_min(bits.width()));
        match self.width_of(width).filter(|_| self.reading == Reading::Relative && width > 2) {
            Some(measure) if *bits == least => format!("1 << ({measure} - 1)"),
            Some(measure) if *bits == least.not() => format!("~(1 << ({measure} - 1))"),
            Some(measure) if bits.to_u64() == Some(u64::from(width) - 1) => {
                format!("{measure} - 1")
            }
            Some(measure) if bits.to_u64() == Some(width.into()) => measure,
            _ if width == 1 => (!bits.is_zero()).to_string(),
            _ => bits.signed().to_string(),
        }
    }

    /// Empty where inference is left to find the type.
    fn ty(&self, ty: &Type) -> String {
        match (ty, &self.variables) {
            (Type::Int(1) | Type::Void, _) => ty.to_string(),
            (Type::Struct { .. }, _) | (_, None) => String::new(),
            (Type::Int(width), Some(widths)) => {
                format!("Ty{}", widths.iter().take_while(|&narrower| narrower <= width).count())
            }
            (Type::Vector(lanes, element), _) => format!("<{lanes} x {}>", self.ty(element)),
            _ => ty.to_string(),
        }
    }

    fn instruction(&mut self, id: InstId) -> Converted<Spelled> {
        if let Some(known) = self.values.get(&id) {
            return Ok(known.clone());
        }
        let instruction = self.function.instruction(id);
        if let Some(attachment) = instruction.metadata.iter().find(|it| it.kind != Metadata::Debug)
        {
            return Err(no_form(attachment.span, "metadata"));
        }
        let operands = instruction.operands.iter().map(|operand| self.operand(operand));
        let operands: Vec<Spelled> = operands.collect::<Converted<_>>()?;
        let spelled = match self
            .expression(instruction, &operands)
            .filter(|text| text.len() <= MAX_EXPRESSION_BYTES)
        {
            Some(text) => Spelled { text, is_constant: true },
            None => Spelled { text: self.statement(instruction, operands)?, is_constant: false },
        };
        self.values.insert(id, spelled.clone());
        Ok(spelled)
    }

    /// Writes the instruction's line, unless the source has it, and gives its name.
    fn statement(
        &mut self,
        instruction: &Instruction,
        operands: Vec<Spelled>,
    ) -> Converted<String> {
        let types = instruction.operands.iter().map(|operand| self.ty(&operand.ty));
        let operands = types.zip(operands.into_iter().map(|operand| operand.text)).enumerate();
        let statement = Statement {
            op: &instruction.op,
            flags: instruction.flags,
            ty: self.ty(&instruction.ty),
            operands: operands
                .map(|(at, free)| fixed_constant(instruction, at).unwrap_or(free))
                .collect(),
            call: instruction.call.as_deref(),
        };
        let is_special = |call: &CallSite| {
            !call.bundles.is_empty() || call.attributes.function.has(Attr::Variadic)
        };
        let text = statement.text(|intrinsic| format!("llvm.{intrinsic}"));
        let text = text.filter(|_| !statement.call.is_some_and(is_special));
        let text = text.ok_or_else(|| no_form(instruction.span, "this instruction"))?;
        let Some(wish) = &instruction.name else {
            self.lines.push(text);
            return Ok(String::new());
        };
        let is_shareable = !has_effect(instruction) && instruction.op != Op::Freeze;
        if let Some(name) = self.computed.get(&text).filter(|_| is_shareable && !self.in_source) {
            return Ok(name.clone());
        }
        let name = format!("%{}", self.names.fresh(wish));
        self.lines.push(format!("{name} = {text}"));
        if self.in_source {
            self.computed.insert(text, name.clone());
        }
        Ok(name)
    }
}
