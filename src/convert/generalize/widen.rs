//! Finds the other predicates and operations for which a rule is right, and lists them with `For:`.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::judge::Judge;
use super::polish::Proved;
use super::readings::is_symbol;
use super::sketch::{Form, Id, Sketch};
use super::write::word_of;
use crate::ir::{Comparer, Comparison, IntOp, Op, PredicateForm};
use crate::verify::Verdict;

const MAX_VARIABLES: usize = 2;
/// More instances than this take long to prove, and to read.
const MAX_INSTANCES: usize = 32;

/// Operations that a fold often treats alike.
const KIN: [&[&str]; 12] = [
    &["add", "sub", "and", "or", "xor"],
    &["shl", "lshr", "ashr"],
    &["udiv", "sdiv"],
    &["urem", "srem"],
    &["zext", "sext"],
    &["umin", "umax", "smin", "smax"],
    &["uadd_sat", "sadd_sat", "usub_sat", "ssub_sat"],
    &["ctlz", "cttz"],
    &["bswap", "bitreverse"],
    &["fshl", "fshr"],
    &["fadd", "fsub", "fmul", "fdiv"],
    &["minnum", "maxnum", "minimum", "maximum"],
];

/// What takes the place of what, all over a rule.
const DUALITIES: [&[[&str; 2]]; 4] = [
    &[["and", "or"]],
    &[["umin", "umax"], ["smin", "smax"], ["minnum", "maxnum"], ["minimum", "maximum"]],
    &[
        ["umin", "smin"],
        ["umax", "smax"],
        ["zext", "sext"],
        ["lshr", "ashr"],
        ["udiv", "sdiv"],
        ["urem", "srem"],
    ],
    &[["shl", "lshr"], ["ctlz", "cttz"], ["fshl", "fshr"]],
];

/// How a predicate of the target may follow from one of the source.
const RELATIONS: [&[PredicateForm]; 6] = {
    use PredicateForm::*;
    [&[], &[Swapped], &[Inverse], &[Swapped, Inverse], &[Signed], &[Unsigned]]
};

/// Another instance of a rule: the word in each place that changes.
type Variant = IndexMap<Id, String>;

/// Variants that could share a `For:`. Each comes in several ways, of which the first right one counts.
type Family = Vec<Vec<Variant>>;

fn comparison(sketch: &Sketch, id: Id) -> Option<Comparison> {
    match sketch[id].op()? {
        Op::ICmp(predicate) => Some(Comparison::Int(*predicate)),
        Op::FCmp(predicate) => Some(Comparison::Float(*predicate)),
        _ => None,
    }
}

fn comparer(predicate: Comparison) -> Comparer {
    if matches!(predicate, Comparison::Int(_)) { Comparer::ICmp } else { Comparer::FCmp }
}

fn related(predicate: Comparison, forms: &[PredicateForm]) -> Option<Comparison> {
    forms.iter().try_fold(predicate, |it, &form| it.form(form))
}

fn word(sketch: &Sketch, id: Id) -> String {
    sketch[id].op().map_or_else(|| sketch[id].text.clone(), word_of)
}

fn negation(word: &str) -> Option<String> {
    word.parse::<bool>().ok().map(|it| (!it).to_string())
}

fn with_words(sketch: &Sketch, words: &Variant) -> Sketch {
    sketch.edited(|changed| {
        for (&id, word) in words {
            match sketch[id].op() {
                Some(_) => changed[id].word = Some(word.clone()),
                None => changed[id].text = word.clone(),
            }
        }
    })
}

/// Each other predicate in these places of the source, with the target following it.
fn predicates(sketch: &Sketch, places: &[Id], old: Comparison) -> Family {
    let built = sketch.built();
    let ways = |new: Comparison| {
        let alone = Variant::from_iter(places.iter().map(|&id| (id, new.to_string())));
        // `ult` follows from `ult` both as it is and as its unsigned form.
        let following = |preferred: &&[PredicateForm]| {
            Vec::from_iter(built.iter().filter_map(|&id| {
                let own = comparison(sketch, id)?;
                let mut all = [preferred].into_iter().chain(&RELATIONS);
                let forms = all.find(|forms| related(old, forms) == Some(own))?;
                Some((id, related(new, forms)?.to_string()))
            }))
        };
        let negated = built.iter().filter_map(|&id| match comparison(sketch, id) {
            Some(_) if old.form(PredicateForm::Inverse) != Some(new) => None,
            Some(own) => Some((id, own.form(PredicateForm::Inverse)?.to_string())),
            None => Some((id, negation(&sketch[id].text).filter(|_| id == sketch.target)?)),
        });
        let changes = RELATIONS.iter().map(following).chain([Vec::from_iter(negated)]);
        let changes = IndexSet::<_>::from_iter(changes).into_iter();
        changes.map(|it| Variant::from_iter(alone.clone().into_iter().chain(it))).collect()
    };
    // Against a number, `ule` is only another way to write a strict comparison.
    let is_number = |&id: &Id| sketch[id].is_constant() && !is_symbol(&sketch[id].text);
    let has_number = places.iter().any(|&id| sketch[id].operands.iter().any(is_number));
    let is_worth = |&new: &Comparison| {
        let is_loose =
            matches!(new, Comparison::Int(_)) && new.form(PredicateForm::Strict) != Some(new);
        new != old && !(has_number && is_loose)
    };
    comparer(old).predicates().into_iter().filter(is_worth).map(ways).collect()
}

/// Each duality, alone and with a change of all the predicates.
fn duals(sketch: &Sketch) -> Family {
    use PredicateForm::*;
    let all = sketch.all();
    let ways = |pairs: &&[[&str; 2]]| {
        let partner = |&id: &Id| {
            let own = word_of(sketch[id].op()?);
            let pair = pairs.iter().find(|pair| pair.contains(&&*own))?;
            Some((id, pair[usize::from(pair[0] == own)].to_string()))
        };
        let operations = Variant::from_iter(all.iter().filter_map(partner));
        let way = |form: Option<PredicateForm>| {
            let changed = all.iter().filter_map(|&id| match comparison(sketch, id) {
                Some(own) => Some((id, own.form(form?)?.to_string())),
                None => Some((
                    id,
                    negation(&sketch[id].text)
                        .filter(|_| id == sketch.target && form == Some(Inverse))?,
                )),
            });
            Variant::from_iter(operations.clone().into_iter().chain(changed))
        };
        let forms = [None, Some(Inverse), Some(Swapped), Some(Signed), Some(Unsigned)];
        let mut ways =
            Vec::from_iter(forms.into_iter().filter(|_| !operations.is_empty()).map(way));
        ways.dedup();
        ways
    };
    DUALITIES.iter().map(ways).collect()
}

/// `xor %x, -1` and `sub 0, %x` are operations of their own, which have no kin.
fn is_negation(sketch: &Sketch, id: Id) -> bool {
    let is = |position: usize, texts: &[&str]| {
        texts.contains(&&*sketch[sketch[id].operands[position]].text)
    };
    match sketch[id].op() {
        Some(Op::Int(IntOp::Xor)) => is(1, &["-1", "true"]),
        Some(Op::Int(IntOp::Sub)) => is(0, &["0"]),
        _ => false,
    }
}

/// Whether the instruction would be another of the rule's if it had this word.
fn has_twin(sketch: &Sketch, id: Id, new: &str) -> bool {
    sketch
        .all()
        .into_iter()
        .any(|it| sketch[it].operands == sketch[id].operands && word(sketch, it) == new)
}

fn families(sketch: &Sketch) -> Vec<Family> {
    let (matched, all) = (sketch.matched(), sketch.all());
    let mut families = Vec::new();
    let mut by_word = IndexMap::<(String, bool), Vec<Id>>::new();
    for &id in all.iter().filter(|&&id| !is_negation(sketch, id)) {
        let is_immediate = sketch[id].form == Form::Literal;
        by_word.entry((word(sketch, id), is_immediate)).or_default().push(id);
    }
    for ((own, is_immediate), places) in &by_word {
        let in_source = Vec::from_iter(places.iter().copied().filter(|id| matched.contains(id)));
        let Some(&first) = in_source.first() else { continue };
        let everywhere = |new: &str| vec![places.iter().map(|&id| (id, new.to_string())).collect()];
        if let Some(old) = comparison(sketch, first) {
            families.push(predicates(sketch, &in_source, old));
        } else if *is_immediate {
            families.extend(negation(own).map(|new| vec![everywhere(&new)]));
        } else if let Some(kin) = KIN.iter().find(|kin| kin.contains(&&**own)) {
            let differs =
                |new: &&&str| *new != own && !places.iter().any(|&id| has_twin(sketch, id, new));
            families.push(kin.iter().filter(differs).map(|it| everywhere(it)).collect());
        }
    }
    families.push(duals(sketch));
    families
}

/// The sketch with one more `For:`, which lists it and the variants.
fn with_variable(sketch: &Sketch, variants: &[Variant]) -> Sketch {
    let mut places = Vec::from_iter(variants.iter().flat_map(|it| it.keys().copied()));
    let order = sketch.all();
    places.sort_by_key(|id| order.iter().position(|it| it == id));
    places.dedup();
    let own = Variant::new();
    let rows = Vec::from_iter([&own].into_iter().chain(variants));
    let (mut columns, mut words) = (IndexMap::<String, Vec<String>>::new(), Variant::new());
    let taken = sketch.headers.concat();
    for id in places {
        let column = Vec::from_iter(
            rows.iter().map(|row| row.get(&id).cloned().unwrap_or_else(|| word(sketch, id))),
        );
        if column.iter().all(|it| *it == column[0]) {
            continue;
        }
        let known = columns.iter().find_map(|(name, other)| {
            let Some(predicate) = comparison(sketch, id) else {
                return (*other == column).then(|| name.clone());
            };
            let gives = |forms: &&&[PredicateForm]| {
                let new = |old: &String| {
                    Some(related(comparer(predicate).predicate(old)?, forms)?.to_string())
                };
                other.iter().map(new).eq(column.iter().cloned().map(Some))
            };
            let forms = RELATIONS.iter().find(gives)?;
            Some(forms.iter().fold(name.clone(), |inner, form| format!("{form}({inner})")))
        });
        let text = known.unwrap_or_else(|| {
            let stem = match (comparison(sketch, id), sketch[id].op()) {
                (Some(_), _) => "pred",
                (_, Some(_)) => "op",
                _ => "value",
            };
            let mut names =
                (1..).map(|it| if it == 1 { stem.to_string() } else { format!("{stem}{it}") });
            let name = names
                .find(|it| !taken.contains(it) && !columns.contains_key(it))
                .unwrap_or_default();
            columns.insert(name.clone(), column);
            name
        });
        words.insert(id, text);
    }
    let tuple = |parts: Vec<&str>| {
        if parts.len() == 1 { parts.concat() } else { format!("({})", parts.join(", ")) }
    };
    let row = |at: usize| tuple(columns.values().map(|column| &*column[at]).collect());
    let every = words.keys().next().and_then(|&id| comparison(sketch, id)).map(comparer);
    let items = match every.filter(|it| columns.len() == 1 && it.predicates().len() == rows.len()) {
        Some(every) => every.to_string(),
        None => Vec::from_iter((0..rows.len()).map(row)).join(", "),
    };
    let mut widened = with_words(sketch, &words);
    widened
        .headers
        .push(format!("For: {} in {items}", tuple(columns.keys().map(|it| &**it).collect())));
    widened
}

/// The variants of a family that are right and worth listing.
fn right_variants(sketch: &Sketch, family: &Family, judge: Judge) -> Vec<Variant> {
    let is_right = |variant: &&Variant| {
        let changed = with_words(sketch, variant);
        judge.try_narrow(&changed).verdict == Verdict::Proved && judge.can_give_a_value(&changed)
    };
    let mut right =
        Vec::from_iter(family.iter().filter_map(|ways| ways.iter().find(is_right)).cloned());
    // `fcmp true` and `fcmp false` fold by themselves, and only serve to complete a family.
    let matched = sketch.matched();
    let is_trivial = |(id, word): (&Id, &String)| {
        matched.contains(id) && comparison(sketch, *id).is_some() && negation(word).is_some()
    };
    if right.len() < family.len() {
        right.retain(|variant| !variant.iter().any(is_trivial));
    }
    right
}

impl Proved {
    pub fn widen(&mut self, judge: Judge) {
        // The variants of a rule that does not shrink might undo each other, and those of a rule
        // about particular numbers hold by chance.
        let is_particular = |id: Id| {
            let value = &self.sketch[id];
            value.integer().is_some() && value.text.parse::<i128>().is_ok_and(|it| it.abs() > 2)
        };
        if !self.sketch.is_shrinking() || self.sketch.matched().into_iter().any(is_particular) {
            return;
        }
        let search = judge.share(0.5);
        let found =
            families(&self.sketch).into_iter().map(|it| right_variants(&self.sketch, &it, search));
        let mut found = Vec::from_iter(found.filter(|it| !it.is_empty()));
        found.sort_by_key(|it| Reverse(it.len()));
        let (mut varied, mut instances, mut variables) = (IndexSet::<Id>::new(), 1, 0);
        for mut variants in found {
            let places = Vec::from_iter(variants.iter().flat_map(|it| it.keys().copied()));
            let is_open = variables < MAX_VARIABLES && places.iter().all(|id| !varied.contains(id));
            if !is_open || instances * (variants.len() + 1) > MAX_INSTANCES {
                continue;
            }
            if variables > 0 {
                let family = variants.into_iter().map(|it| vec![it]).collect();
                variants = right_variants(&self.sketch, &family, judge);
            }
            if !variants.is_empty()
                && self.adopt(with_variable(&self.sketch, &variants), judge.share(0.7))
            {
                varied.extend(places);
                (instances, variables) = (instances * (variants.len() + 1), variables + 1);
            }
        }
    }
}
