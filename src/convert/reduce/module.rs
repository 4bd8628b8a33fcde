//! The part of a module that some functions need, and one module made of two.

use std::collections::{HashMap, HashSet};

use crate::syntax::ll::entity::{
    Entity, Header, entities, is_numbered, keys_in, respelled, without,
};

pub const PAIR_NAMES: [&str; 2] = ["src", "tgt"];

/// What would let a pass delete a function that nothing calls, and what a declaration cannot have.
const LINKAGES: [&str; 7] =
    ["private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr"];
/// After any of these, a header has nothing that a declaration needs.
const OF_BODIES: [&str; 7] =
    ["section", "partition", "align", "gc", "prefix", "prologue", "personality"];

/// What becomes of the other functions that have a body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callees {
    Declared,
    Defined,
}

/// The functions `roots` with all that they name, and without debug information.
pub fn excerpt(module: &str, roots: &[&str], callees: Callees) -> String {
    let all = entities(module);
    let by_key: HashMap<&str, &Entity> = all.iter().map(|it| (&*it.key, it)).collect();
    let roots: Vec<String> = roots.iter().map(|name| format!("@{name}")).collect();
    let (mut pending, mut kept) = (roots.clone(), HashMap::new());
    while let Some(key) = pending.pop() {
        let can_be_named = key.starts_with(['@', '%']) || is_numbered(&key);
        if let Some(entity) = by_key.get(&*key).filter(|_| can_be_named && !kept.contains_key(&key))
        {
            let text = standing_alone(entity, roots.contains(&key), callees);
            pending.extend(keys_in(&text));
            kept.insert(key, text);
        }
    }
    laid_out(all.iter().filter_map(|entity| match &*entity.key {
        "target" => Some(entity.text.into()),
        key => kept.remove(key),
    }))
}

fn standing_alone(entity: &Entity, is_root: bool, callees: Callees) -> String {
    let is_dropped = |word: &str| word == "comdat" || word == "!dbg" || word.starts_with("#dbg_");
    let text = without(entity.text, is_dropped);
    let Some(header) = Header::of(&text).filter(|_| text.starts_with("define")) else {
        return text;
    };
    let result = without(header.result, |word| LINKAGES.contains(&word));
    if is_root {
        return text.replacen(header.result, result.trim_start(), 1);
    }
    if callees == Callees::Defined {
        return text;
    }
    let rest =
        header.rest.split(' ').take_while(|it| !OF_BODIES.contains(it) && !it.starts_with('!'));
    let (parameters, rest) = (header.parameters.join(", "), rest.collect::<Vec<_>>().join(" "));
    format!("declare {} {}({parameters}) {rest}", result.trim_start(), header.name)
        .trim_end()
        .into()
}

/// A module with these texts, and blank lines between their kinds.
fn laid_out(texts: impl Iterator<Item = String>) -> String {
    let rank = |text: &String| {
        let starts = ["target", "%", "@", "define", "declare", "attributes"];
        starts.iter().position(|start| text.starts_with(start)).unwrap_or(starts.len())
    };
    let mut texts: Vec<String> = texts.collect();
    texts.sort_by_key(rank);
    let groups = texts.chunk_by(|a, b| rank(a) == rank(b) && !a.starts_with("define"));
    groups.map(|group| group.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

/// One module with a function of each of two, as `@src` and `@tgt`.
pub fn joined([source, target]: [(&str, &str); 2]) -> String {
    let texts = [source, target].map(|(module, name)| excerpt(module, &[name], Callees::Declared));
    let [old, new] = texts.each_ref().map(|text| entities(text));
    let shared = shared_numbers(&old, &new);
    let numbers = old.iter().filter(|it| is_numbered(&it.key));
    let offset =
        numbers.filter_map(|it| it.key[1..].parse::<u64>().ok()).max().map_or(0, |it| it + 1);
    let mut joined = indexmap::IndexMap::new();
    for (side, (all, name)) in [(&old, source.1), (&new, target.1)].into_iter().enumerate() {
        let renamed = |key: &str| match key.strip_prefix('@') {
            Some(name) if PAIR_NAMES.contains(&name) => Some(format!("@{name}.callee")),
            _ if side == 1 && is_numbered(key) && !shared.contains(key) => {
                Some(format!("{}{}", &key[..1], key[1..].parse::<u64>().ok()? + offset))
            }
            _ => None,
        };
        let root = format!("@{name}");
        let mentions = all.iter().flat_map(|it| keys_in(it.text)).filter(|key| *key == root);
        let is_recursive = mentions.count() > 1;
        for entity in all {
            let mut text = respelled(entity.text, renamed);
            let mut key = renamed(&entity.key).unwrap_or(entity.key.clone());
            if entity.key == root {
                let own = format!("@{}", PAIR_NAMES[side]);
                let mut is_first = true;
                let defined = respelled(&text, |it| {
                    (it == key && std::mem::take(&mut is_first)).then(|| own.clone())
                });
                joined.insert(own, defined);
                if !is_recursive {
                    continue;
                }
                let declared = standing_alone(entity, false, Callees::Declared);
                text = respelled(&declared, renamed);
            } else if entity.key == "target" {
                key = keys_in(entity.text).nth(1).unwrap_or(key);
            }
            // A pass may have aligned a variable further. Of a callee, the source's word counts.
            if !text.starts_with("declare") || !joined.contains_key(&key) {
                joined.insert(key, text);
            }
        }
    }
    excerpt(&laid_out(joined.into_values()), &PAIR_NAMES, Callees::Declared)
}

/// The attribute groups and metadata nodes that both modules have under the same number.
fn shared_numbers<'a>(old: &[Entity], new: &'a [Entity]) -> HashSet<&'a str> {
    let old: HashSet<&str> = old.iter().map(|it| it.text).collect();
    let mut same: Vec<&Entity> =
        new.iter().filter(|it| is_numbered(&it.key) && old.contains(it.text)).collect();
    loop {
        let keys: HashSet<&str> = same.iter().map(|it| &*it.key).collect();
        let count = same.len();
        same.retain(|it| keys_in(it.text).all(|key| !is_numbered(&key) || keys.contains(&*key)));
        if same.len() == count {
            return keys;
        }
    }
}
