//! The report formats.

use std::process::Command;

use serde_json::json;

use crate::cli::{RIGHT, WRONG};
use crate::support::{Scratch, alive_with_input, command, required_in_ci, run};

/// It has one counterexample only, so that the report does not depend on the search.
const PINNED: &str = "\
Name: pinned
Pre: C + 1 == 4 && MaskedValueIsZero(%x, -2) && isKnownNonZero(%x)
%r = sub i4 %x, C
  =>
%n = xor %x, -1
%r = xor %n, C
";

const MARKUP: &str = "<script>document.title='x'</script> | `a` & \"b\", 100% ]]> \x1b[2J";

fn report(rules: &str, format: &str) -> String {
    alive_with_input(&["verify", "-", "--widths", "1-8", "--format", format], rules).stdout
}

#[test]
fn a_counterexample_shows_every_value() {
    let expected = "\
refuted: pinned (<stdin>:1)
  input   %x                         i4 1        0b0001
          C                          i4 3        0b0011
  pre     C + 1 == 4                 true
            C + 1                    i4 4        0b0100
          MaskedValueIsZero(%x, -2)  true
          isKnownNonZero(%x)         true
  source  %r = sub i4 %x, C          i4 -2 (14)  0b1110
  target  %n = xor %x, -1            i4 -2 (14)  0b1110
          %r = xor %n, C             i4 -3 (13)  0b1101
  The source gives i4 -2, but the target gives i4 -3.

failed: 1 refuted
";
    assert_eq!(report(PINNED, "text"), expected);
}

#[test]
fn several_results_are_listed_and_summed_up() {
    let text = report(&format!("{RIGHT}Expect: refuted\n{PINNED}"), "text");
    assert!(text.starts_with("<stdin>\n  proved   right   widths 1-8, by "), "{text}");
    let summary = "
 file    | proved | refuted
---------+--------+---------
 <stdin> |      1 |       1

ok: 1 proved, 1 refuted (1 as expected)
";
    assert!(text.ends_with(summary), "{text}");
}

#[test]
fn json_has_the_documented_fields() {
    let run = alive_with_input(
        &["verify", "-", "--widths", "1-8,16", "--format", "json"],
        format!("{RIGHT}Expect: refuted\n{PINNED}"),
    );
    let [proved, refuted] = &run.results()[..] else { panic!("{run:?}") };
    assert_eq!((&proved["widths"], &proved["line"]), (&json!("1-8,16"), &json!(1)));
    assert!(proved["seconds"].is_f64() && proved["method"].is_string());
    assert_eq!((proved.get("expected"), &refuted["expected"]), (None, &json!("refuted")));
    let example = &refuted["counterexample"];
    assert_eq!(example["kind"], "value");
    assert_eq!(example["inputs"], json!({"%x": "i4 1", "C": "i4 3"}));
    assert_eq!(
        example["target"][1],
        json!({"line": 11, "text": "%r = xor %n, C", "value": "i4 -3"})
    );
}

#[test]
fn colour_is_for_those_who_want_it() {
    let is_coloured = |variables: &[&str]| {
        let mut command = command(&["verify", "-"]);
        run(command.envs(variables.iter().map(|name| (name, "1"))), RIGHT).stdout.contains('\x1b')
    };
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&[]) && !is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_name_stays_text_in_every_format() {
    let rule = PINNED.replace("pinned", MARKUP);
    let tail = "100% ]]> \u{FFFD}[2J";
    let coloured = run(command(&["verify", "-"]).env("CLICOLOR_FORCE", "1"), &rule).stdout;
    assert!(coloured.contains(tail));

    let cell = format!("| `` <script>document.title='x'</script> \\| `a` & \"b\", {tail} `` |");
    assert!(report(&rule, "markdown").contains(&cell));

    let escaped =
        "&lt;script&gt;document.title=&#39;x&#39;&lt;/script&gt; | `a` &amp; &quot;b&quot;";
    for format in ["junit", "html"] {
        let text = report(&rule, format);
        assert!(
            text.contains(escaped) && !text.contains("<script>document") && !text.contains('\x1b')
        );
    }

    let github = report(&rule, "github");
    let [annotation, "failed: 1 refuted"] = github.lines().collect::<Vec<_>>()[..] else {
        panic!("{github}")
    };
    assert!(annotation.starts_with("::error title=refuted%3A <script>"));
    assert!(
        annotation.contains("\"b\"%2C 100%25") && annotation.contains("%0A  source  %25r = sub")
    );
}

#[test]
fn junit_counts_failures_and_errors() {
    let xml = report(&format!("{RIGHT}{PINNED}Name: typo\n%r = addd %x\n=>\n%r = %x"), "junit");
    assert!(
        xml.contains("<testsuites name=\"alive-rs\" tests=\"3\" failures=\"1\" errors=\"1\""),
        "{xml}"
    );
    let counts = ["<testcase ", "<failure ", "<error "].map(|tag| xml.matches(tag).count());
    assert_eq!(counts, [3, 1, 1]);
}

/// Uses the page as a person would, and leaves what it saw in the title.
const BROWSE: &str = r##"<script>
const names = () => [...document.querySelectorAll("#results button")]
  .filter((button) => button.checkVisibility()).map((button) => button.textContent.slice(0, 6));
const set = (id, value, event) => {
  document.getElementById(id).value = value;
  document.getElementById(id).dispatchEvent(new Event(event));
  return names().join("+");
};
const details = document.querySelector(".details");
const seen = [document.title, names().length, details.checkVisibility()];
document.querySelector("#results button").click();
seen.push(details.checkVisibility(), set("search", "name: WRON", "input"));
set("search", "", "input");
seen.push(set("verdict", "proved", "change"), document.getElementById("shown").textContent);
seen.push([...document.querySelectorAll("#results > tbody:nth-of-type(2) mark")].map((mark) => mark.textContent).join(""));
seen.push(document.querySelector(".covered").getAttribute("width"), performance.getEntriesByType("resource").length);
document.title = seen.join(";");
</script>"##;

#[test]
fn the_page_works_in_a_browser() {
    let is_installed = |name: &&str| {
        Command::new(name).arg("--version").output().is_ok_and(|it| it.status.success())
    };
    let browser = ["chromium", "chromium-browser", "google-chrome"].into_iter().find(is_installed);
    let Some(browser) = required_in_ci(browser, "Chromium") else { return };

    let scratch = Scratch::new();
    let page = report(&[RIGHT, &PINNED.replace("pinned", MARKUP), WRONG].concat(), "html");
    let page = scratch.write("report.html", page + BROWSE);
    let mut chromium = Command::new(browser);
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    chromium.args(["--disable-background-networking", "--disable-component-update", "--dump-dom"]);
    // Chromium does not start as root with its sandbox on.
    if run(Command::new("id").arg("-u"), "").stdout.trim() == "0" {
        chromium.arg("--no-sandbox");
    }
    chromium
        .arg(format!("--user-data-dir={}", scratch.path("profile")))
        .arg(format!("file://{page}"));
    let dom = run(&mut chromium, "").expect_status(0).stdout;
    let title = dom.split("title>").nth(1).unwrap().trim_end_matches("</");
    assert_eq!(title, "alive-rs: failed;3;false;true;wrong;right;1 of 3;1001;8;0");
}
