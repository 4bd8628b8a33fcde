//! What a function says about the machine that it runs on.

use crate::ir::{Attr, AttributeArgument, Attributes, Function, Lanes, Module, Place, Role};
use crate::rule::Requirement;

pub struct Target<'a> {
    architecture: &'a str,
    attributes: &'a Attributes,
    /// Floats behave as the proofs assume: no traps, default rounding, denormals kept.
    pub ieee_floats: bool,
    /// An object may be at null, which no proof allows for.
    pub null_is_valid: bool,
}

impl<'a> Target<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Target<'a> {
        let attributes = &function.attributes.function;
        let unusual = attributes.roles(Place::Function).any(|(attribute, role)| {
            match (attribute.kind, &attribute.argument) {
                (
                    Attr::DenormalFpMath | Attr::DenormalFpMathF32,
                    AttributeArgument::String(modes),
                ) => !modes.split(',').all(|mode| matches!(mode.trim(), "ieee" | "")),
                (Attr::Unknown, _) => attribute.name.starts_with(Attr::DenormalFpMath.spelling()),
                // `strictfp` is one of these.
                _ => role == Role::Unmodelled,
            }
        });
        let triple = module.triple.as_deref().unwrap_or_default();
        let architecture = triple.split('-').next().unwrap_or_default();
        let null_is_valid = attributes.has(Attr::NullPointerIsValid);
        Target { architecture, attributes, ieee_floats: !unusual, null_is_valid }
    }

    pub fn meets(&self, requirement: &Requirement) -> bool {
        match requirement {
            Requirement::Architecture(name) => {
                name == self.architecture || family(self.architecture) == Some(name)
            }
            Requirement::Feature(name) => self.has_feature(name),
            Requirement::Not(inner) => !self.meets(inner),
            Requirement::All(parts) => parts.iter().all(|part| self.meets(part)),
            Requirement::Any(parts) => parts.iter().any(|part| self.meets(part)),
        }
    }

    /// The last mention of a feature counts.
    fn has_feature(&self, name: &str) -> bool {
        let Some(AttributeArgument::String(features)) = self.attributes.get(Attr::TargetFeatures)
        else {
            return false;
        };
        let last = features.rsplit(',').find(|feature| feature.get(1..) == Some(name));
        last.is_some_and(|feature| feature.starts_with('+'))
    }

    pub fn max_lanes(&self, lanes: Lanes) -> Option<u64> {
        match (lanes, self.attributes.get(Attr::VScaleRange)) {
            (Lanes::Fixed(count), _) => Some(count.into()),
            // One number is both bounds, and an upper bound of zero is none.
            (Lanes::Scalable(count), Some(AttributeArgument::Integers(bounds))) => {
                bounds.last().filter(|&&most| most > 0)?.checked_mul(count.into())
            }
            _ => None,
        }
    }
}

fn family(architecture: &str) -> Option<&'static str> {
    const FAMILIES: [(&str, &[&str]); 9] = [
        ("x86", &["x86_64", "amd64", "i386", "i486", "i586", "i686"]),
        ("aarch64", &["aarch64", "arm64"]),
        ("arm", &["arm", "thumb"]),
        ("amdgpu", &["amdgcn", "r600"]),
        ("riscv", &["riscv"]),
        ("wasm", &["wasm"]),
        ("nvptx", &["nvptx"]),
        ("powerpc", &["powerpc", "ppc"]),
        ("mips", &["mips"]),
    ];
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| architecture.starts_with(prefix));
    FAMILIES.iter().find(|(_, prefixes)| starts(prefixes)).map(|(name, _)| *name)
}
