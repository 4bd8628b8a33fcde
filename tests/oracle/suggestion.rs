//! What a counterexample of `tv` says of the inputs. It only tells the oracle where to look.

use serde_json::Value as Json;

use super::program::{Name, Type};
use super::value::{Pointer, Value};

#[derive(Default)]
pub struct Suggestions {
    pub numbers: Vec<u64>,
    /// The blocks from outside.
    pub blocks: Vec<SuggestedBlock>,
    /// The arguments that point into one of those.
    pub pointers: Vec<SuggestedPointer>,
    /// The integer, null and poison arguments.
    pub values: Vec<(Name, Value)>,
}

pub struct SuggestedBlock {
    name: String,
    /// The number of the global that it is.
    pub global: Option<usize>,
    pub address: u64,
    pub size: u64,
}

pub struct SuggestedPointer {
    pub parameter: Name,
    /// A position in `Suggestions::blocks`.
    pub block: usize,
    pub address: u64,
}

impl From<&Json> for Suggestions {
    fn from(counterexample: &Json) -> Suggestions {
        let (inputs, memory) = (&counterexample["inputs"], &counterexample["memory"]);
        let text = format!("{inputs} {memory}");
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let numbers = words.filter_map(|word| word.parse::<i128>().ok()).map(|n| n as u64);
        let lines = memory.as_array().into_iter().flatten().filter_map(Json::as_str);
        let blocks: Vec<SuggestedBlock> = lines.filter_map(block).collect();
        let arguments = || {
            inputs.as_object().into_iter().flatten().filter_map(|(name, value)| {
                Some((name.strip_prefix("%v")?.parse().ok()?, value.as_str()?))
            })
        };
        Suggestions {
            numbers: numbers.collect(),
            pointers: arguments().filter_map(|(name, text)| pointer(name, text, &blocks)).collect(),
            values: arguments().filter_map(|(name, text)| Some((name, value(text)?))).collect(),
            blocks,
        }
    }
}

/// Reads a line like `block 1 (@global0_17): 8 bytes at 0x10000, read-only`.
fn block(line: &str) -> Option<SuggestedBlock> {
    let (heading, extent) = line.strip_prefix("block ")?.split_once(": ")?;
    let (name, global) = match heading.split_once(' ') {
        None => (heading, None),
        Some((name, note)) => {
            (name, Some(note.strip_prefix("(@global")?.split_once('_')?.0.parse().ok()?))
        }
    };
    let digits = extent.split_once(" at 0x")?.1.split(|c: char| !c.is_ascii_hexdigit()).next()?;
    let address = u64::from_str_radix(digits, 16).ok()?;
    let size = extent.split_once(' ')?.0.parse().ok()?;
    Some(SuggestedBlock { name: name.into(), global, address, size })
}

/// Reads an argument like `ptr block8+1`.
fn pointer(parameter: Name, text: &str, blocks: &[SuggestedBlock]) -> Option<SuggestedPointer> {
    let text = text.strip_prefix("ptr block")?;
    let (name, offset) = text.split_at(text.find(['+', '-'])?);
    let block = blocks.iter().position(|block| block.name == name)?;
    let address = blocks[block].address.wrapping_add_signed(offset.parse().ok()?);
    Some(SuggestedPointer { parameter, block, address })
}

fn value(text: &str) -> Option<Value> {
    Some(match text.split_once(' ')? {
        (_, "poison") => Value::Poison,
        ("ptr", "null") => Value::Pointer(Pointer::NULL),
        ("i1", truth) => Value::int(truth.parse::<bool>().ok()?.into()),
        (ty, number) => {
            let ty = Type::Int(ty.strip_prefix('i')?.parse().ok()?);
            Value::int(number.parse::<i128>().ok()? as u64 & ty.mask())
        }
    })
}
