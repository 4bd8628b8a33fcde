//! What is known on the paths through both functions. Paths share their beginnings, so they form a tree.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Node};
use crate::ir::Type;

/// How many of the latest facts that mention a value are searched for one on a path.
const MAX_SEARCHED: usize = 64;
/// How many of the values that a fact is computed from count as mentioned by it.
const MAX_MENTIONED: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Assertion {
    /// A condition is this, and neither undef nor poison.
    Is(bool),
    /// Each read of a condition is true or poison.
    TrueOrPoison,
    /// It is neither undef nor poison.
    Defined,
    /// Computing it has no undefined behaviour.
    Safe,
    /// A pointer is defined, and this many bytes from it are in the bounds of its object.
    InBounds(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Claim {
    pub node: Node,
    pub assertion: Assertion,
}

impl Claim {
    pub fn is(node: Node, truth: bool) -> Claim {
        Claim { node, assertion: Assertion::Is(truth) }
    }

    pub fn that(node: Node, assertion: Assertion) -> Claim {
        Claim { node, assertion }
    }

    pub fn opposite(self) -> Option<Claim> {
        let Assertion::Is(truth) = self.assertion else { return None };
        Some(Claim::is(self.node, !truth))
    }
}

/// A path, by its last fact. One that extends another is the greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(u32);

#[derive(Default)]
struct Link {
    claim: Option<Claim>,
    parent: Path,
    /// An ancestor, at such a distance that any ancestor is a logarithmic number of steps away.
    skip: Path,
    depth: u32,
}

/// Two paths that have met.
#[derive(Clone, Copy)]
pub struct Meeting {
    pub joined: Path,
    /// The one that was taken if the selector is true, and the other.
    pub arms: [Path; 2],
}

pub struct Facts {
    links: Vec<Link>,
    about: FxHashMap<Node, Vec<Path>>,
    mentioning: FxHashMap<Node, Vec<Path>>,
    meetings: FxHashMap<Node, Vec<Meeting>>,
}

impl Facts {
    pub fn new() -> Facts {
        let [about, mentioning] = Default::default();
        Facts { links: vec![Link::default()], about, mentioning, meetings: FxHashMap::default() }
    }

    fn link(&self, path: Path) -> &Link {
        &self.links[path.0 as usize]
    }

    pub fn depth(&self, path: Path) -> u32 {
        self.link(path).depth
    }

    /// A new path that knows the same.
    pub fn mark(&mut self, parent: Path) -> Path {
        let near = self.link(parent).skip;
        let far = self.link(near).skip;
        let [own, near_depth, far_depth] = [parent, near, far].map(|it| self.depth(it));
        let skip = if own - near_depth == near_depth - far_depth { far } else { parent };
        self.links.push(Link { claim: None, parent, skip, depth: own + 1 });
        Path(self.links.len() as u32 - 1)
    }

    pub fn add(&mut self, graph: &Graph, parent: Path, claim: Claim) -> Path {
        let path = self.mark(parent);
        self.links[path.0 as usize].claim = Some(claim);
        self.about.entry(claim.node).or_default().push(path);
        let mut mentioned = graph.nearby(&[claim.node], MAX_MENTIONED);
        // Bounds make a query much harder, and bear only on pointers.
        if let Assertion::InBounds(_) = claim.assertion {
            mentioned.retain(|&node| matches!(graph.ty(node), Type::Ptr(_)));
        }
        mentioned.into_iter().for_each(|node| self.mentioning.entry(node).or_default().push(path));
        path
    }

    fn ancestor(&self, mut path: Path, depth: u32) -> Path {
        while self.depth(path) > depth {
            let Link { parent, skip, .. } = *self.link(path);
            path = if self.depth(skip) < depth { parent } else { skip };
        }
        path
    }

    /// The longest beginning of a path that is no greater than `limit`.
    fn beginning_up_to(&self, mut path: Path, limit: Path) -> Path {
        while path > limit {
            let Link { parent, skip, .. } = *self.link(path);
            path = if skip < limit { parent } else { skip };
        }
        path
    }

    pub fn extends(&self, path: Path, beginning: Path) -> bool {
        self.beginning_up_to(path, beginning) == beginning
    }

    /// The longest path that both extend.
    pub fn common(&self, a: Path, b: Path) -> Path {
        let depth = self.depth(a).min(self.depth(b));
        let [mut a, mut b] = [a, b].map(|path| self.ancestor(path, depth));
        while a != b {
            let [x, y] = [a, b].map(|path| self.link(path));
            (a, b) = if x.skip == y.skip { (x.parent, y.parent) } else { (x.skip, y.skip) };
        }
        a
    }

    /// What a path has added to one of its beginnings, the latest first.
    pub fn since(&self, path: Path, beginning: Path) -> impl Iterator<Item = Claim> {
        std::iter::successors(Some(path), |&it| Some(self.link(it).parent))
            .take_while(move |&it| it != beginning)
            .filter_map(|it| self.link(it).claim)
    }

    fn among<'f>(
        &'f self,
        index: &'f FxHashMap<Node, Vec<Path>>,
        (node, mut path): (Node, Path),
    ) -> impl Iterator<Item = (Path, Claim)> {
        let mut rest = index.get(&node).map_or(&[][..], Vec::as_slice);
        // Both the list and the path are in order, so each can skip to where the other stands.
        let steps = std::iter::from_fn(move || {
            let (&latest, earlier) = rest[..rest.partition_point(|&it| it <= path)].split_last()?;
            (rest, path) = (earlier, self.beginning_up_to(path, latest));
            Some(self.link(latest).claim.filter(|_| path == latest).map(|claim| (latest, claim)))
        });
        steps.take(MAX_SEARCHED).flatten()
    }

    /// The facts of a path that say something of this value itself.
    pub fn about(&self, node: Node, path: Path) -> impl Iterator<Item = (Path, Claim)> {
        self.among(&self.about, (node, path))
    }

    /// The facts of a path that are computed from this value, the latest first.
    pub fn mentioning(&self, node: Node, path: Path) -> impl Iterator<Item = (Path, Claim)> {
        self.among(&self.mentioning, (node, path))
    }

    pub fn note_meeting(&mut self, selector: Node, meeting: Meeting) {
        self.meetings.entry(selector).or_default().push(meeting);
    }

    /// The latest meeting on this path that the selector tells about.
    pub fn meeting(&self, selector: Node, path: Path) -> Option<Meeting> {
        let latest = self.meetings.get(&selector)?.iter().rev().take(MAX_SEARCHED);
        latest.copied().find(|meeting| self.extends(path, meeting.joined))
    }
}
