//! Functions of the C library. LLVM knows them by name, so they are not just any function: those
//! that are not modelled here can be part of a proof, but not of a counterexample.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::site::{Liberties, Site};
use super::{Conduct, Handling};
use crate::ir::{AddressSpace, Bits, Intrinsic, Op, Type};
use crate::semantics::memory::{Allocation, Storage};
use crate::semantics::pointer::Pointer;
use crate::semantics::{Encoded, Machine, Operation, Origin, Scalar, Side, Value};
use crate::term::Signedness::{Signed, Unsigned};
use crate::term::{Sort, Term, Width};

/// The longest `memcmp` that is modelled.
const MAX_COMPARED_BYTES: u64 = 64;
/// How far `strlen` is followed through constant bytes, and through others.
const MAX_STRING_BYTES: u64 = 4096;
const MAX_UNKNOWN_STRING_BYTES: usize = 4;

const NAMES: &str = "\
    abort abs access aligned_alloc atexit atof atoi atol atoll bcmp bcopy bzero calloc chmod chown \
    clearerr closedir ctermid exit fclose fdopen feof ferror fflush ffs ffsl ffsll fgetc fgetpos \
    fgets fileno fiprintf flockfile fls flsl flsll fopen fprintf fputc fputs fread free fscanf fseek \
    fseeko fsetpos fstat ftell ftello funlockfile fwrite getc getchar getenv gets gettimeofday htonl \
    htons iprintf isascii isdigit labs llabs lstat malloc memalign memccpy memchr memcmp memcpy \
    memmove mempcpy memrchr memset memset_pattern16 mkdir mktime ntohl ntohs open opendir pclose \
    perror popen posix_memalign pread printf putc putchar puts pwrite qsort read readlink realloc \
    reallocarray reallocf realpath remove rename rewind rmdir scanf setbuf setvbuf siprintf snprintf \
    sprintf sscanf stat stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup \
    strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr \
    strspn strstr strtod strtof strtok strtok_r strtol strtold strtoll strtoul strtoull strxfrm \
    system times tmpfile toascii uname ungetc unlink unsetenv utime valloc vfprintf vfscanf vprintf \
    vscanf vsnprintf vsprintf vsscanf wcslen write";

/// Each of these also has a form for `float` and one for `long double`.
const MATHEMATICS: &str = "\
    acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf exp exp10 exp2 expm1 \
    fabs fdim floor fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp log log10 log1p \
    log2 logb modf nan nearbyint nextafter pow remainder remquo rint round roundeven scalbln scalbn \
    sin sincos sinh sqrt tan tanh tgamma trunc";

/// C++'s `new` and `delete`, and what compilers call on their own.
const PREFIXES: [&str; 8] = ["_Znw", "_Zna", "_Zdl", "_Zda", "??2@", "??3@", "__cxa_", "__rust_"];

pub fn is_library_function(name: &str) -> bool {
    static WORDS: LazyLock<[FxHashSet<&str>; 2]> =
        LazyLock::new(|| [NAMES, MATHEMATICS].map(|list| list.split(' ').collect()));
    let [names, mathematics] = &*WORDS;
    let variants = ["_chk", "_finite", "_unlocked"];
    let plain = variants.iter().find_map(|suffix| name.strip_suffix(suffix));
    let name = plain.map_or(name, |plain| plain.trim_start_matches('_'));
    names.contains(name)
        || mathematics.contains(name)
        || name.strip_suffix(['f', 'l']).is_some_and(|stem| mathematics.contains(stem))
        || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// The functions that are intrinsics by another name, with how many arguments they take.
fn float_intrinsic(name: &str) -> Option<(Intrinsic, usize)> {
    use Intrinsic::*;
    Some(match name.strip_suffix('f').unwrap_or(name) {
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
    let (read, filled) = (Handling::READ, Handling::WRITE | Handling::RETURN);
    let (conduct, handlings) = match name {
        "malloc" | "calloc" => (Conduct::WRITE_HIDDEN, vec![]),
        "free" => {
            (Conduct::WRITE_ARGUMENTS | Conduct::FREE, vec![Handling::WRITE | Handling::FREE])
        }
        "memcpy" | "memmove" => (Conduct::ARGUMENTS, vec![filled, read]),
        "memset" => (Conduct::WRITE_ARGUMENTS, vec![filled]),
        "memcmp" | "bcmp" | "strlen" => (Conduct::READ_ARGUMENTS, vec![read; 2]),
        _ => (Conduct::empty(), vec![]),
    };
    promised.conduct.contains(conduct | Conduct::RETURN)
        && promised.handlings.iter().zip(handlings).all(|(given, needed)| given.contains(needed))
}

impl Machine {
    /// The result, if the function is modelled and is called as the library declares it.
    pub(super) fn library_call(
        &mut self,
        name: &str,
        operation: &Operation,
        site: &Site,
    ) -> Encoded<Option<Value>> {
        use Type::{Float, Int, Ptr, Void};
        const DEFAULT: AddressSpace = AddressSpace(0);
        let arguments = &site.arguments[..];
        let types: Vec<&Type> = arguments.iter().map(|argument| &argument.ty).collect();

        let value = match (name, &types[..], &site.result) {
            _ if !is_allowed(name, &site.promised) => return Ok(None),
            ("malloc", [Int(_)], Ptr(DEFAULT)) => self.allocate_on_heap(arguments, false)?,
            ("calloc", [Int(_), Int(_)], Ptr(DEFAULT)) => self.allocate_on_heap(arguments, true)?,
            ("free", [Ptr(DEFAULT)], Void) => self.free(&arguments[0])?,
            ("memcpy" | "memmove", [Ptr(DEFAULT), Ptr(DEFAULT), Int(_)], Ptr(DEFAULT)) => {
                let intrinsic =
                    if name == "memcpy" { Intrinsic::Memcpy } else { Intrinsic::Memmove };
                self.bulk(intrinsic, arguments, [1; 2])?;
                self.renew(&arguments[0], &arguments[0].reads)?
            }
            ("memset", [Ptr(DEFAULT), Int(8..), Int(_)], Ptr(DEFAULT)) => {
                let mut operands = arguments.to_vec();
                operands[1] = self.resized(&arguments[1], 8);
                self.bulk(Intrinsic::Memset, &operands, [1; 2])?;
                self.renew(&arguments[0], &arguments[0].reads)?
            }
            ("memcmp" | "bcmp", [Ptr(DEFAULT), Ptr(DEFAULT), Int(_)], &Int(width @ 2..)) => {
                return self.compare_bytes(arguments, width, name == "memcmp");
            }
            ("strlen", [Ptr(DEFAULT)], &Int(width @ 16..)) => self.string_length(site, width)?,
            ("ffs" | "ffsl" | "ffsll", [Int(_)], &Int(width)) => {
                let position = self.as_intrinsic(Intrinsic::Ffs, operation, types[0], arguments)?;
                self.resized(&position, width)
            }
            ("abs" | "labs" | "llabs", [ty @ Int(_)], result) if *ty == result => {
                let minimum_is_poison = self.number(1, 1);
                let operands =
                    [arguments[0].clone(), self.broadcast(&Type::BOOL, minimum_is_poison)?];
                self.as_intrinsic(Intrinsic::Abs, operation, result, &operands)?
            }
            (_, _, result @ Float(_)) => match float_intrinsic(name) {
                Some((intrinsic, count)) if types == vec![result; count] => {
                    self.as_intrinsic(intrinsic, operation, result, arguments)?
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    fn as_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: &Operation,
        ty: &Type,
        operands: &[Value],
    ) -> Encoded<Value> {
        self.dispatch(
            &Operation { op: &Op::Intrinsic(intrinsic), ty, call: None, ..*call },
            operands,
        )
    }

    fn resized(&mut self, value: &Value, width: u32) -> Value {
        let bits = self.terms.resize(Unsigned, value.scalars[0].bits, Width::Fixed(width));
        Value::derived(
            Type::Int(width),
            vec![Scalar { bits, ..value.scalars[0] }],
            std::slice::from_ref(value),
        )
    }

    /// The size is the product of the arguments. Where memory may run out, whether it
    /// fails is the executing side's choice. Elsewhere the source cannot fail its way out of a proof.
    fn allocate_on_heap(&mut self, factors: &[Value], is_cleared: bool) -> Encoded<Value> {
        let space = AddressSpace(0);
        let mut size = self.fixed_size(space, 1);
        for factor in factors {
            let factor = self.defined_bits(factor, "the size is undef or poison");
            let factor = self.as_size(space, factor);
            size = self.array_size(factor, size);
        }
        let nothing = self.terms.int_like(size.bytes, 0);
        let bytes = self.terms.ite(size.is_too_large, nothing, size.bytes);
        let alignment = self.layout.abi_alignment(&Type::PTR).unwrap_or(1);
        let pointer =
            self.allocate(Allocation::in_order(Storage::Heap), space, bytes, alignment)?;
        if is_cleared {
            self.clear_block(pointer)?;
        }
        let conduct = self.frame().contract.conduct;
        if !conduct.contains(Conduct::HIDDEN) {
            self.claim_by_name(Term::TRUE, "a `memory` attribute that forbids allocation");
        }
        let (is_scarce, chosen) =
            (self.switch("memory-may-run-out"), self.choice(Origin::Unspecified, Sort::Bool));
        let chosen = self.terms.and(is_scarce, chosen);
        let (fails, null) =
            (self.terms.or(chosen, size.is_too_large), self.block_pointer(space, 0));
        let block = self.terms.ite(fails, null.block, pointer.block);
        let bits = self.pack(Pointer { block, ..pointer });
        self.broadcast(&Type::PTR, bits)
    }

    fn free(&mut self, argument: &Value) -> Encoded<Value> {
        let pointer = self.defined_pointer(argument)?;
        let is_null = self.is_null(pointer);
        let is_block = self.terms.not(is_null);
        self.only_if(is_block, |machine| {
            let is_on_heap = machine.is_on_heap(pointer);
            let faults = [
                machine.terms.not(is_on_heap),
                machine.terms.ne_int(pointer.offset, 0),
                machine.is_dead_now(pointer),
            ];
            let is_invalid = machine.terms.any(faults);
            machine.undefined_if(is_invalid, "the pointer is not to a live heap allocation");
            if !machine.frame().contract.conduct.contains(Conduct::FREE) {
                let is_local = machine.is_local(pointer.block);
                let is_older = machine.terms.not(is_local);
                machine.undefined_if(is_older, "the function has promised not to free memory");
            }
            machine.capture(pointer, Term::TRUE, Handling::FREE | Handling::WRITE);
            let exceeds = machine.exceeds_effects(pointer, Conduct::WRITE);
            machine.suspect(
                exceeds,
                "the function's `memory` attribute",
                ("free".into(), vec![pointer.block]),
            );
            machine.set_alive(pointer, false);
        });
        Ok(Value::void())
    }

    /// `memcmp`, or `bcmp` if the result is not `signed`. Its magnitude is unspecified.
    fn compare_bytes(
        &mut self,
        arguments: &[Value],
        width: u32,
        signed: bool,
    ) -> Encoded<Option<Value>> {
        let ty = Type::Int(width);
        let length = self.defined_bits(&arguments[2], "the length is undef or poison");
        let count = self.terms.as_bits(length).and_then(Bits::to_u64);
        let Some(count @ 1..=MAX_COMPARED_BYTES) = count else {
            let is_any = self.terms.ne_int(length, 0);
            let [a, b] = [0, 1]
                .map(|index| self.only_if(is_any, |it| it.defined_pointer(&arguments[index])));
            // The result is zero or undefined, which only the source may take for zero.
            let is_same = a? == b? && self.side == Side::Source;
            return (count == Some(0) || is_same).then(|| self.zero(&ty)).transpose();
        };
        let (bytes, mut strings) = (Type::Array(count, Type::Int(8).into()), Vec::new());
        for argument in &arguments[..2] {
            let pointer = self.defined_pointer(argument)?;
            strings.push(self.load(pointer, &bytes, 1)?);
        }
        let (mut differs, mut is_less, mut poison) = (Term::FALSE, Term::FALSE, Term::FALSE);
        for (a, b) in strings[0].scalars.iter().zip(&strings[1].scalars).rev() {
            let (same, less) = (self.terms.eq(a.bits, b.bits), self.terms.ult(a.bits, b.bits));
            differs = self.terms.implies(same, differs);
            is_less = self.terms.ite(same, is_less, less);
            let later = self.terms.and(same, poison);
            poison = self.terms.any([a.poison, b.poison, later]);
        }
        let any = self.choice(Origin::Unspecified, Sort::bits(width));
        let [zero, one, minus_one] = [0, 1, -1].map(|value| self.terms.int_like(any, value));
        let (fits, usual) = if signed {
            let (below, above) =
                (self.terms.less(Signed, any, zero), self.terms.less(Signed, zero, any));
            (self.terms.ite(is_less, below, above), self.terms.ite(is_less, minus_one, one))
        } else {
            (self.terms.ne(any, zero), one)
        };
        let nonzero = self.terms.ite(fits, any, usual);
        let bits = self.terms.ite(differs, nonzero, zero);
        Ok(Some(Value::derived(ty, vec![Scalar { bits, poison }], &strings)))
    }

    /// Reads the first bytes, and leaves the rest of a longer string to an unknown function.
    fn string_length(&mut self, site: &Site, width: u32) -> Encoded<Value> {
        let start = self.defined_pointer(&site.arguments[0])?;
        let (mut ends, mut goes_on, mut unknown_bytes) = (Vec::new(), Term::TRUE, 0);
        while goes_on != Term::FALSE
            && unknown_bytes < MAX_UNKNOWN_STRING_BYTES
            && (ends.len() as u64) < MAX_STRING_BYTES
        {
            let at = self.advance(start, ends.len() as u64);
            let byte = self.only_if(goes_on, |machine| {
                let byte = machine.load(at, &Type::Int(8), 1)?;
                Ok(machine.defined_bits(&byte, "a byte of the string is undef or poison"))
            })?;
            let is_end = self.terms.eq_int(byte, 0);
            unknown_bytes += usize::from(self.terms.as_bool(is_end).is_none());
            goes_on = self.terms.and_not(goes_on, is_end);
            ends.push(is_end);
        }
        let mut length = self.number(width, ends.len() as u64);
        if goes_on != Term::FALSE {
            let rest = self.advance(start, ends.len() as u64);
            let rest = self.pack(rest);
            let conduct = Conduct::READ_ARGUMENTS | Conduct::RETURN;
            let liberties = Liberties { conduct, handlings: vec![Handling::READ] };
            let (promised, declared) = (liberties.clone(), liberties);
            let site = Site {
                arguments: vec![self.broadcast(&Type::PTR, rest)?],
                promised,
                declared,
                ..site.clone()
            };
            let more = self.only_if(goes_on, |machine| {
                machine.approximate_if(Term::TRUE, "the length of a longer string is not modelled");
                let reach = machine.reach(&site)?;
                machine.pure_call(site, reach, false)
            })?;
            let one = self.number(width, 1);
            let more = self.terms.lshr(more.scalars[0].bits, one);
            length = self.terms.add(more, length);
        }
        for (index, &is_end) in ends.iter().enumerate().rev() {
            let index = self.number(width, index as u64);
            length = self.terms.ite(is_end, index, length);
        }
        self.broadcast(&Type::Int(width), length)
    }
}
