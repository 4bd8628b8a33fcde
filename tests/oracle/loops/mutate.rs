//! What loop passes do, without the checks that would make it right.

use std::ops::Range;

use super::counter;
use super::sketch::*;
use crate::oracle::attribute::Attribute;
use crate::oracle::generate::Generator;
use crate::oracle::mutate::label;
use crate::oracle::program::*;

/// Changes the loop whose body is these lines and says how, or gives up.
type Mutation = fn(&mut Generator, &mut Sketch, Range<usize>) -> Option<String>;

/// Each with its weight.
const MUTATIONS: [(Mutation, usize); 19] = [
    (rotate, 8),
    (peel, 4),
    (unroll, 4),
    (hoist, 12),
    (sink, 6),
    (cross, 6),
    (promote, 10),
    (unswitch, 10),
    (delete, 3),
    (change_promise, 3),
    (split_block, 2),
    (merge_blocks, 8),
    (drop_exit, 1),
    (counter::add_exit, 3),
    (counter::change_constant, 2),
    (counter::change_flag, 5),
    (counter::change_test, 5),
    (counter::rewrite, 10),
    (counter::use_final_value, 3),
];

impl Generator {
    pub fn loop_pair(&mut self) -> Pair {
        let mutations: Vec<Mutation> = MUTATIONS.iter().flat_map(|(m, n)| vec![*m; *n]).collect();
        loop {
            let (mut sketch, source) = self.loop_source();
            let (mut target, mut changes) = (source.clone(), Vec::new());
            let wanted = self.pick(&[1, 1, 1, 2, 2, 3]);
            for _ in 0..20 {
                let mut changed = sketch.clone();
                let is_loop = |line: &Line| matches!(line, Line::Loop { .. });
                let Some(at) = self.line(&sketch, 0..sketch.lines.len(), is_loop) else { break };
                if let Some(change) = self.pick(&mutations)(self, &mut changed, sketch.inside(at))
                    && let Some(module) = changed.lower().filter(|module| *module != target)
                {
                    (sketch, target) = (changed, module);
                    changes.push(change);
                }
                if changes.len() == wanted {
                    break;
                }
            }
            if self.one_in(3) {
                changes.extend((0..3).find_map(|_| self.try_change(&mut target)));
            }
            if target != source {
                return self.either_way(Pair { source, target, changes });
            }
        }
    }

    /// One of these positions whose line passes the test.
    pub fn line(
        &mut self,
        sketch: &Sketch,
        among: impl IntoIterator<Item = usize>,
        wanted: impl Fn(&Line) -> bool,
    ) -> Option<usize> {
        self.rng.choice(Vec::from_iter(among.into_iter().filter(|at| wanted(&sketch.lines[*at]))))
    }

    /// A place before the loop with this body: most often behind its guard, if it has one.
    fn before(&mut self, sketch: &Sketch, body: &Range<usize>) -> Option<usize> {
        if self.one_in(4) { sketch.scope_of(body.start) } else { Some(body.start - 1) }
    }
}

/// The place where the exits of the loop with this body meet.
pub fn after(sketch: &Sketch, body: &Range<usize>) -> Option<usize> {
    Some(sketch.inside(sketch.scope_of(body.start)?).end + 1)
}

/// A copy of these lines, sometimes without their first exit, and a word on that.
fn copy(g: &mut Generator, sketch: &Sketch, lines: Range<usize>) -> (Vec<Line>, &'static str) {
    let mut copy = sketch.lines[lines].to_vec();
    let exit = copy.iter().position(Line::is_leave).filter(|_| g.one_in(3));
    let word = exit.map(|exit| copy.remove(exit)).map_or("", |_| "-unguarded");
    (copy, word)
}

fn rotate(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let starts = sketch.outermost(body.clone());
    let exit = g.line(sketch, starts.clone(), Line::is_leave).filter(|at| at + 1 < body.end);
    let cut = exit.map_or(g.pick(&starts), |exit| exit + 1);
    let (guard, word) = copy(g, sketch, body.start..cut);
    sketch.lines[body.clone()].rotate_left(cut - body.start);
    sketch.insert(body.start - 1, guard);
    Some(format!("rotate{word}"))
}

fn peel(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let (first, word) = copy(g, sketch, body.clone());
    sketch.insert(body.start - 1, first);
    Some(format!("peel{word}"))
}

fn unroll(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let (second, word) = copy(g, sketch, body.clone());
    sketch.insert(g.pick(&[body.start, body.end]), second);
    Some(format!("unroll{word}"))
}

fn hoist(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let varying = Vec::from_iter(sketch.lines[body.clone()].iter().filter_map(Line::assigned));
    let blind = g.one_in(8);
    let invariant = |op: &Op| blind || op.operands().iter().all(|o| !varying.contains(o));
    let at = g.line(sketch, body.clone(), |line| line.op().is_some_and(invariant))?;
    let (to, line) = (g.before(sketch, &body)?, sketch.lines.remove(at));
    sketch.lines.insert(to, line);
    label("hoist", sketch.lines[to].op()?)
}

/// Moves a step behind the loop, or repeats it there.
fn sink(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let at = g.line(sketch, body.clone(), |line| line.op().is_some())?;
    let (to, line) = (after(sketch, &body)?, sketch.lines[at].clone());
    let repeats = g.one_in(4);
    let change = label(if repeats { "repeat" } else { "sink" }, line.op()?);
    // What it assigns to itself, such as a counter, is seldom right to sink.
    (!line.op()?.operands().iter().any(|o| Some(*o) == line.assigned()) || g.one_in(4))
        .then_some(())?;
    sketch.lines.insert(to, line);
    if !repeats {
        sketch.lines.remove(at);
    }
    change
}

/// Moves a step from outside the loop to its other side, or into it.
fn cross(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let (start, end) = (sketch.scope_of(body.start)?, after(sketch, &body)?);
    let at = g.line(sketch, (0..start).chain(end..sketch.lines.len()), |l| l.op().is_some())?;
    let enters = g.one_in(3);
    let to = if enters {
        g.rng.usize(body)
    } else if at < start {
        end
    } else {
        start
    };
    let line = sketch.lines.remove(at);
    let change = label(if enters { "enter" } else { "cross" }, line.op()?);
    sketch.lines.insert(to - usize::from(at < to), line);
    change
}

/// Keeps a cell in a variable: during the loop, or if it is a slot, perhaps throughout.
fn promote(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let cell = |line: &Line| match *line.op()? {
        Op::Load { from, .. } => Some((from, line.assigned()?.ty())),
        Op::Store { value, to, .. } => Some((to, value.ty())),
        _ => None,
    };
    let (place, ty) = cell(&sketch.lines[g.line(sketch, body.clone(), |l| cell(l).is_some())?])?;
    let is_slot =
        |l: &Line| l.assigned() == Some(place) && matches!(l.op(), Some(Op::Alloca { .. }));
    let throughout = sketch.lines.iter().any(is_slot) && g.one_in(2);
    let variable = sketch.variable(ty);
    let (start, end) = (g.before(sketch, &body)?, after(sketch, &body)?);
    let range = if throughout { 0..sketch.lines.len() } else { start..end };
    let (keeps_stores, mut written) = (!throughout && g.one_in(4), false);
    for at in range.rev() {
        let line = sketch.lines[at].clone();
        match (line.op().filter(|_| cell(&line) == Some((place, ty))), line.assigned()) {
            (Some(Op::Store { value, .. }), _) => {
                sketch.lines[at] = Line::Set(variable, *value);
                sketch.insert(at, keeps_stores.then_some(line));
                written = !keeps_stores;
            }
            (Some(_), Some(result)) => sketch.lines[at] = Line::Set(result, variable),
            _ => {}
        }
    }
    if throughout {
        return Some("promote-slot".into());
    }
    sketch.insert(end, written.then(|| store(variable, place)));
    sketch.lines.insert(start, load(variable, place));
    Some("promote".into())
}

fn unswitch(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let at = g.line(sketch, body.clone(), |line| line.clone().condition().is_some())?;
    let condition = *sketch.lines[at].condition().filter(|c| matches!(c, Operand::Local(..)))?;
    let definition = sketch.lines[body.clone()].iter().find(|l| l.assigned() == Some(condition));
    let varying = Vec::from_iter(sketch.lines[body.clone()].iter().filter_map(Line::assigned));
    let operands = definition.and_then(Line::op).map_or(Vec::new(), Op::operands);
    (operands.iter().all(|operand| !varying.contains(operand)) || g.one_in(10)).then_some(())?;
    let mut lines = Vec::from_iter(definition.cloned());
    let freezes = g.one_in(2);
    let tested = if freezes { sketch.variable(I1) } else { condition };
    lines.extend(freezes.then(|| assign(tested, Op::Freeze(condition))));
    lines.push(Line::If(tested));
    let whole = body.start - 1..body.end + 1;
    for (truth, end) in [(1, Line::Else), (0, Line::End)] {
        let mut version = sketch.lines[whole.clone()].to_vec();
        let uses = version.iter_mut().filter_map(Line::condition).filter(|c| **c == condition);
        uses.for_each(|condition| *condition = int(I1, truth));
        lines.extend(version.into_iter().chain([end]));
    }
    sketch.lines.splice(whole, lines);
    Some(if freezes { "unswitch-frozen" } else { "unswitch" }.into())
}

/// Removes the loop, or only its way back.
fn delete(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    if g.one_in(4) {
        sketch.lines.insert(body.end, Line::Leave { condition: TRUE, when: true, skipped: 0 });
        return Some("run-once".into());
    }
    sketch.lines.drain(body.start - 1..=body.end);
    Some("delete".into())
}

fn change_promise(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    if g.one_in(3) {
        let attribute = g.pick(&[Attribute::MustProgress, Attribute::WillReturn]);
        sketch.module.signature.attributes.function.push(attribute);
        return Some(format!("function-gains-{attribute}"));
    }
    let Line::Loop { must_progress } = &mut sketch.lines[body.start - 1] else { return None };
    *must_progress ^= true;
    Some(format!("loop-{}-mustprogress", if *must_progress { "gains" } else { "drops" }))
}

fn split_block(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    sketch.lines.insert(g.rng.usize(body.start - 1..=body.end), Line::Split);
    sketch.closed ^= g.one_in(2);
    Some("split".into())
}

/// Joins two blocks, runs both arms of a choice and selects, or takes two exits in one branch.
fn merge_blocks(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    let wanted = |line: &Line| matches!(line, Line::Split | Line::If(_) | Line::Leave { .. });
    let at = g.line(sketch, body.clone(), wanted)?;
    match sketch.lines[at] {
        Line::If(condition) => flatten(sketch, condition, sketch.inside(at)),
        Line::Leave { condition, when, .. } => {
            let later = (at + 1..body.end).find(|at| sketch.lines[*at].is_leave())?;
            let Line::Leave { condition: other, when: other_when, skipped } = sketch.lines[later]
            else {
                return None;
            };
            let [second, both] = [I1; 2].map(|ty| sketch.variable(ty));
            let flip = plain(Arithmetic::Xor, other, int(I1, (when != other_when).into()));
            let op = match (g.one_in(2), when) {
                (true, true) => Op::Select(condition, TRUE, second),
                (true, false) => Op::Select(condition, second, int(I1, 0)),
                (false, true) => plain(Arithmetic::Or, condition, second),
                (false, false) => plain(Arithmetic::And, condition, second),
            };
            sketch.lines[later] = Line::Leave { condition: both, when, skipped };
            sketch.insert(later, [assign(second, flip), assign(both, op)]);
            sketch.lines.remove(at);
            Some("merge-exits".into())
        }
        _ => {
            sketch.lines.remove(at);
            Some("merge-blocks".into())
        }
    }
}

fn flatten(sketch: &mut Sketch, condition: Operand, arms: Range<usize>) -> Option<String> {
    let (mut lines, mut first_arm) = (Vec::new(), true);
    for at in arms.clone() {
        let line = sketch.lines[at].clone();
        let is_old =
            |v: &Operand| sketch.lines[..arms.start].iter().any(|l| l.assigned() == Some(*v));
        match (&line, line.assigned().filter(is_old)) {
            (Line::Else, _) => first_arm = false,
            (_, Some(variable)) => {
                let old = sketch.variable(variable.ty());
                let (a, b) = if first_arm { (variable, old) } else { (old, variable) };
                let select = assign(variable, Op::Select(condition, a, b));
                lines.extend([Line::Set(old, variable), line, select]);
            }
            (Line::Step(_), None) => lines.push(line),
            _ => return None,
        }
    }
    sketch.lines.splice(arms.start - 1..=arms.end, lines);
    Some("flatten".into())
}

fn drop_exit(g: &mut Generator, sketch: &mut Sketch, body: Range<usize>) -> Option<String> {
    sketch.lines.remove(g.line(sketch, body, Line::is_leave)?);
    Some("drop-exit".into())
}
