//! Random functions with memory, calls, branches and loops, and small changes to them.
//!
//! Every list of steps is a function that ends and has no undefined behaviour, poison or undef, as long
//! as `%p` and `%q` point to 16 bytes. They may overlap each other and `@global`.

use std::fmt::Write;

use fastrand::Rng;

/// The variables that steps read and write.
const REGISTERS: usize = 3;
/// `%a` and `%b` are on the stack.
const POINTERS: [&str; 5] = ["%p", "%q", "@global", "%a", "%b"];

/// What `tv` knows of the callees. All of it is true of those in `harness.ll`.
pub const DECLARATIONS: &str = "
@global = external global [16 x i8]
declare void @observe(i32) memory(inaccessiblemem: readwrite) nounwind willreturn
declare i32 @mix(i32) memory(none) nounwind willreturn
declare i32 @peek(ptr captures(none)) memory(argmem: read) nounwind willreturn
declare i32 @glance() memory(read) nounwind willreturn
declare void @bump(ptr captures(none)) memory(argmem: readwrite) nounwind willreturn
declare void @fill(ptr captures(none) writeonly, i32) memory(argmem: write) nounwind willreturn
declare ptr @pick(ptr, ptr, i32) memory(none) nounwind willreturn
declare i64 @number(ptr) memory(none) nounwind willreturn
declare void @keep(ptr)
declare void @keep_inner(ptr captures(none))
declare ptr @kept()
declare i32 @tick()
";

/// Each reads `$x` and `$y` and the pointers `$p` and `$q`, and may set `$r`. `$k` is a number below 8.
/// `%slot` holds a pointer.
const ACTIONS: [&str; 30] = [
    "$r = add i32 $x, $y",
    "$r = xor i32 $x, $k",
    "$t = and i32 $x, 255\n$r = shl nuw i32 $t, $k",
    "$c = icmp ult i32 $x, $y\n$r = select i1 $c, i32 $x, i32 $k",
    "$r = load i32, ptr $p, align 1",
    "$r = load i32, ptr $p, align 1",
    "$g = getelementptr inbounds i8, ptr $p, i64 $k\n$r = load i32, ptr $g, align 1",
    "$g = getelementptr i8, ptr $p, i64 $k\n$t = load i8, ptr $g\n$r = zext i8 $t to i32",
    "$i = and i32 $x, 3\n$g = getelementptr i16, ptr $p, i32 $i\n$t = load i16, ptr $g, align 1\n$r = sext i16 $t to i32",
    "store i32 $x, ptr $p, align 1",
    "store i32 $k, ptr $p, align 1",
    "$g = getelementptr inbounds i8, ptr $p, i64 $k\nstore i32 $x, ptr $g, align 1",
    "$g = getelementptr [2 x i8], ptr $p, i64 1, i64 $k\n$t = trunc i32 $x to i8\nstore i8 $t, ptr $g",
    "$i = and i32 $y, 3\n$g = getelementptr i8, ptr $p, i32 $i\n$t = trunc i32 $x to i16\nstore i16 $t, ptr $g, align 1",
    "call void @llvm.memset.p0.i64(ptr $p, i8 $k, i64 5, i1 false)",
    "call void @llvm.memmove.p0.p0.i64(ptr $p, ptr $q, i64 3, i1 false)",
    "store ptr $p, ptr %slot",
    "$g = load ptr, ptr %slot\nstore i32 $x, ptr $g, align 1",
    "call void @observe(i32 $x)",
    "$r = call i32 @mix(i32 $x)",
    "$r = call i32 @peek(ptr $p)",
    "$r = call i32 @glance()",
    "call void @bump(ptr $p)",
    "call void @fill(ptr $p, i32 $x)",
    "$g = call ptr @pick(ptr $p, ptr $q, i32 $x)\nstore i32 $y, ptr $g, align 1",
    "$i = call i64 @number(ptr $p)\n$g = inttoptr i64 $i to ptr\nstore i32 $x, ptr $g, align 1",
    "call void @keep(ptr $p)\n$r = call i32 @tick()",
    "call void @keep_inner(ptr %slot)",
    "$g = call ptr @kept()\nstore i32 $x, ptr $g, align 1",
    "$r = call i32 @tick()",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Action(usize),
    /// Does the body if `$x` is at most `$y`.
    Branch,
    /// Does the body if the low bits of `$x` are one of two numbers.
    Switch,
    /// Does the body once or twice, as `$x` says.
    Loop,
}

#[derive(Clone, PartialEq)]
struct Step {
    kind: Kind,
    /// For `$r`, `$x` and `$y`.
    registers: [usize; 3],
    pointers: [usize; 2],
    number: u32,
    body: Vec<Step>,
}

#[derive(Clone, PartialEq)]
pub struct Program(Vec<Step>);

impl Step {
    /// Steps meet more often if they favour a few pointers.
    fn random(rng: &mut Rng, favourites: [usize; 2], may_nest: bool) -> Step {
        let kind = match rng.usize(..14) {
            0 if may_nest => Kind::Branch,
            1 if may_nest => Kind::Switch,
            2 if may_nest => Kind::Loop,
            _ => Kind::Action(rng.usize(..ACTIONS.len())),
        };
        let length = if let Kind::Action(_) = kind { 0 } else { rng.usize(1..3) };
        Step {
            kind,
            registers: [(); 3].map(|()| rng.usize(..REGISTERS)),
            pointers: [(); 2].map(|()| favourites[rng.usize(..2)]),
            number: rng.u32(..8),
            body: (0..length).map(|_| Step::random(rng, favourites, false)).collect(),
        }
    }
}

fn mutate(steps: &mut Vec<Step>, rng: &mut Rng) {
    let index = rng.usize(..steps.len());
    match rng.usize(..9) {
        0..4 if !steps[index].body.is_empty() => mutate(&mut steps[index].body, rng),
        0 => _ = steps.remove(index),
        1 => steps.insert(rng.usize(..=steps.len()), steps[index].clone()),
        2 => steps[index].pointers[0] = rng.usize(..POINTERS.len()),
        3 => steps[index].registers[rng.usize(..3)] = rng.usize(..REGISTERS),
        4 => steps[index].number = rng.u32(..8),
        _ => {
            let step = steps.remove(index);
            steps.insert(rng.usize(..=steps.len()), step);
        }
    }
}

/// Writes steps as SSA.
struct Writer {
    text: String,
    count: usize,
    block: String,
    registers: [String; REGISTERS],
}

impl Writer {
    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            self.count += 1;
            let id = format!("s{}", self.count);
            let [x, y] = [1, 2].map(|index| self.registers[step.registers[index]].clone());
            let k = step.number;
            match step.kind {
                Kind::Action(action) => {
                    let [p, q] = step.pointers.map(|index| POINTERS[index]);
                    let holes =
                        [("$x", &*x), ("$y", &y), ("$p", p), ("$q", q), ("$k", &k.to_string())];
                    let code = ACTIONS[action].to_string();
                    let code =
                        holes.iter().fold(code, |code, (hole, text)| code.replace(hole, text));
                    if code.contains("$r") {
                        self.registers[step.registers[0]] = format!("%{id}.r");
                    }
                    self.line(&code.replace('$', &format!("%{id}.")));
                }
                Kind::Branch => {
                    self.line(&format!("%{id}.c = icmp ule i32 {x}, {y}"));
                    self.line(&format!("br i1 %{id}.c, label %{id}.body, label %{id}.skip"));
                    self.optional(&id, &step.body);
                }
                Kind::Switch => {
                    let cases =
                        [k, (k + 1) % 8].map(|case| format!("i32 {case}, label %{id}.body"));
                    self.line(&format!("%{id}.c = and i32 {x}, 7"));
                    self.line(&format!(
                        "switch i32 %{id}.c, label %{id}.skip [ {} ]",
                        cases.join(" ")
                    ));
                    self.optional(&id, &step.body);
                }
                Kind::Loop => self.repeated(&id, &x, &step.body),
            }
        }
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn label(&mut self, block: String) {
        self.line(&format!("{block}:"));
        self.block = block;
    }

    fn optional(&mut self, id: &str, body: &[Step]) {
        let before = self.registers.clone();
        self.label(format!("{id}.body"));
        self.steps(body);
        self.line(&format!("br label %{id}.end\n{id}.skip:\nbr label %{id}.end"));
        let last = self.block.clone();
        self.label(format!("{id}.end"));
        for (index, old) in before.iter().enumerate() {
            let name = format!("%{id}.{index}");
            let new = std::mem::replace(&mut self.registers[index], name.clone());
            self.line(&format!("{name} = phi i32 [ {old}, %{id}.skip ], [ {new}, %{last} ]"));
        }
    }

    fn repeated(&mut self, id: &str, count: &str, body: &[Step]) {
        self.line(&format!("%{id}.n = and i32 {count}, 1\nbr label %{id}.head"));
        let (entry, names) = (self.block.clone(), std::array::from_fn(|it| format!("%{id}.{it}")));
        let before = std::mem::replace(&mut self.registers, names);
        self.label(format!("{id}.head"));
        let start = self.text.len();
        self.steps(body);
        let last = self.block.clone();
        let mut phis = format!("%{id}.i = phi i32 [ 0, %{entry} ], [ %{id}.j, %{last} ]\n");
        for (index, (old, new)) in before.iter().zip(&self.registers).enumerate() {
            writeln!(phis, "%{id}.{index} = phi i32 [ {old}, %{entry} ], [ {new}, %{last} ]")
                .unwrap();
        }
        self.text.insert_str(start, &phis);
        self.line(&format!(
            "%{id}.j = add nsw i32 %{id}.i, 1\n%{id}.c = icmp slt i32 %{id}.i, %{id}.n"
        ));
        self.line(&format!("br i1 %{id}.c, label %{id}.head, label %{id}.end"));
        self.label(format!("{id}.end"));
    }
}

impl Program {
    pub fn random(rng: &mut Rng) -> Program {
        let favourites = [(); 2].map(|()| rng.usize(..POINTERS.len()));
        Program((0..rng.usize(3..7)).map(|_| Step::random(rng, favourites, true)).collect())
    }

    /// The program with a step dropped, repeated, moved or given other operands.
    pub fn mutant(&self, rng: &mut Rng) -> Program {
        loop {
            let mut mutant = self.clone();
            mutate(&mut mutant.0, rng);
            if mutant != *self {
                return mutant;
            }
        }
    }

    pub fn define(&self, number: usize) -> String {
        let registers = ["%x", "%y", "7"].map(String::from);
        let mut writer = Writer { text: String::new(), count: 0, block: "entry".into(), registers };
        writer.steps(&self.0);
        let (Writer { text, registers: [a, b, _], .. }, pointer) =
            (writer, "ptr noundef dereferenceable(16)");
        let mut locals = String::new();
        for name in POINTERS[3..].iter().filter(|name| text.contains(*name)) {
            writeln!(locals, "{name} = alloca [16 x i8]").unwrap();
            writeln!(locals, "call void @llvm.memset.p0.i64(ptr {name}, i8 1, i64 16, i1 false)")
                .unwrap();
        }
        if text.contains("%slot") {
            locals += "%slot = alloca ptr\nstore ptr %p, ptr %slot\n";
        }
        format!(
            "\ndefine i32 @f{number}({pointer} %p, {pointer} %q, i32 noundef %x, i32 noundef %y) {{\n\
             entry:\n{locals}{text}%result = sub i32 {a}, {b}\nret i32 %result\n}}"
        )
    }
}
