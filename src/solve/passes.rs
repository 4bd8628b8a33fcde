//! Every attempt that the solver makes, in order, with the most steps that it may take.
//!
//! A step is about a microsecond. Attempts are capped in steps even under a limit of time, so which
//! one succeeds does not depend on the machine. `fixed`, `general`, `widths` and `choices` run what
//! is listed here.

use super::integers::Products;
use super::normalise::SplitOrder;

// A formula with fixed widths and no choices.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedPass {
    /// The formula is `true` or `false` already.
    Constant,
    /// Evaluates boundary and seeded values.
    Sampling(usize),
    /// Evaluates every input, if that fits in the steps.
    Enumeration(usize),
    /// Takes wide operations for unknown functions, in a formula with more terms than this.
    Equalities { above_terms: usize, steps: Scaled },
    /// A circuit with lemmas in place of products and quotients.
    Lemmas(Scaled),
    /// The exact circuit. SAT solvers do badly on a nonlinear one: one with wide products.
    Circuit { linear: Scaled, nonlinear: Scaled },
    /// A circuit in which wide sums and comparisons are integers.
    Mixed(Scaled),
    /// The exact circuit, as a decision diagram.
    Diagram { linear: u64, nonlinear: u64 },
    /// These passes, if the formula is linear and shifts by an amount that is not constant.
    IfOnlyShifts(&'static [FixedPass]),
    /// These passes, on other samples than they had before.
    Reseeded(&'static [FixedPass]),
    /// Splits on the conditions of selections, and normalises each case.
    Splitting(SplitOrder, u64),
    /// The whole list again, on the smallest parts in which two compared values differ.
    Peeling,
    /// Arithmetic on the positions of bits.
    Positions(u64),
    /// Arithmetic on integers.
    Integers(Products, u64),
    /// The exact circuit, with selections moved outward.
    LiftedCircuit(u64),
    /// A circuit for each value of up to two shift amounts.
    ShiftCases(u64),
    /// Z3 on the formula itself, with all that is left of the budget.
    Z3,
}

impl FixedPass {
    /// Whether a failure is worth remembering: the pass takes long, and would fail again. One that
    /// takes samples or a share of the budget might not.
    pub fn is_dear(self) -> bool {
        use FixedPass::*;
        matches!(
            self,
            Equalities { .. }
                | Lemmas(_)
                | Circuit { .. }
                | Mixed(_)
                | Diagram { .. }
                | Splitting(..)
                | LiftedCircuit(_)
                | ShiftCases(_)
        )
    }
}

/// Steps that grow with the formula. A large one is mostly easy, but takes time to become clauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scaled {
    pub base: u64,
    pub per_term: u64,
}

impl Scaled {
    pub fn for_size(self, terms: impl FnOnce() -> usize) -> u64 {
        if self.per_term == 0 { self.base } else { self.base + self.per_term * terms() as u64 }
    }
}

const fn scaled(base: u64, per_term: u64) -> Scaled {
    Scaled { base, per_term }
}

/// Before the formula is normalised.
pub const AS_GIVEN: &[FixedPass] =
    &[FixedPass::Constant, FixedPass::Enumeration(200), FixedPass::Sampling(100)];

/// With floats: these, a circuit in which rounded magnitudes are unknown functions, and the next.
pub const BEFORE_ABSTRACT_FLOATS: &[FixedPass] = &[FixedPass::Sampling(1_500)];
pub const ABSTRACT_FLOATS: &[FixedPass] = &[
    FixedPass::Circuit { linear: scaled(2_000, 20), nonlinear: scaled(2_000, 20) },
    FixedPass::Equalities { above_terms: 40, steps: scaled(10_000, 50) },
    FixedPass::Circuit { linear: scaled(200_000, 0), nonlinear: scaled(200_000, 0) },
];
pub const BEFORE_EXACT_FLOATS: &[FixedPass] =
    &[FixedPass::Sampling(10_000), FixedPass::Enumeration(300_000)];

/// On the normalised formula, before it is split into goals.
pub const WHOLE: &[FixedPass] = &[
    FixedPass::Constant,
    FixedPass::Enumeration(200),
    FixedPass::Sampling(300),
    FixedPass::Enumeration(3_000),
    FixedPass::Mixed(scaled(4_000, 60)),
    FixedPass::Equalities { above_terms: 40, steps: scaled(4_000, 50) },
    FixedPass::Lemmas(scaled(8_000, 100)),
    // These, like those for positions, are too few steps for Z3 to start.
    FixedPass::Integers(Products::Lemmas, 8_000),
    FixedPass::IfOnlyShifts(&[
        FixedPass::Circuit { linear: scaled(1_000, 15), nonlinear: scaled(1_000, 15) },
        FixedPass::Positions(8_000),
        FixedPass::ShiftCases(25_000),
    ]),
    FixedPass::Circuit { linear: scaled(16_000, 200), nonlinear: scaled(8_000, 100) },
];

/// Every goal gets a stage before any gets the next. The last pass decides, or fails the query.
pub const GOAL_STAGES: [&[FixedPass]; 3] = [
    &[
        FixedPass::Reseeded(WHOLE),
        FixedPass::Sampling(2_000),
        FixedPass::Splitting(SplitOrder::MostUsed, 10_000),
        FixedPass::Splitting(SplitOrder::Oldest, 20_000),
        FixedPass::Enumeration(100_000),
        FixedPass::Peeling,
        FixedPass::Mixed(scaled(200_000, 0)),
        FixedPass::Diagram { linear: 150_000, nonlinear: 0 },
        FixedPass::Positions(200_000),
        FixedPass::Integers(Products::Lemmas, 500_000),
        FixedPass::LiftedCircuit(100_000),
    ],
    &[
        FixedPass::Sampling(30_000),
        FixedPass::Lemmas(scaled(300_000, 0)),
        FixedPass::Enumeration(1_000_000),
        FixedPass::ShiftCases(1_000_000),
        FixedPass::Integers(Products::Exact, 100_000),
        FixedPass::Diagram { linear: 600_000, nonlinear: 400_000 },
        FixedPass::Circuit { linear: scaled(2_000_000, 0), nonlinear: scaled(2_000_000, 0) },
    ],
    &[FixedPass::Enumeration(5_000_000), FixedPass::Z3],
];

/// For each problem of positions or integers, before Z3 gets it.
pub const LINEAR_BEFORE_Z3: u64 = 60_000;
/// For [`FixedPass::Diagram`].
pub const MAX_DIAGRAM_TERMS: usize = 160;
/// In [`FixedPass::Splitting`], for one case.
pub const SPLIT_CASE: u64 = 4_000;
/// In [`FixedPass::ShiftCases`], for one value of the first amount, and for one of both.
pub const OUTER_SHIFT_CASE: u64 = 2_000;
pub const INNER_SHIFT_CASE: u64 = 20_000;

// A formula with free widths and no choices.

#[derive(Clone, Copy)]
pub enum GeneralPass {
    /// The automaton, with the basic lemmas for what it cannot express.
    Automaton(u64),
    /// The same, on the smallest parts in which two compared values differ.
    Peeling(u64),
    /// Arithmetic on the positions of bits, for [`GENERAL_POSITIONS`] steps.
    Positions,
    /// The automaton again, if it had run out of steps.
    LongerAutomaton(ByShape),
    /// Splits on the conditions of selections. Each case gets the automaton, and then positions.
    Splitting { steps: ByShape, each_case: u64 },
    /// The automaton, with all lemmas.
    AllLemmas(ByShape),
    /// Arithmetic on integers.
    Integers(u64),
}

/// Steps for a formula that suits the method of positions, and for any other.
#[derive(Clone, Copy)]
pub struct ByShape {
    pub positional: u64,
    pub other: u64,
}

/// First, samples at each of a few narrow widths.
pub const FIRST_WIDTH_SAMPLES: usize = 40;

/// Then a proof for every width: the automaton on the whole, and these passes on each goal.
pub const GENERAL_WHOLE: u64 = 6_000;
pub const GENERAL: &[GeneralPass] = &[
    GeneralPass::Automaton(6_000),
    GeneralPass::Peeling(10_000),
    GeneralPass::Positions,
    GeneralPass::LongerAutomaton(ByShape { positional: 60_000, other: 400_000 }),
    GeneralPass::Splitting {
        steps: ByShape { positional: 600_000, other: 50_000 },
        each_case: 4_000,
    },
    GeneralPass::AllLemmas(ByShape { positional: 15_000, other: 15_000 }),
    GeneralPass::Integers(500_000),
    GeneralPass::AllLemmas(ByShape { positional: 30_000, other: 200_000 }),
];
pub const GENERAL_POSITIONS: u64 = 300_000;
/// For all goals together.
pub const GENERAL_GOALS: u64 = 1_500_000;

/// Failing that, a search at the widths where the automaton saw a model, and samples at each of
/// more widths. The required widths follow, under masks or one by one, with the passes for fixed
/// widths.
pub const SUSPECTED_WIDTHS: u64 = 300_000;
pub const FURTHER_WIDTH_SAMPLES: usize = 500;
/// After a proof up to 64 bits, a search beyond them.
pub const WIDER_MODEL: u64 = 100_000;
/// After a model, a search at narrower widths.
pub const NARROWER_MODEL: u64 = 200_000;

// The source's choices. Each pick gives a formula without them, for the passes above.

/// The likeliest pick, before a query is divided into parts or cases.
pub const FIRST_PICK: Scaled = scaled(3_000, 10);
/// Each part, before any gets more.
pub const FIRST_LOOK_AT_PART: u64 = 30_000;
/// After two picks, a search for a model in which no input is undef or poison.
pub const WITHOUT_FLAGS: u64 = 1_000_000;
/// After three, a search for the best pairing of choices and candidates, and each sample in it.
/// The proof of what it finds may take longer.
pub const PAIRING: u64 = 300_000;
pub const PAIRING_SAMPLE: usize = 200;
/// For making a model plainer, and again for confirming it.
pub const SHRINKING: u64 = 20_000;
