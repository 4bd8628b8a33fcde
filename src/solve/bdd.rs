//! Reduced ordered binary decision diagrams that draw on a budget.

use rustc_hash::FxHashMap;

use crate::solve::{Budget, Stop};

const MAX_NODES: usize = 4_000_000;
const OPERATIONS_PER_STEP: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bdd(u32);

impl Bdd {
    pub const FALSE: Bdd = Bdd(0);
    pub const TRUE: Bdd = Bdd(1);

    pub fn constant(value: bool) -> Bdd {
        Bdd(value.into())
    }
}

/// A variable. Lower levels are tested first.
pub type Level = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    level: Level,
    low: Bdd,
    high: Bdd,
}

/// Recent results. A new one replaces whichever has its slot, and no key is all false.
struct Cache(Vec<([Bdd; 3], Bdd)>);

impl Cache {
    fn new(slots: usize) -> Cache {
        Cache(vec![([Bdd::FALSE; 3], Bdd::FALSE); slots])
    }

    fn slot(&self, [f, g, h]: [Bdd; 3]) -> usize {
        let mixed = (u64::from(f.0) << 42 ^ u64::from(g.0) << 21 ^ u64::from(h.0))
            .wrapping_mul(0x9e3779b97f4a7c15);
        (mixed >> (u64::BITS - self.0.len().ilog2())) as usize
    }

    fn get(&self, key: [Bdd; 3]) -> Option<Bdd> {
        let (own, result) = self.0[self.slot(key)];
        (own == key).then_some(result)
    }

    fn insert(&mut self, key: [Bdd; 3], result: Bdd) {
        let slot = self.slot(key);
        self.0[slot] = (key, result);
    }
}

/// Once the budget has run out all results are meaningless, so a conclusion must follow `check`.
pub struct Diagrams<'a> {
    nodes: Vec<Node>,
    unique: FxHashMap<Node, Bdd>,
    choices: Cache,
    products: Cache,
    operations: usize,
    budget: &'a Budget,
    stopped: Option<Stop>,
}

impl<'a> Diagrams<'a> {
    pub fn new(budget: &'a Budget) -> Diagrams<'a> {
        let leaf = |value| Node { level: Level::MAX, low: value, high: value };
        Diagrams {
            nodes: vec![leaf(Bdd::FALSE), leaf(Bdd::TRUE)],
            unique: FxHashMap::default(),
            choices: Cache::new(1 << 10),
            products: Cache::new(1 << 10),
            operations: 0,
            budget,
            stopped: None,
        }
    }

    pub fn check(&self) -> Result<(), Stop> {
        self.stopped.clone().map_or(Ok(()), Err)
    }

    fn may_work(&mut self) -> bool {
        self.operations += 1;
        if self.operations.is_multiple_of(16 * OPERATIONS_PER_STEP) && self.stopped.is_none() {
            if self.nodes.len() > self.choices.0.len() {
                self.choices = Cache::new(4 * self.choices.0.len());
                self.products = Cache::new(self.choices.0.len());
            }
            let is_full = self.nodes.len() > MAX_NODES;
            self.stopped = if is_full { Some(Stop::Memory) } else { self.budget.spend(16).err() };
        }
        self.stopped.is_none()
    }

    fn node(&mut self, level: Level, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        let node = Node { level, low, high };
        *self.unique.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Bdd(self.nodes.len() as u32 - 1)
        })
    }

    fn top(&self, f: Bdd) -> Node {
        self.nodes[f.0 as usize]
    }

    fn branches(&self, f: Bdd, level: Level) -> [Bdd; 2] {
        let node = self.top(f);
        if node.level == level { [node.low, node.high] } else { [f, f] }
    }

    pub fn variable(&mut self, level: Level) -> Bdd {
        self.node(level, Bdd::FALSE, Bdd::TRUE)
    }

    pub fn ite(&mut self, f: Bdd, g: Bdd, h: Bdd) -> Bdd {
        match (f, g, h) {
            _ if f == Bdd::TRUE || g == h => return g,
            (Bdd::FALSE, ..) => return h,
            (_, Bdd::TRUE, Bdd::FALSE) => return f,
            _ => {}
        }
        if let Some(known) = self.choices.get([f, g, h]) {
            return known;
        }
        if !self.may_work() {
            return Bdd::FALSE;
        }
        let level = self.top(f).level.min(self.top(g).level).min(self.top(h).level);
        let [fs, gs, hs] = [f, g, h].map(|part| self.branches(part, level));
        let (low, high) = (self.ite(fs[0], gs[0], hs[0]), self.ite(fs[1], gs[1], hs[1]));
        let result = self.node(level, low, high);
        self.choices.insert([f, g, h], result);
        result
    }

    pub fn not(&mut self, f: Bdd) -> Bdd {
        self.ite(f, Bdd::FALSE, Bdd::TRUE)
    }

    pub fn and(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.ite(f.min(g), f.max(g), Bdd::FALSE)
    }

    pub fn and_not(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.ite(g, Bdd::FALSE, f)
    }

    pub fn or(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.ite(f.min(g), Bdd::TRUE, f.max(g))
    }

    pub fn implies(&mut self, f: Bdd, g: Bdd) -> Bdd {
        self.ite(f, g, Bdd::TRUE)
    }

    pub fn xor(&mut self, f: Bdd, g: Bdd) -> Bdd {
        let not_g = self.not(g);
        self.ite(f, not_g, g)
    }

    pub fn same(&mut self, f: Bdd, g: Bdd) -> Bdd {
        let not_g = self.not(g);
        self.ite(f, g, not_g)
    }

    /// The conjunction of these variables, each with the given value.
    pub fn cube(&mut self, mut literals: Vec<(Level, bool)>) -> Bdd {
        literals.sort_unstable();
        literals.into_iter().rev().fold(Bdd::TRUE, |rest, (level, value)| match value {
            true => self.node(level, Bdd::FALSE, rest),
            false => self.node(level, rest, Bdd::FALSE),
        })
    }

    /// Whether `f` and `g` hold for some values of the variables in the cube `hidden`.
    pub fn and_exists(&mut self, f: Bdd, g: Bdd, mut hidden: Bdd) -> Bdd {
        let (f, g) = (f.min(g), f.max(g));
        if f == Bdd::FALSE || g == Bdd::TRUE {
            return f;
        }
        let level = self.top(f).level.min(self.top(g).level);
        while self.top(hidden).level < level {
            hidden = self.top(hidden).high;
        }
        if hidden == Bdd::TRUE {
            return self.and(f, g);
        }
        if let Some(known) = self.products.get([f, g, hidden]) {
            return known;
        }
        if !self.may_work() {
            return Bdd::FALSE;
        }
        let [fs, gs] = [f, g].map(|part| self.branches(part, level));
        let (low, high) =
            (self.and_exists(fs[0], gs[0], hidden), self.and_exists(fs[1], gs[1], hidden));
        let result = if self.top(hidden).level == level {
            self.or(low, high)
        } else {
            self.node(level, low, high)
        };
        self.products.insert([f, g, hidden], result);
        result
    }

    /// Replaces each odd level by the even one before it, which `f` must not mention too.
    pub fn step_back(&mut self, f: Bdd) -> Bdd {
        if f <= Bdd::TRUE {
            return f;
        }
        // No product has the empty cube as its key.
        let key = [f, f, Bdd::FALSE];
        if let Some(known) = self.products.get(key) {
            return known;
        }
        if !self.may_work() {
            return Bdd::FALSE;
        }
        let Node { level, low, high } = self.top(f);
        let (low, high) = (self.step_back(low), self.step_back(high));
        let result = self.node(level & !1, low, high);
        self.products.insert(key, result);
        result
    }

    /// The levels that `f` depends on, and its number of nodes.
    pub fn support(&self, f: Bdd) -> (Vec<Level>, usize) {
        let (mut seen, mut pending) = (FxHashMap::default(), vec![f]);
        while let Some(part) = pending.pop() {
            let node = self.top(part);
            if part > Bdd::TRUE && seen.insert(part, node.level).is_none() {
                pending.extend([node.low, node.high]);
            }
        }
        let mut levels: Vec<Level> = seen.values().copied().collect();
        levels.sort_unstable();
        levels.dedup();
        (levels, seen.len())
    }

    /// The levels that are true in one solution of `f`, in increasing order.
    pub fn solution(&self, mut f: Bdd) -> Vec<Level> {
        let mut set = Vec::new();
        while f > Bdd::TRUE {
            let node = self.top(f);
            set.extend((node.low == Bdd::FALSE).then_some(node.level));
            f = if node.low == Bdd::FALSE { node.high } else { node.low };
        }
        set
    }
}
