//! Small functions that are full of what one group of mechanisms looks for.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Theme {
    Bits,
    Lanes,
    Members,
    Branches,
    Memory,
}

const NESTED: &str = "{i4, {i4, i4}}";
const PAIR: &str = "{i4, i4}";

struct Builder<'a> {
    rng: &'a mut Rng,
    theme: Theme,
    parameters: Vec<(String, String)>,
    /// The types and names of the instructions that may be used here.
    values: Vec<(String, String)>,
    count: usize,
    text: String,
}

pub fn function(theme: Theme, number: usize, rng: &mut Rng) -> String {
    let (parameters, values, text) = Default::default();
    let mut builder = Builder { rng, theme, parameters, values, count: 0, text };
    let ty = match theme {
        Theme::Bits => builder.pick(&["i1", "i4", "i8", "i8", "i16", "i72", "<2 x i4>"]),
        Theme::Lanes => builder.pick(&["i4", "<2 x i4>", "<4 x i4>", "<4 x i4>", "<2 x half>"]),
        Theme::Members => builder.pick(&["i4", PAIR, NESTED]),
        Theme::Branches => builder.branches(),
        Theme::Memory => builder.accesses(),
    };
    let result = builder.instruction(ty, 3);
    let mut parameters = Vec::new();
    for (ty, name) in builder.parameters.clone() {
        parameters.push(format!("{ty} {}{name}", builder.pick(&["", "", "noundef "])));
    }
    let (parameters, body) = (parameters.join(", "), builder.text);
    format!("define {ty} @f{number}({parameters}) {{\nentry:\n{body}  ret {ty} {result}\n}}\n")
}

/// Of the functions that the text calls.
pub fn declarations(text: &str) -> String {
    let declaration = |line: &str| {
        let (head, arguments) = line.split_once("call ")?.1.strip_suffix(')')?.split_once('(')?;
        let ty = |argument: &str| argument.rsplit_once(' ').map(|it| it.0.to_string());
        Some(format!(
            "declare {head}({})\n",
            Vec::from_iter(arguments.split(", ").filter_map(ty)).join(", ")
        ))
    };
    BTreeSet::from_iter(text.lines().filter_map(declaration)).into_iter().collect()
}

/// The number of lanes, and the type of one.
fn shape(ty: &str) -> (Option<usize>, &str) {
    match ty.strip_prefix('<').and_then(|inner| inner.strip_suffix('>')?.split_once(" x ")) {
        Some((count, lane)) => (count.parse().ok(), lane),
        None => (None, ty),
    }
}

fn with_lanes(lanes: Option<usize>, lane: &str) -> String {
    lanes.map_or(lane.into(), |count| format!("<{count} x {lane}>"))
}

fn width(ty: &str) -> u32 {
    shape(ty).1.strip_prefix('i').map_or(16, |digits| digits.parse().unwrap())
}

impl Builder<'_> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn line(&mut self, text: &str) {
        writeln!(self.text, "  {text}").unwrap();
    }

    fn emit(&mut self, ty: &str, text: &str) -> String {
        self.count += 1;
        let name = format!("%v{}", self.count);
        self.line(&format!("{name} = {text}"));
        self.values.push((ty.into(), name.clone()));
        name
    }

    fn parameter(&mut self, ty: &str) -> String {
        let own = Vec::from_iter(self.parameters.iter().filter(|it| it.0 == ty).cloned());
        own.get(self.rng.usize(..2)).cloned().map(|it| it.1).unwrap_or_else(|| {
            self.parameters.push((ty.into(), format!("%p{}", self.parameters.len())));
            self.parameters.last().unwrap().1.clone()
        })
    }

    /// `below` bounds each lane, as for an index or the amount of a shift.
    fn constant(&mut self, ty: &str, below: Option<u32>) -> String {
        let (lanes, lane) = shape(ty);
        match lanes {
            _ if self.one_in(if self.theme == Theme::Bits { 60 } else { 12 })
                || ty.starts_with('{') =>
            {
                self.pick(&["poison", "poison", "undef"]).into()
            }
            Some(count) => {
                let (first, is_splat) =
                    (self.constant(lane, below), self.theme == Theme::Bits && !self.one_in(4));
                let next = |_| {
                    format!(
                        "{lane} {}",
                        if is_splat { first.clone() } else { self.constant(lane, below) }
                    )
                };
                format!("<{}>", Vec::from_iter((0..count).map(next)).join(", "))
            }
            None if lane == "half" => self.pick(&["0.0", "-0.0", "1.0", "2.0", "0xH7E00"]).into(),
            None if lane == "i1" => self.pick(&["true", "false"]).into(),
            None => {
                let (power, any) = (1i128 << self.rng.u32(..width(ty) - 1), self.rng.i128(-8..8));
                let number = self.pick(&[power, power - 1, -power, any, any]);
                below.map_or(number, |limit| self.rng.u32(..limit).into()).to_string()
            }
        }
    }

    fn value(&mut self, ty: &str, depth: u32) -> String {
        let known =
            Vec::from_iter(self.values.iter().filter(|it| it.0 == ty).map(|it| it.1.clone()));
        let reuses = matches!(self.theme, Theme::Branches | Theme::Memory) && !self.one_in(4)
            || self.one_in(6);
        match self.rng.choice(known) {
            Some(name) if reuses => name,
            _ if depth == 0 || self.one_in(5) => self.parameter(ty),
            _ => self.instruction(ty, depth - 1),
        }
    }

    fn value_or_constant(&mut self, ty: &str, depth: u32) -> String {
        if self.rng.bool() { self.constant(ty, None) } else { self.value(ty, depth) }
    }

    fn instruction(&mut self, ty: &str, depth: u32) -> String {
        let theme = self.theme;
        let text = match theme {
            Theme::Members => self.member_operation(ty, depth),
            Theme::Lanes if !self.one_in(3) => self.lane_operation(ty, depth),
            Theme::Bits => self.operation(ty, depth),
            _ => self.operation(ty, depth.min(1 + u32::from(self.theme == Theme::Lanes))),
        };
        self.emit(ty, &text)
    }

    fn operation(&mut self, ty: &str, depth: u32) -> String {
        let ((lanes, lane), first) = (shape(ty), self.rng.u32(..10));
        let others: &[&str] =
            if self.theme == Theme::Bits { &["i4", "i8", "i16", "i72"] } else { &["i4", "i8"] };
        let other = with_lanes(lanes, self.pick(others));
        match first {
            _ if lane == "half" => {
                let (op, a) =
                    (self.pick(&["fadd", "fmul", "fsub nsz", "fadd nnan"]), self.value(ty, depth));
                format!("{op} {ty} {a}, {}", self.value_or_constant(ty, depth))
            }
            ..7 if lane == "i1" => {
                let predicate =
                    self.pick(&["eq", "ne", "ult", "ugt", "slt", "sgt", "samesign ule"]);
                let a = self.value(&other, depth);
                format!("icmp {predicate} {other} {a}, {}", self.value_or_constant(&other, depth))
            }
            0 | 1 if other != ty => {
                let casts = if width(&other) < width(ty) {
                    ["zext", "sext", "zext nneg"]
                } else {
                    ["trunc", "trunc", "trunc nuw"]
                };
                format!("{} {other} {} to {ty}", self.pick(&casts), self.value(&other, depth))
            }
            2 => {
                let condition = with_lanes(lanes.filter(|_| !self.one_in(4)), "i1");
                let (c, a) = (self.value(&condition, depth), self.value_or_constant(ty, depth));
                format!(
                    "select {condition} {c}, {ty} {a}, {ty} {}",
                    self.value_or_constant(ty, depth)
                )
            }
            3 if lanes.is_none() => {
                let (name, a) = (
                    self.pick(&["umin", "umax", "smax", "fshl", "fshr", "bitreverse"]),
                    self.value(ty, depth),
                );
                let rest = match name {
                    "bitreverse" => String::new(),
                    "fshl" | "fshr" => format!(
                        ", {ty} {}, {ty} {}",
                        self.value(ty, depth),
                        self.constant(ty, None)
                    ),
                    _ => format!(", {ty} {}", self.value_or_constant(ty, depth)),
                };
                format!("call {ty} @llvm.{name}.{ty}({ty} {a}{rest})")
            }
            3 => format!("freeze {ty} {}", self.value(ty, depth)),
            4 | 5 => {
                let op = self.pick(&[
                    "shl",
                    "shl",
                    "shl nuw",
                    "shl nsw",
                    "lshr",
                    "lshr",
                    "lshr exact",
                    "ashr",
                    "ashr",
                ]);
                let by = if self.one_in(5) && width(ty) <= 8 {
                    self.value(ty, 0)
                } else {
                    self.constant(ty, Some(width(ty)))
                };
                format!("{op} {ty} {}, {by}", self.value(ty, depth))
            }
            _ => {
                let cheap = [
                    "and",
                    "and",
                    "and",
                    "or",
                    "or disjoint",
                    "xor",
                    "add",
                    "add nsw",
                    "sub",
                    "sub nuw",
                ];
                let is_dear = width(ty) <= 8 && self.one_in(6);
                let op = if is_dear {
                    self.pick(&["mul", "mul nsw", "udiv", "srem"])
                } else {
                    self.pick(&cheap)
                };
                let a = self.value(ty, depth);
                format!("{op} {ty} {a}, {}", self.value_or_constant(ty, depth))
            }
        }
    }

    fn lane_operation(&mut self, ty: &str, depth: u32) -> String {
        let ((lanes, lane), given) = (shape(ty), self.pick(&[2, 4]));
        let Some(count) = lanes else {
            let vector = with_lanes(Some(given), lane);
            let at = if self.one_in(8) {
                self.parameter("i4")
            } else {
                self.constant("i4", Some(given as u32))
            };
            return format!("extractelement {vector} {}, i4 {at}", self.value(&vector, depth));
        };
        if self.one_in(3) {
            let (vector, scalar) =
                (self.value_or_constant(ty, depth), self.value_or_constant(lane, depth));
            return format!(
                "insertelement {ty} {vector}, {lane} {scalar}, i4 {}",
                self.constant("i4", Some(count as u32))
            );
        }
        let (style, given) = (self.rng.u32(..4), if self.one_in(4) { given } else { count });
        let source = with_lanes(Some(given), lane);
        let pick = |lane: usize| match style {
            _ if self.one_in(10) => "i32 poison".into(),
            0 => format!("i32 {}", self.rng.usize(..2 * given)),
            1 => format!("i32 {}", lane % given + given * self.rng.usize(..2)),
            2 => format!("i32 {}", given - 1 - lane % given),
            _ => "i32 0".into(),
        };
        let mask = Vec::from_iter((0..count).map(pick)).join(", ");
        let (a, b) = (self.value(&source, depth), self.value_or_constant(&source, depth));
        format!("shufflevector {source} {a}, {source} {b}, <{count} x i32> <{mask}>")
    }

    fn member_operation(&mut self, ty: &str, depth: u32) -> String {
        let places = [
            (PAIR, "i4", "0"),
            (PAIR, "i4", "1"),
            (NESTED, "i4", "0"),
            (NESTED, PAIR, "1"),
            (NESTED, "i4", "1, 0"),
            (NESTED, "i4", "1, 1"),
        ];
        let fitting = Vec::from_iter(places.into_iter().filter(|it| it.0 == ty || it.1 == ty));
        let (whole, member, path) = self.pick(&fitting);
        let aggregate =
            if self.one_in(6) { self.constant(whole, None) } else { self.value(whole, depth) };
        if whole == ty {
            format!(
                "insertvalue {whole} {aggregate}, {member} {}, {path}",
                self.value(member, depth)
            )
        } else {
            format!("extractvalue {whole} {aggregate}, {path}")
        }
    }

    /// Three ways into one block, which may be a loop. Gives the type of the result.
    fn branches(&mut self) -> &'static str {
        let (ty, selector) = (self.pick(&["i4", "i8"]), self.value_or_constant("i4", 1));
        self.line(&format!(
            "switch i4 {selector}, label %a [ i4 0, label %b i4 1, label %c i4 2, label %join ]"
        ));
        let (outer, shared) = (
            self.values.len(),
            self.pick(&["zext i1", "xor", "sub nsw", "udiv", "freeze", "", ""]),
        );
        let mut entries = Vec::new();
        for block in ["a", "b", "c"] {
            writeln!(self.text, "{block}:").unwrap();
            let mut entry = || match shared {
                "" => self.value_or_constant(ty, 1),
                _ if self.one_in(8) => self.constant(ty, None),
                "zext i1" => {
                    let text = format!("zext i1 {} to {ty}", self.value("i1", 1));
                    self.emit(ty, &text)
                }
                "freeze" => {
                    let text = format!("freeze {ty} {}", self.value(ty, 1));
                    self.emit(ty, &text)
                }
                op => {
                    let text = format!("{op} {ty} {}, {}", self.value(ty, 1), self.parameter(ty));
                    self.emit(ty, &text)
                }
            };
            entries.push(format!("[ {}, %{block} ]", entry()));
            self.line("br label %join");
            self.values.truncate(outer);
        }
        if shared.is_empty() || self.one_in(3) {
            entries.push(format!("[ {}, %entry ]", self.constant(ty, None)));
        } else {
            self.text = self.text.replace(" i4 2, label %join", "");
        }
        let is_loop = self.one_in(6);
        entries.extend(is_loop.then(|| "[ %next, %join ]".into()));
        self.text += "join:\n";
        self.values.clear();
        self.emit(ty, &format!("phi {ty} {}", entries.join(", ")));
        if is_loop {
            let (next, again) = (self.instruction(ty, 1), self.value("i1", 1));
            self.text = self.text.replace("%next", &next);
            self.text += &format!("  br i1 {again}, label %join, label %exit\nexit:\n");
        }
        self.pick(&["i1", "i4", "i8"])
    }

    /// Loads, stores and what may stand between them, at places that may overlap.
    fn accesses(&mut self) -> &'static str {
        let object = self.emit("ptr", "alloca [4 x i8]");
        self.line(&format!("store i32 0, ptr {object}, align 1"));
        let mut pointers = vec![object, self.parameter("ptr"), self.parameter("ptr")];
        for base in pointers.clone().into_iter().take(2) {
            let step = self.rng.u32(1..3);
            pointers.push(self.emit("ptr", &format!("getelementptr i8, ptr {base}, i64 {step}")));
        }
        let favourite = self.rng.choice(pointers.clone()).unwrap();
        for _ in 0..self.rng.u32(2..6) {
            let [p, q] = [2, 1].map(|odds| {
                if self.one_in(odds) {
                    self.rng.choice(pointers.clone()).unwrap()
                } else {
                    favourite.clone()
                }
            });
            let ty = self.pick(&["i8", "i8", "i16"]);
            match self.rng.u32(..12) {
                ..5 => {
                    let metadata = self
                        .pick(&["", "", "", ", !noundef !{}", ", !range !{TY 0, TY 4}"])
                        .replace("TY", ty);
                    self.emit(ty, &format!("load {ty}, ptr {p}, align 1{metadata}"));
                }
                5..9 => {
                    let value = self.value_or_constant(ty, 0);
                    self.line(&format!("store {ty} {value}, ptr {p}, align 1"));
                }
                9 => self.line("call void @other()"),
                10 => {
                    let bytes = self.rng.u32(..3);
                    self.line(&format!(
                        "call void @llvm.memset.p0.i64(ptr {p}, i8 7, i64 {bytes}, i1 false)"
                    ));
                }
                _ => self.line(&format!(
                    "call void @llvm.memmove.p0.p0.i64(ptr {p}, ptr {q}, i64 1, i1 false)"
                )),
            }
        }
        "i8"
    }
}
