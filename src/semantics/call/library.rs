//! The functions of the C library that are modelled.

use super::Caller;
use super::liberties::Liberties;
use super::library_names::{has_library_prototype, mathematical_stem};
use super::mathematics::mathematical_operation;
use super::site::Site;
use super::unknown::Lists;
use crate::ir::{AddressSpace, Bits, Effects, Intrinsic, Op, PointerUses, Type};
use crate::semantics::memory::{Constraint, Manner, Size};
use crate::semantics::{Encoded, Operation, Origin, Scalar, Side, Value};
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{Sort, Term, Width};

/// The longest `memcmp` that is modelled.
const MAX_COMPARED_BYTES: u64 = 64;
/// How far `strlen` is followed through constant bytes, and through others.
const MAX_STRING_BYTES: u64 = 4096;
const MAX_UNKNOWN_STRING_BYTES: usize = 4;

/// The functions that are intrinsics by another name, with how many arguments they take.
fn float_intrinsic(name: &str) -> Option<(Intrinsic, usize)> {
    use Intrinsic::*;
    Some(match mathematical_stem(name)? {
        "fabs" => (FAbs, 1),
        "ceil" => (Ceil, 1),
        "floor" => (Floor, 1),
        "trunc" => (Trunc, 1),
        "round" => (Round, 1),
        "roundeven" => (RoundEven, 1),
        "rint" => (Rint, 1),
        "nearbyint" => (NearbyInt, 1),
        "copysign" => (CopySign, 2),
        "fmin" => (FMin, 2),
        "fmax" => (FMax, 2),
        _ => return None,
    })
}

/// Whether the attributes of a call leave the function what it needs.
fn is_allowed(name: &str, promised: &Liberties) -> bool {
    let (read, filled) = (PointerUses::READ, PointerUses::WRITE | PointerUses::RETURN);
    let (effects, uses) = match name {
        "malloc" | "calloc" => (Effects::WRITE_HIDDEN, vec![]),
        "free" => {
            (Effects::WRITE_ARGUMENTS | Effects::FREE, vec![PointerUses::WRITE | PointerUses::FREE])
        }
        "memcpy" | "memmove" => (Effects::ARGUMENTS, vec![filled, read]),
        "memset" => (Effects::WRITE_ARGUMENTS, vec![filled]),
        "memcmp" | "bcmp" | "strlen" => (Effects::READ_ARGUMENTS, vec![read; 2]),
        _ => (Effects::empty(), vec![]),
    };
    promised.effects.contains(effects | Effects::RETURN)
        && promised.uses.iter().zip(uses).all(|(given, needed)| given.contains(needed))
}

impl Caller<'_> {
    /// The result, if the function is modelled and is called as the library declares it.
    pub(super) fn library_call(
        &mut self,
        name: &str,
        operation: &Operation,
        (site, lists): (&Site, Lists),
    ) -> Encoded<Option<Value>> {
        use Type::{Int, Ptr, Void};
        const DEFAULT: AddressSpace = AddressSpace(0);
        let arguments = &site.arguments[..];
        let types: Vec<&Type> = arguments.iter().map(|argument| &argument.ty).collect();

        let fits =
            has_library_prototype(name, &site.signature.result, types.clone(), &self.core.layout);
        let manner = Manner { is_tail: site.is_tail, ..Manner::default() };
        let value = match (name, &types[..], &site.signature.result) {
            _ if !is_allowed(name, &site.promised) || !fits => return Ok(None),
            ("malloc", [Int(_)], Ptr(DEFAULT)) => self.allocate(arguments, false)?,
            ("calloc", [Int(_), Int(_)], Ptr(DEFAULT)) => self.allocate(arguments, true)?,
            ("free", [Ptr(DEFAULT)], Void) => {
                let pointer = self.core.defined_pointer(&arguments[0])?;
                self.memory.free(self.core, pointer);
                Value::void()
            }
            ("memcpy" | "memmove", [Ptr(DEFAULT), Ptr(DEFAULT), Int(_)], Ptr(DEFAULT)) => {
                let intrinsic =
                    if name == "memcpy" { Intrinsic::Memcpy } else { Intrinsic::Memmove };
                self.memory.bulk(self.core, (intrinsic, arguments), [1; 2], manner)?;
                self.core.renew(&arguments[0], &arguments[0].reads)?
            }
            ("memset", [Ptr(DEFAULT), Int(8..), Int(_)], Ptr(DEFAULT)) => {
                let mut operands = arguments.to_vec();
                operands[1] = self.resized(&arguments[1], 8);
                self.memory.bulk(self.core, (Intrinsic::Memset, &operands), [1; 2], manner)?;
                self.core.renew(&arguments[0], &arguments[0].reads)?
            }
            ("memcmp" | "bcmp", [Ptr(DEFAULT), Ptr(DEFAULT), Int(_)], &Int(width @ 2..)) => {
                let compared = self.compare_bytes(arguments, (width, name == "memcmp"), manner)?;
                let Some(value) = compared else { return Ok(None) };
                value
            }
            ("strlen", [Ptr(DEFAULT)], &Int(width @ 16..)) => {
                self.string_length(site, width, manner)?
            }
            ("ffs" | "ffsl" | "ffsll", [Int(_)], &Int(width)) => {
                let position = self.as_intrinsic(Intrinsic::Ffs, operation, types[0], arguments)?;
                self.resized(&position, width)
            }
            ("abs" | "labs" | "llabs", [ty @ Int(_)], result) if *ty == result => {
                let minimum_is_poison = self.core.number(1, 1);
                let operands =
                    [arguments[0].clone(), self.core.broadcast(&Type::BOOL, minimum_is_poison)?];
                self.as_intrinsic(Intrinsic::Abs, operation, result, &operands)?
            }
            (_, _, result) if result.float_kind().is_some() => {
                match (float_intrinsic(name), mathematical_operation(name)) {
                    (_, Some(op)) if self.calls.library.depth.is_some() => {
                        self.mathematical_call(&op, operation, site)?
                    }
                    (Some((intrinsic, count)), _) if types == vec![result; count] => {
                        self.as_intrinsic(intrinsic, operation, result, arguments)?
                    }
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        self.claim_attributes(lists, Some(name), |caller| {
            [vec![site.key], caller.occasion(arguments)].concat()
        });
        Ok(Some(value))
    }

    /// What C++ says of the result of `operator new`. Both sides get the same one.
    pub(super) fn known_of_new(
        &mut self,
        name: &str,
        result: &Type,
        arguments: &[Value],
    ) -> Vec<Constraint> {
        let form = ["_Znwm", "_Znam", "_Znwj", "_Znaj"].iter().find_map(|it| name.strip_prefix(it));
        let Some(form) = form.filter(|_| self.core.side == Side::Source && *result == Type::PTR)
        else {
            return Vec::new();
        };
        let after_alignment = form.strip_prefix("St11align_val_t");
        let rest = after_alignment.unwrap_or(form);
        let literal = |position: usize| {
            let argument = arguments.get(position).filter(|it| matches!(it.ty, Type::Int(_)))?;
            let Scalar { bits, poison } = argument.scalars[0];
            self.core.terms.as_bits(bits).filter(|_| poison == Term::FALSE)?.to_u64()
        };
        // Any other form is a placement, which may do anything.
        let is_standard =
            ["", "12__hot_cold_t"].contains(&rest.strip_prefix("RKSt9nothrow_t").unwrap_or(rest));
        let Some(bytes) = literal(0).filter(|&it| it > 0 && is_standard) else { return Vec::new() };
        let alignment = after_alignment.and(literal(1)).filter(|it| it.is_power_of_two());
        self.core.facts.insert(
            "`operator new` gives null, or a block of the size and alignment asked for".into(),
        );
        let size = Constraint::Dereferenceable { bytes, or_null: true };
        alignment.map(Constraint::Aligned).into_iter().chain([size]).collect()
    }

    fn as_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: &Operation,
        ty: &Type,
        operands: &[Value],
    ) -> Encoded<Value> {
        self.core.compute(
            &Operation { op: &Op::Intrinsic(intrinsic), ty, call: None, ..*call },
            operands,
        )
    }

    fn resized(&mut self, value: &Value, width: u32) -> Value {
        let bits = self.core.terms.resize(Unsigned, value.scalars[0].bits, Width::Fixed(width));
        Value::derived(
            Type::Int(width),
            vec![Scalar { bits, ..value.scalars[0] }],
            std::slice::from_ref(value),
        )
    }

    /// The size is the product of the arguments.
    fn allocate(&mut self, factors: &[Value], is_cleared: bool) -> Encoded<Value> {
        let (core, space) = (&mut *self.core, AddressSpace(0));
        let mut size = Size::fixed(core, space, 1);
        for factor in factors {
            let factor = core.defined_bits(factor, "the size is undef or poison");
            size = Size::of(core, space, factor).times(core, size);
        }
        let bits = self.memory.allocate_on_heap(core, size, is_cleared)?;
        core.broadcast(&Type::PTR, bits)
    }

    /// `memcmp`, or `bcmp` if the result is not `signed`. Its magnitude is unspecified.
    fn compare_bytes(
        &mut self,
        arguments: &[Value],
        (width, signed): (u32, bool),
        manner: Manner,
    ) -> Encoded<Option<Value>> {
        let ty = Type::Int(width);
        let length = self.core.defined_bits(&arguments[2], "the length is undef or poison");
        let count = self.core.terms.as_bits(length).and_then(Bits::to_u64);
        let Some(count @ 1..=MAX_COMPARED_BYTES) = count else {
            let is_any = self.core.terms.ne_int(length, 0);
            let [a, b] = [0, 1].map(|index| {
                self.only_if(is_any, |caller| caller.core.defined_pointer(&arguments[index]))
            });
            // The result is zero or undefined, which only the source may take for zero.
            let is_same = a? == b? && self.core.side == Side::Source;
            return (count == Some(0) || is_same).then(|| self.core.zero(&ty)).transpose();
        };
        let (bytes, mut strings) = (Type::Array(count, Type::Int(8).into()), Vec::new());
        for argument in &arguments[..2] {
            let pointer = self.core.defined_pointer(argument)?;
            strings.push(self.memory.load(self.core, (pointer, 1), &bytes, manner)?);
        }
        let (mut differs, mut is_less, mut poison) = (Term::FALSE, Term::FALSE, Term::FALSE);
        for (a, b) in strings[0].scalars.iter().zip(&strings[1].scalars).rev() {
            let (same, less) =
                (self.core.terms.eq(a.bits, b.bits), self.core.terms.ult(a.bits, b.bits));
            differs = self.core.terms.implies(same, differs);
            is_less = self.core.terms.ite(same, is_less, less);
            let later = self.core.terms.and(same, poison);
            poison = self.core.terms.any([a.poison, b.poison, later]);
        }
        let any = self.core.choice(Origin::Unspecified, Sort::bits(width));
        let [zero, one, minus_one] = [0, 1, -1].map(|value| self.core.terms.int_like(any, value));
        let (fits, usual) = if signed {
            let (below, above) =
                (self.core.terms.less(Signed, any, zero), self.core.terms.less(Signed, zero, any));
            (
                self.core.terms.ite(is_less, below, above),
                self.core.terms.ite(is_less, minus_one, one),
            )
        } else {
            (self.core.terms.ne(any, zero), one)
        };
        let nonzero = self.core.terms.ite(fits, any, usual);
        let bits = self.core.terms.ite(differs, nonzero, zero);
        Ok(Some(Value::derived(ty, vec![Scalar { bits, poison }], &strings)))
    }

    /// Reads the first bytes, and leaves the rest of a longer string to an unknown function.
    fn string_length(&mut self, site: &Site, width: u32, manner: Manner) -> Encoded<Value> {
        let start = self.core.defined_pointer(&site.arguments[0])?;
        let (mut ends, mut goes_on, mut unknown_bytes) = (Vec::new(), Term::TRUE, 0);
        while goes_on != Term::FALSE
            && unknown_bytes < MAX_UNKNOWN_STRING_BYTES
            && (ends.len() as u64) < MAX_STRING_BYTES
        {
            let at = self.core.advance(start, ends.len() as u64);
            let byte = self.only_if(goes_on, |caller| {
                let byte = caller.memory.load(caller.core, (at, 1), &Type::Int(8), manner)?;
                Ok(caller.core.defined_bits(&byte, "a byte of the string is undef or poison"))
            })?;
            let is_end = self.core.terms.eq_int(byte, 0);
            unknown_bytes += usize::from(self.core.terms.as_bool(is_end).is_none());
            goes_on = self.core.terms.and_not(goes_on, is_end);
            ends.push(is_end);
        }
        let mut length = self.core.number(width, ends.len() as u64);
        if goes_on != Term::FALSE {
            let rest = self.core.advance(start, ends.len() as u64);
            let rest = self.core.pack(rest);
            let effects = Effects::READ_ARGUMENTS | Effects::RETURN;
            let liberties = Liberties { effects, uses: vec![PointerUses::READ] };
            let (promised, declared) = (liberties.clone(), liberties);
            let site = Site {
                arguments: vec![self.core.broadcast(&Type::PTR, rest)?],
                promised,
                declared,
                ..site.clone()
            };
            let more = self.only_if(goes_on, |caller| {
                caller
                    .core
                    .approximate_if(Term::TRUE, "the length of a longer string is not modelled");
                let mut question = caller.begin_pure_call(&site)?;
                let reach = caller.reach(&site, &mut question.response)?;
                caller.end_pure_call((site, reach), question, false)
            })?;
            let one = self.core.number(width, 1);
            let more = self.core.terms.lshr(more.scalars[0].bits, one);
            length = self.core.terms.add(more, length);
        }
        for (index, &is_end) in ends.iter().enumerate().rev() {
            let index = self.core.number(width, index as u64);
            length = self.core.terms.ite(is_end, index, length);
        }
        self.core.broadcast(&Type::Int(width), length)
    }
}
