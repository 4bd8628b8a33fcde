//! Damages the repository's rule files and modules at random, and gives them to every command.
//! Whatever comes of it must be a verdict or a diagnostic.

use std::fs;

use fastrand::Rng;

use crate::support::{Scratch, capped, crash, files_below, repository};
use crate::tools::{Tally, effort, seed};

/// `verify` takes this many files at once.
const RULE_FILES: usize = 300;
const RULE_BATCHES: usize = 5;
const MODULES: usize = 150;

/// Words that lead into corners, whether or not a sample has them.
const WORDS: &str = "0 -1 1 255 4294967296 18446744073709551616 -170141183460469231731687303715884105729 \
    0x 0x7FF8000000000001 0xH7C00 1e999 nan i0 i1 i7 i65 i65536 i99999999999 half bfloat x86_fp80 ptr void \
    label token metadata undef poison null zeroinitializer splat vscale x addrspace(3) align ( ) [ ] { } < > \
    <{ }> [0_x_i8] <0_x_i8> <vscale_x_2_x_i1> [4294967296_x_i64] {} , = => * ! !0 #0 % @ %0 @0 \" \\ ; : é \u{0} \
    Pre: Name: Widths: width(%x) C Ty ret phi br freeze call nsw inbounds fast noundef range(i8_0,_0)";

/// The rules and the modules in the repository.
fn samples() -> (Vec<String>, Vec<String>) {
    let (mut rules, mut modules) = (Vec::new(), Vec::new());
    for path in ["rewrites", "tests"].iter().flat_map(|folder| files_below(&repository(folder))) {
        let text = || fs::read_to_string(&path).unwrap();
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("opt") => {
                rules.extend(text().split("\n\n").filter(|it| it.contains("=>")).map(String::from))
            }
            Some("ll") => modules.push(text()),
            _ => {}
        }
    }
    (rules, modules)
}

/// Words, and each other character alone.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || "%@._".contains(c);
    let chunks = text.split_inclusive(|c| !is_word(c));
    let parts = chunks.flat_map(|chunk| {
        <[&str; 2]>::from(chunk.split_at(chunk.trim_end_matches(|c| !is_word(c)).len()))
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// Most changes keep the kind of a word, so that what follows the parser gets its share.
fn damage(sample: &str, samples: &[String], rng: &mut Rng) -> String {
    let words: Vec<String> = WORDS.split(' ').map(|word| word.replace('_', " ")).collect();
    let donor = rng.choice(samples).unwrap();
    let (mut text, given) = (pieces(sample), pieces(donor));
    let kind = |word: &str| match word.chars().next() {
        Some('0'..='9') => '0',
        Some('i') if word[1..].parse::<u64>().is_ok() => 'i',
        Some('a'..='z') => 'a',
        first => first.unwrap_or(' '),
    };
    for _ in 0..rng.usize(1..4) {
        let places: Vec<usize> = (0..text.len()).filter(|&at| text[at] != " ").collect();
        let Some(at) = rng.choice(places) else { break };
        let known = words.iter().map(String::as_str);
        match rng.u32(..12) {
            0 => _ = text.remove(at),
            1 => text.truncate(at),
            2 => text[at] = rng.choice(&words).unwrap(),
            3 => _ = text.splice(at..at, [rng.choice(&words).unwrap(), " "]),
            4 => {
                let line = rng.choice(donor.lines().collect::<Vec<_>>()).unwrap_or_default();
                let end = at + text[at..].iter().take_while(|&&piece| piece != "\n").count();
                _ = text.splice(end..end, ["\n", line]);
            }
            choice => {
                let old = text[at];
                let alike = text
                    .iter()
                    .chain(&given)
                    .copied()
                    .chain(known)
                    .filter(|word| kind(word) == kind(old));
                let new = rng.choice(alike.collect::<Vec<_>>()).unwrap();
                // A type or a name that changes everywhere still fits together.
                let is_hit = |place: usize, piece: &str| place == at || choice > 8 && piece == old;
                text = text
                    .iter()
                    .enumerate()
                    .map(|(place, &piece)| if is_hit(place, piece) { new } else { piece })
                    .collect();
            }
        }
    }
    text.concat()
}

#[test]
fn damaged_rules_crash_nothing() {
    let (mut rng, mut tally) = (Rng::with_seed(seed()), Tally::new("damaged rules"));
    let (rules, modules) = samples();
    let scratch = Scratch::new();
    let mut well_formed = Vec::new();
    for _ in 0..RULE_BATCHES * effort() {
        let files = (0..RULE_FILES).map(|_| damage(rng.choice(&rules).unwrap(), &rules, &mut rng));
        let files: Vec<String> = files.collect();
        for (number, text) in files.iter().enumerate() {
            scratch.write(&format!("rules/{number}.opt"), text);
        }
        let verify = |path: &str| {
            capped(&scratch, &["verify", path, "--timeout", "0.05", "-j1", "--format", "json"])
        };
        let all = verify("rules");
        if let Some(fault) = crash(&all) {
            let alone = |number: &usize| crash(&verify(&format!("rules/{number}.opt"))).is_some();
            tally.fail(
                &fault,
                (0..files.len()).find(alone).map_or(all.stderr, |at| files[at].clone()),
            );
            continue;
        }
        for (file, verdict) in all.column("file").iter().zip(all.column("verdict")) {
            tally.count(&verdict);
            if verdict == "proved" || verdict == "refuted" {
                well_formed.push(scratch.read(file));
            }
        }
    }
    rng.shuffle(&mut well_formed);
    for text in well_formed.iter().take(12 * effort()) {
        scratch.write("rule.opt", text);
        scratch.write("module.ll", rng.choice(&modules).unwrap());
        let format = rng.choice(["text", "html", "markdown", "github"]).unwrap();
        let commands: [&[&str]; 4] = [
            &["verify", "rule.opt", "--timeout", "0.05", "--format", format],
            &["infer", "rule.opt", "--timeout", "0.1"],
            &["convert", "rule.opt"],
            &["opt", "module.ll", "--rules", "rule.opt"],
        ];
        for command in commands {
            tally.count("runs of other commands");
            crash(&capped(&scratch, command))
                .inspect(|fault| tally.fail(fault, format!("{command:?}\n{text}")));
        }
    }
    tally.finish(&["proved", "refuted", "error"]);
}

/// The top of a module, and a few of its functions: damage to a large one would mostly be far apart.
fn excerpt(module: &str, rng: &mut Rng) -> String {
    let parts: Vec<&str> = module.split_inclusive("\n}\n").collect();
    let first = rng.usize(..parts.len()) & !1;
    let outside = |part: &str| -> String {
        let lines = part.lines().take_while(|line| !line.starts_with("define"));
        lines.filter(|line| !line.starts_with(';')).flat_map(|line| [line, "\n"]).collect()
    };
    let kept = |(index, part): (usize, &&str)| match (first..first + 2).contains(&index) {
        true => outside(part) + &part[part.find("define").unwrap_or(part.len())..],
        false => outside(part),
    };
    parts.iter().enumerate().map(kept).collect()
}

#[test]
fn damaged_modules_crash_nothing() {
    let (mut rng, mut tally) = (Rng::with_seed(seed()), Tally::new("damaged modules"));
    let (_, modules) = samples();
    let scratch = Scratch::new();
    for _ in 0..MODULES * effort() {
        let original = excerpt(rng.choice(&modules).unwrap(), &mut rng);
        let text = damage(&original, &modules, &mut rng);
        scratch.write("original.ll", &original);
        scratch.write("damaged.ll", &text);
        let mut try_command = |command: &[&str]| {
            let run = capped(&scratch, command);
            crash(&run).inspect(|fault| tally.fail(fault, format!("{command:?}\n{text}")));
            run.status
        };
        try_command(&["tv", "original.ll", "damaged.ll", "--timeout", "0.05", "-j1"]);
        if try_command(&["opt", "damaged.ll", "-o", "optimized.ll", "-j1"]) != 0 {
            tally.count("refused");
            continue;
        }
        try_command(&["tv", "damaged.ll", "--timeout", "0.05", "-j1"]);
        try_command(&["convert", "damaged.ll"]);
        if try_command(&["opt", "optimized.ll", "-j1"]) != 0 {
            tally.fail("the output of opt cannot be read", text);
        }
        tally.count("accepted");
    }
    tally.finish(&["accepted", "refused"]);
}
