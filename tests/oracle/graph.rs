//! The labelled blocks of a body: which dominate which, and which form loops.

use super::program::*;

/// One bit for each label.
pub type Labels = u128;

/// No body with labels is longer.
pub const MOST_STEPS: usize = 200;

pub struct Graph<'a> {
    steps: &'a [Step],
    /// The block of each step.
    labels: Vec<Label>,
    edges: Vec<(Label, Label)>,
}

impl Graph<'_> {
    pub fn new(body: &Body) -> Graph<'_> {
        let (mut labels, mut edges, mut current) = (Vec::new(), Vec::new(), 0);
        for step in &body.steps {
            match &step.op {
                Op::Label(label) => current = *label,
                Op::Branch { to, .. } => edges.extend(to.iter().map(|to| (current, *to))),
                _ => {}
            }
            labels.push(current);
        }
        Graph { steps: &body.steps, labels, edges }
    }

    /// The position of the block's last step.
    pub fn end(&self, label: Label) -> usize {
        self.labels.iter().rposition(|other| *other == label).unwrap()
    }

    fn predecessors(&self, label: Label) -> impl Iterator<Item = Label> {
        self.edges.iter().filter(move |(_, to)| *to == label).map(|(from, _)| *from)
    }

    /// The blocks from which a path leads to `label`. It may begin at `barrier`, but not pass it.
    fn leading_to(&self, label: Label, barrier: Label) -> Labels {
        let (mut found, mut waiting) = (0, vec![label]);
        while let Some(next) = waiting.pop() {
            if found >> next & 1 == 0 && next != barrier {
                waiting.extend(self.predecessors(next));
            }
            found |= 1 << next;
        }
        found
    }

    fn dominates(&self, a: Label, b: Label) -> bool {
        a == 0 || self.leading_to(b, a) & 1 == 0
    }

    /// The results that a step may use if it is put at this position.
    pub fn results_before(&self, position: usize) -> impl Iterator<Item = Operand> {
        let here = self.labels[position.saturating_sub(1)];
        let visible = move |(at, label): &(usize, &Label)| match **label == here {
            true => *at < position,
            false => self.steps[*at].ty.is_some() && self.dominates(**label, here),
        };
        self.labels.iter().enumerate().filter(visible).filter_map(|(at, _)| self.steps[at].result())
    }

    /// The latch of each loop that must make progress.
    fn marked_latches(&self) -> impl Iterator<Item = Label> {
        let marked = |step: &Step| matches!(step.op, Op::Branch { must_progress: true, .. });
        self.steps.iter().zip(&self.labels).filter(move |(s, _)| marked(s)).map(|(_, l)| *l)
    }

    /// The head that this block goes back to, if there is one, and no other block goes back there.
    fn head(&self, latch: Label) -> Option<Label> {
        let back = || self.edges.iter().filter(|(from, to)| self.dominates(*to, *from));
        let (_, head) = *back().find(|(from, _)| *from == latch)?;
        (back().filter(|(from, to)| *from == latch || *to == head).count() == 1).then_some(head)
    }

    /// The blocks of each loop that must make progress.
    pub fn marked_loops(&self) -> impl Iterator<Item = Labels> {
        self.marked_latches().map(|latch| self.leading_to(latch, self.head(latch).unwrap()))
    }

    /// Whether each block is reached, and has its label, its phis and its branch in their places.
    pub fn is_well_formed(&self) -> bool {
        let in_place = |at: usize| match (&self.steps[at - 1].op, &self.steps[at].op) {
            (Op::Branch { .. }, Op::Label(label)) => self.leading_to(*label, 0) & 1 == 1,
            (Op::Label(_) | Op::Merge(_), Op::Merge(incoming)) => {
                let mut named: Vec<Label> = incoming.iter().map(|(_, from)| *from).collect();
                let mut actual: Vec<Label> = self.predecessors(self.labels[at]).collect();
                named.sort();
                actual.sort();
                named == actual && named.windows(2).all(|pair| pair[0] != pair[1])
            }
            (Op::Branch { .. }, _) | (_, Op::Label(_) | Op::Merge(_)) => false,
            // A slot in a loop would be a new one each time.
            (_, Op::Alloca { .. }) => self.labels[at] == 0,
            _ => true,
        };
        self.steps.len() <= MOST_STEPS
            && self.labels.iter().all(|label| *label < Labels::BITS as usize)
            && (1..self.steps.len()).all(in_place)
            && self.marked_latches().all(|latch| self.head(latch).is_some())
    }
}
