//! Constraints on integers, and linear lemmas about the products in them.
//!
//! Linear arithmetic is decidable, so what the lemmas prove depends little on the version of Z3.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::sum::{Monomial, Sum};

const MAX_DEGREE: usize = 3;
/// Multiplying equations stops at this many products.
const MAX_PRODUCTS: usize = 40;
const MAX_LEMMAS: usize = 3000;

/// How a sum is compared with zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relation {
    Equal,
    AtLeast,
}

#[derive(Clone, Default)]
pub struct System {
    /// For each unknown, whether it may be negative.
    is_signed: Vec<bool>,
    conditions: usize,
    assertions: String,
    atoms: BTreeSet<(Sum, Relation)>,
    /// The equations that say what an unknown is.
    definitions: BTreeSet<Sum>,
}

impl System {
    pub fn unknown(&mut self, is_signed: bool) -> Sum {
        self.is_signed.push(is_signed);
        Sum::of(Monomial(vec![self.is_signed.len() - 1]))
    }

    /// A new Boolean constant.
    pub fn condition(&mut self) -> String {
        self.conditions += 1;
        format!("c{}", self.conditions - 1)
    }

    /// Declares `f<number>`, from integers to Booleans.
    pub fn declare_function(&mut self, number: usize) {
        _ = writeln!(self.assertions, "(declare-fun f{number} (Int) Bool)");
    }

    pub fn assert(&mut self, formula: String) {
        _ = writeln!(self.assertions, "(assert {formula})");
    }

    pub fn equal(&mut self, a: &Sum, b: &Sum) -> String {
        let difference = (a - b).min(b - a);
        self.definitions.insert(difference.clone());
        self.atoms.insert((difference.clone(), Relation::Equal));
        format!("(= {difference} 0)")
    }

    pub fn at_most(&mut self, a: &Sum, b: &Sum) -> String {
        let difference = b - a;
        self.atoms.insert((difference.clone(), Relation::AtLeast));
        format!("(>= {difference} 0)")
    }

    pub fn less(&mut self, a: &Sum, b: &Sum) -> String {
        format!("(not {})", self.at_most(b, a))
    }

    /// The products in the constraints, and all that divide them.
    fn products(&self) -> BTreeSet<Monomial> {
        let mentioned = self.atoms.iter().flat_map(|(sum, _)| sum.monomials());
        mentioned.flat_map(Monomial::divisors).filter(|monomial| monomial.degree() > 1).collect()
    }

    pub fn is_linear(&self) -> bool {
        self.products().is_empty()
    }

    /// The constraints with true multiplication.
    pub fn exact(&self) -> String {
        let products = self.products();
        let mut text = self.declared(&products);
        for product in products {
            let factors: Vec<String> =
                product.0.iter().map(|factor| format!("x{factor}")).collect();
            _ = writeln!(text, "(assert (= {product} (* {})))", factors.join(" "));
        }
        text
    }

    fn declared(&self, products: &BTreeSet<Monomial>) -> String {
        let mut text = String::new();
        let unknowns = (0..self.is_signed.len()).map(|index| Monomial(vec![index]));
        for monomial in unknowns.chain(products.iter().cloned()) {
            _ = writeln!(text, "(declare-const {monomial} Int)");
            if !self.may_be_negative(&monomial) {
                _ = writeln!(text, "(assert (>= {monomial} 0))");
            }
        }
        (0..self.conditions).for_each(|index| _ = writeln!(text, "(declare-const c{index} Bool)"));
        text + &self.assertions
    }

    fn may_be_negative(&self, monomial: &Monomial) -> bool {
        monomial.0.iter().any(|&factor| self.is_signed[factor])
    }

    fn size(&self, monomial: &Monomial) -> String {
        match self.may_be_negative(monomial) {
            true => format!("(ite (< {monomial} 0) (- {monomial}) {monomial})"),
            false => monomial.to_string(),
        }
    }

    /// The constraints with lemmas in place of multiplication. In each of `rounds`, definitions
    /// are put into the products, which gives further products to compare.
    pub fn linearised(&self, rounds: usize) -> String {
        let mut products = self.products();
        for _ in 0..rounds {
            for (definition, factor) in multiples(self.definitions.iter(), &products.clone()) {
                let multiple = definition * &Sum::of(factor);
                let is_useful = definition.monomials().any(|monomial| monomial.degree() > 1)
                    || definition.monomials().count() > 1;
                if is_useful && multiple.degree() <= MAX_DEGREE && products.len() < MAX_PRODUCTS {
                    products.extend(
                        multiple
                            .monomials()
                            .flat_map(Monomial::divisors)
                            .filter(|m| m.degree() > 1),
                    );
                }
            }
        }
        let mut lemmas = BTreeSet::new();
        self.scale_atoms(&products, &mut lemmas);
        self.order_products(&products, &mut lemmas);
        let mut text = self.declared(&products);
        lemmas.iter().take(MAX_LEMMAS).for_each(|lemma| _ = writeln!(text, "(assert {lemma})"));
        text
    }

    /// An equation or inequality times a factor, where that needs no new product.
    fn scale_atoms(&self, products: &BTreeSet<Monomial>, lemmas: &mut BTreeSet<String>) {
        for (sum, relation) in &self.atoms {
            for (_, factor) in multiples([sum].into_iter(), products) {
                let multiple = sum * &Sum::of(factor.clone());
                if !multiple
                    .monomials()
                    .all(|monomial| monomial.degree() == 1 || products.contains(monomial))
                {
                    continue;
                }
                if *relation == Relation::Equal {
                    lemmas.insert(format!("(=> (= {sum} 0) (= {multiple} 0))"));
                    continue;
                }
                // A negative integer is at most -1.
                let beyond = &multiple + &Sum::of(factor.clone());
                lemmas.insert(format!(
                    "(=> (>= {factor} 0) (ite (>= {sum} 0) (>= {multiple} 0) (<= {beyond} 0)))"
                ));
                if self.may_be_negative(&factor) {
                    lemmas.insert(format!(
                        "(=> (<= {factor} 0) (ite (>= {sum} 0) (<= {multiple} 0) (>= {beyond} 0)))"
                    ));
                }
            }
        }
    }

    /// The sign of each product, and the order of the sizes of those with a common factor.
    fn order_products(&self, products: &BTreeSet<Monomial>, lemmas: &mut BTreeSet<String>) {
        let mut cofactors: BTreeMap<Monomial, BTreeSet<Monomial>> = BTreeMap::new();
        for product in products {
            let (first, rest) =
                (Monomial(product.0[..1].to_vec()), Monomial(product.0[1..].to_vec()));
            lemmas.insert(format!("(= (= {product} 0) (or (= {first} 0) (= {rest} 0)))"));
            if self.may_be_negative(product) {
                lemmas.insert(format!(
                    "(= (< {product} 0) (or (and (< {first} 0) (> {rest} 0)) (and (> {first} 0) (< {rest} 0))))"
                ));
            }
            for factor in product.divisors().filter(|factor| factor.degree() > 0) {
                let others = cofactors.entry(factor.clone()).or_default();
                others.extend(product.over(&factor).into_iter().chain([Monomial::default()]));
            }
        }
        for (factor, others) in &cofactors {
            let step = self.size(factor);
            for (index, a) in others.iter().enumerate() {
                for b in others.iter().take(index) {
                    let [p, q] = [a, b].map(|other| self.size(&other.times(factor)));
                    let [a, b] = [a, b].map(|other| self.size(other));
                    lemmas.insert(format!(
                        "(and (=> (< {a} {b}) (<= (+ {p} {step}) {q})) (=> (< {b} {a}) (<= (+ {q} {step}) {p})) \
                         (=> (<= {a} {b}) (<= {p} {q})) (=> (<= {b} {a}) (<= {q} {p})))"
                    ));
                }
            }
        }
    }
}

/// Each sum with each factor that takes one of its monomials to one of the products.
fn multiples<'a>(
    sums: impl Iterator<Item = &'a Sum>,
    products: &BTreeSet<Monomial>,
) -> BTreeSet<(&'a Sum, Monomial)> {
    let mut multiples = BTreeSet::new();
    for sum in sums {
        for monomial in sum.monomials() {
            let factors = products.iter().filter_map(|product| product.over(monomial));
            multiples
                .extend(factors.filter(|factor| factor.degree() > 0).map(|factor| (sum, factor)));
        }
    }
    multiples
}
