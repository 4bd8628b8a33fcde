//! `convert --to`: the C++ is compiled, and run inside LLVM's `opt` beside our own optimizer.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::support::{
    BINARY, Run, Scratch, alive, alive_with_input, files_below, llvm_tool, repository,
    required_in_ci, run,
};

const RULES: &str = "tests/patch/rules.opt";
const FUNCTIONS: &str = "tests/patch/functions.ll";

/// LLVM's programs, if its headers are there too.
struct Llvm(PathBuf);

impl Llvm {
    fn find() -> Option<Llvm> {
        let about = run(Command::new(llvm_tool("clang")?).arg("--version"), "").stdout;
        let programs =
            PathBuf::from(about.lines().find_map(|it| it.strip_prefix("InstalledDir: "))?);
        let has_all = ["clang++", "FileCheck", "../include/llvm/IR/PatternMatch.h"]
            .iter()
            .all(|name| programs.join(name).exists());
        required_in_ci(has_all.then_some(Llvm(programs)), "LLVM's headers, clang++ or FileCheck")
    }

    fn run(&self, program: &str, arguments: &[&str], input: &str) -> Run {
        run(Command::new(self.0.join(program)).args(arguments), input)
    }

    /// The path of the plugin. Its code must cause no warning.
    fn build(&self, scratch: &Scratch, code: &str) -> String {
        let (source, plugin) = (scratch.write("rules.cpp", code), scratch.path("rules.so"));
        let flags = self.run("llvm-config", &["--cxxflags"], "").stdout.replace("-I", "-isystem");
        let mut arguments = Vec::from_iter(flags.split_whitespace());
        arguments.extend(["-Wall", "-Werror", "-shared", "-fPIC", &source, "-o", &plugin]);
        self.run("clang++", &arguments, "").expect_status(0);
        plugin
    }

    fn optimize(&self, plugin: &str, pass: &str, module: &str) -> String {
        let options = ["-load-pass-plugin", plugin, "-passes", pass, "-S"];
        self.run("opt", &options, module).expect_status(0).stdout
    }

    /// The text of each function, with its values numbered.
    fn functions(&self, module: &str) -> BTreeMap<String, String> {
        let stripped = self.run("opt", &["-passes=strip", "-S"], module).expect_status(0).stdout;
        let function = |text: &str| {
            let (name, rest) = text.split_once('@').unwrap().1.split_once('(').unwrap();
            (name.to_string(), rest.split_once("\n}").unwrap().0.split_once('\n').unwrap().1.into())
        };
        stripped.split("\ndefine ").skip(1).map(function).collect()
    }

    fn file_check(&self, scratch: &Scratch, plugin: &str, test: &str) -> Run {
        let checks = scratch.write("test.ll", test);
        self.run("FileCheck", &[&checks], &self.optimize(plugin, "alive-rules", test))
    }
}

fn converted(to: &str, arguments: &[&str]) -> Run {
    alive(&[&["convert", "--to", to], arguments].concat())
}

fn assert_proved(test: &str) {
    let checked = alive_with_input(&["lit", "-", "--format=json", "--timeout=60"], test);
    let results = checked.column("name").into_iter().zip(checked.column("verdict"));
    let others = Vec::from_iter(results.filter(|(_, verdict)| verdict != "proved"));
    assert_eq!(others, []);
    assert_eq!(checked.results().len(), test.matches("\ndefine ").count());
}

#[test]
fn the_plugin_keeps_to_the_proofs_as_the_optimizer_does() {
    let (Some(llvm), scratch) = (Llvm::find(), Scratch::new()) else { return };
    let plugin = llvm.build(&scratch, &converted("plugin", &[RULES]).expect_status(0).stdout);
    let module = fs::read_to_string(repository(FUNCTIONS)).unwrap();
    let output = llvm.optimize(&plugin, "alive-rules", &module);
    let ours = alive(&["opt", FUNCTIONS, "--rules", RULES]).expect_status(0).stdout;
    let [before, after, ours] = [&module, &output, &ours].map(|text| llvm.functions(text));
    for (name, body) in &after {
        assert_eq!(*body, ours[name], "{name}");
        assert_eq!(*body != before[name], name.starts_with("fires"), "{name}:\n{body}");
    }

    let big_endian = format!("target datalayout = \"E\"\n{module}");
    let swapped = llvm.functions(&llvm.optimize(&plugin, "alive-rules", &big_endian));
    assert_eq!(swapped["fires_on_two_lanes"], before["fires_on_two_lanes"]);

    let no_index = "define ptr @f(ptr %p) {\n%r = getelementptr i8, ptr %p\nret ptr %r\n}";
    assert!(llvm.optimize(&plugin, "alive-rules", no_index).contains("getelementptr i8, ptr %p"));

    let alone = llvm.functions(&llvm.optimize(&plugin, "alive-rules<times-one>", &module));
    let changed = Vec::from_iter(alone.keys().filter(|name| alone[*name] != before[*name]));
    assert_eq!(changed, ["fires_on_a_half", "fires_with_the_constant_on_the_left"]);

    let test = converted("lit", &[RULES]).expect_status(0).stdout;
    llvm.file_check(&scratch, &plugin, &test).expect_status(0);
    assert_proved(&test);

    let option = format!("-fpass-plugin={plugin}");
    let options = ["-xc", "-", "-O1", "-S", "-emit-llvm", "-o-", &option];
    let program = "unsigned f(unsigned x) { return x * 3; }";
    let compiled = llvm.run("clang", &options, program).expect_status(0).stdout;
    let reported =
        llvm.run("clang", &[&options[..], &["-mllvm", "-print-changed=quiet"]].concat(), program);
    assert!(reported.stderr.contains("AliveRulesPass on f"), "{compiled}");
}

#[test]
fn a_sample_of_the_library_passes_its_own_tests_under_its_plugin() {
    let (Some(llvm), scratch) = (Llvm::find(), Scratch::new()) else { return };
    let sample = ["rewrites", "--proofs", "proofs", "--shard", "1/37"];
    let plugin = llvm.build(&scratch, &converted("plugin", &sample).stdout);
    let test = converted("lit", &sample).stdout;
    assert!(test.matches("\ndefine ").count() > 400);
    llvm.file_check(&scratch, &plugin, &test).expect_status(0);
    assert_proved(&test);
}

#[test]
fn each_clause_that_the_code_loses_fails_its_negative_test() {
    let (Some(llvm), scratch) = (Llvm::find(), Scratch::new()) else { return };
    let rule = [RULES, "--filter", "power-of-two-mask"];
    let (mut code, test) = (converted("plugin", &rule).stdout, converted("lit", &rule).stdout);
    // Each test fails just its own clause, so all three can go at once.
    for (clause, without) in
        [("!C->isPowerOf2()", "false"), ("m_OneUse(", "("), ("!isKnownNonNegative(X, Q)", "false")]
    {
        assert_eq!(code.matches(clause).count(), 1, "{clause}");
        code = code.replace(clause, without);
    }
    let failures = llvm.file_check(&scratch, &llvm.build(&scratch, &code), &test).expect_status(1);
    for name in ["is_power_of2_c", "has_one_use_a", "is_known_non_negative_x"] {
        let start = test.find(&format!("negative_{name}(")).unwrap();
        let first = test[..start].lines().count();
        let mut lines = first..first + test[start..].split("\n}").next().unwrap().lines().count();
        assert!(lines.any(|line| failures.stderr.contains(&format!("test.ll:{line}:"))), "{name}");
    }
}

#[test]
fn the_code_and_the_tests_read_as_they_should() {
    let rule = [RULES, "--filter", "power-of-two-mask"];
    for (to, file) in [("cpp", "power-of-two-mask.cpp"), ("lit", "power-of-two-mask.ll")] {
        let expected = fs::read_to_string(repository("tests/patch").join(file)).unwrap();
        let written = converted(to, &rule).expect_status(0).stdout;
        assert_eq!(written[written.find("/// Name:").unwrap_or(0)..], expected);
    }
    let all = converted("cpp", &[RULES]).expect_status(0).stdout;
    assert_eq!(all.lines().find(|line| line.len() > 80), None);
}

#[test]
fn nine_in_ten_of_the_shipped_rules_have_a_cpp_form() {
    let written = converted("cpp", &["rewrites", "--proofs", "proofs"]).expect_status(3);
    let note = written.stderr.lines().last().unwrap();
    let counts = Vec::from_iter(note.split(' ').filter_map(|word| word.parse::<usize>().ok()));
    assert!(10 * counts[0] >= 9 * counts[1], "{note}");
}

#[test]
fn what_is_not_proved_or_has_no_form_is_refused_with_the_cause() {
    let wrong = "Name: wrong\n%r = add %x, 1\n  =>\n%r = %x\n";
    let expected = format!("Expect: refuted\n{wrong}");
    let load = "Name: load\n%a = load i8, ptr %p\n%r = load i8, ptr %p\n  =>\n%r = %a\n";
    let unbound = "Name: unbound\n%r = add %x, C + 1\n  =>\n%r = add %x, 1 + C\n";
    for (rule, status, cause) in [
        (wrong, 1, "`wrong` is refused, as only a proved rule is taken; it is refuted"),
        (&expected, 3, "it is refuted: as expected"),
        (load, 3, "`load` has no C++ form: memory accesses"),
        (unbound, 3, "`unbound` has no C++ form: matching the source does not give `C`"),
        ("%r = add %x\n  =>\n%r = %x\n", 2, "error"),
    ] {
        for to in ["cpp", "plugin", "lit"] {
            let refused =
                alive_with_input(&["convert", "-", "--to", to], rule).expect_status(status);
            assert!(
                refused.stdout.is_empty() && refused.stderr.contains(cause),
                "{}",
                refused.stderr
            );
        }
    }
    let both = format!("{wrong}\nName: right\n%r = add %x, 0\n  =>\n%r = %x\n");
    let partly = alive_with_input(&["convert", "-", "--to", "cpp"], both).expect_status(1).stdout;
    assert!(partly.contains("foldRight(") && !partly.contains("foldWrong("), "{partly}");
}

#[test]
fn names_and_comments_stay_out_of_the_code() {
    let rule = "Name: */ \"é\" ??/\n; ends in \\\n%I = add %Value, %EOF\n%Q = sub %I, %EOF\n  =>\n%Q = %Value\n";
    let code = alive_with_input(&["convert", "-", "--to", "plugin"], rule).expect_status(0).stdout;
    assert!(code.contains("for (auto [ValueVal, RHS] :") && code.contains("Value *Eof,"), "{code}");
    assert!(code.contains(r#""*/ \042\303\251\042 \077\077/"}"#), "{code}");
    assert_eq!(code.lines().find(|line| line.ends_with('\\')), None);
}

#[test]
fn a_description_has_the_rule_and_a_pair_that_is_proved() {
    let arguments = ["convert", RULES, "--format", "markdown", "--filter", "listed-widths"];
    let text = alive(&arguments).expect_status(0).stdout;
    assert!(text.starts_with("### `listed-widths`\n\n```text\nName: listed-widths\n"), "{text}");
    assert!(text.contains("alive-rs proves this for the bit widths 8,16,"), "{text}");
    let pair = text.split("```llvm\n").nth(1).unwrap().split("```").next().unwrap();
    alive_with_input(&["tv", "-"], pair).expect_status(0);
}

/// Each `sh` block must succeed, and print the lines of the blocks that follow it.
#[test]
fn the_commands_of_the_walkthrough_print_what_it_shows() {
    let (Some(llvm), scratch) = (Llvm::find(), Scratch::new()) else { return };
    let example = repository("docs/example");
    for file in files_below(&example) {
        let name = file.strip_prefix(&example).unwrap().to_str().unwrap();
        scratch.write(name, fs::read(&file).unwrap());
    }
    let folders = [PathBuf::from(BINARY).parent().unwrap().to_path_buf(), llvm.0];
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths(folders.into_iter().chain(env::split_paths(&path))).unwrap();
    let page = fs::read_to_string(repository("docs/walkthrough.md")).unwrap();
    let (mut printed, mut commands) = (String::new(), 0);
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", script) => {
                let mut shell = Command::new("bash");
                shell.args(["-euo", "pipefail", "-c", script]).env("PATH", &path);
                let done = run(shell.current_dir(scratch.path("")), "").expect_status(0);
                (printed, commands) = (done.stdout + &done.stderr, commands + 1);
            }
            (_, shown) => assert!(printed.contains(shown), "{shown}\nis not in\n{printed}"),
        }
    }
    assert!(commands >= 6);
}
