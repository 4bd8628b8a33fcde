//! Breaks lines as LLVM's style does: at 80 columns, where that costs least.
//!
//! The costs are those that `clang-format` documents for its LLVM style, so that it finds little to
//! change.

use std::fmt;

use super::code::{Expr, Statement, word};

pub const COLUMNS: usize = 80;
const CONTINUATION: usize = 4;
const EXCESS_COST: usize = 1_000_000;
/// For each level of brackets around a break.
const DEPTH_COST: usize = 20;
/// For the first break at a level.
const FIRST_BREAK_COST: usize = 15;
const AFTER_BRACKET_COST: usize = 19;
const BEFORE_MEMBER_COST: usize = 150;
/// Deeper than this, only the plainest layout is tried, as the choices multiply.
const MAX_SEARCH_DEPTH: usize = 8;

/// Where an expression is to stand.
#[derive(Clone, Copy)]
struct Place {
    column: usize,
    /// What a line that goes on after an opening bracket is indented from.
    margin: usize,
    /// How many characters must follow on its last line.
    trailing: usize,
    depth: usize,
    /// Inside a list or another operator, where the operands of an operator are indented.
    is_nested: bool,
}

#[derive(Clone, Default)]
struct Laid {
    text: String,
    cost: usize,
}

impl Laid {
    fn then(&self, glue: &str, cost: usize, next: &Laid) -> Laid {
        Laid { text: [&self.text, glue, &next.text].concat(), cost: self.cost + cost + next.cost }
    }

    fn within(&self, before: &str, cost: usize, after: &str) -> Laid {
        Laid { text: [before, &self.text, after].concat(), cost: self.cost + cost }
    }

    /// The column after it, if it starts at `column`.
    fn end(&self, column: usize) -> usize {
        self.text.rsplit_once('\n').map_or(column + self.text.len(), |(_, last)| last.len())
    }

    fn or(self, other: Laid) -> Laid {
        if other.cost < self.cost { other } else { self }
    }
}

fn line_break(indent: usize) -> String {
    format!("\n{:indent$}", "")
}

fn precedence(operator: &str) -> usize {
    match operator {
        "=" => 2,
        "||" => 4,
        "&&" => 5,
        "|" => 6,
        "^" => 7,
        "&" => 8,
        "==" | "!=" => 9,
        "<" | "<=" | ">" | ">=" => 10,
        "+" | "-" => 13,
        _ => 14,
    }
}

/// Also where a compiler would ask for them.
fn needs_parentheses(whole: &Expr, part: &Expr) -> bool {
    match (whole, part) {
        (Expr::Chain(outer, _), Expr::Chain(inner, _)) => {
            let (outer, inner) = (precedence(outer), precedence(inner));
            !matches!((outer, inner), (4 | 5, 9..) | (9 | 10, 13..) | (13, 14))
        }
        (Expr::Conditional(_), Expr::Chain(..)) => false,
        (Expr::Prefix("-", _), Expr::Prefix("-", _)) | (Expr::Member(..), Expr::Prefix(..)) => true,
        (_, part) => matches!(part, Expr::Chain(..) | Expr::Conditional(_)),
    }
}

/// On one line.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&flat(self))
    }
}

fn flat(expr: &Expr) -> String {
    let list = |items: &[Expr]| Vec::from_iter(items.iter().map(flat)).join(", ");
    let inner = |part: &Expr| match needs_parentheses(expr, part) {
        true => format!("({})", flat(part)),
        false => flat(part),
    };
    match expr {
        Expr::Word(text) => text.clone(),
        Expr::Call(function, arguments) => format!("{function}({})", list(arguments)),
        Expr::Braces(items) | Expr::Varying(_, items) => format!("{{{}}}", list(items)),
        Expr::Member(object, name, arguments) => {
            format!("{}{name}({})", inner(object), list(arguments))
        }
        Expr::Prefix(operator, operand) => format!("{operator}{}", inner(operand)),
        Expr::Chain(operator, parts) => {
            Vec::from_iter(parts.iter().map(inner)).join(&format!(" {operator} "))
        }
        Expr::Conditional(parts) => {
            format!("{} ? {} : {}", inner(&parts[0]), inner(&parts[1]), inner(&parts[2]))
        }
    }
}

impl Place {
    fn at(self, column: usize) -> Place {
        Place { column, margin: column, ..self }
    }

    fn after(self, text: &str) -> Place {
        Place { column: self.column + text.len(), ..self }
    }

    fn before(self, trailing: usize) -> Place {
        Place { trailing, ..self }
    }

    fn inside_brackets(self) -> Place {
        Place { depth: self.depth + 1, is_nested: false, ..self.before(self.trailing + 1) }
    }

    fn break_cost(self) -> usize {
        DEPTH_COST * self.depth
    }

    fn unbroken(self, text: String) -> Laid {
        let excess = (self.column + text.len() + self.trailing).saturating_sub(COLUMNS);
        Laid { text, cost: excess * EXCESS_COST }
    }

    fn lay(self, expr: &Expr) -> Laid {
        let unbroken = self.unbroken(flat(expr));
        if unbroken.cost == 0 || self.depth > 2 * MAX_SEARCH_DEPTH {
            return unbroken;
        }
        unbroken.clone().or(match expr {
            Expr::Word(_) | Expr::Varying(..) => unbroken,
            Expr::Call(function, arguments) => self.list(&format!("{function}("), arguments, ")"),
            Expr::Braces(items) => self.list("{", items, "}"),
            Expr::Member(object, name, arguments) => self.member(expr, object, name, arguments),
            Expr::Prefix(operator, operand) => {
                self.after(operator).part(expr, operand).within(operator, 0, "")
            }
            Expr::Chain(operator, parts) => {
                let indent = self.column + if self.is_nested { CONTINUATION } else { 0 };
                let separator = Separator { text: &format!(" {operator}"), indent };
                let lay =
                    |place: Place, part: &Expr| Place { is_nested: true, ..place }.part(expr, part);
                self.sequence(parts, separator, precedence(operator), &lay)
            }
            Expr::Conditional(parts) => self.conditional(expr, parts),
        })
    }

    fn part(self, whole: &Expr, part: &Expr) -> Laid {
        match needs_parentheses(whole, part) {
            true => self.after("(").inside_brackets().lay(part).within("(", 0, ")"),
            false => self.lay(part),
        }
    }

    /// Under the first item, or on new lines after the bracket.
    fn list(self, open: &str, items: &[Expr], close: &str) -> Laid {
        let inside = Place { is_nested: items.len() > 1, ..self.inside_brackets() };
        let items_at = |place: Place| match items {
            [] => place.unbroken(String::new()),
            [only] => place.lay(only),
            _ => {
                place.sequence(items, Separator { text: ",", indent: place.column }, 1, &Place::lay)
            }
        };
        let aligned = items_at(inside.after(open)).within(open, 0, close);
        let indent = self.margin + CONTINUATION;
        if items.is_empty() || indent >= self.column + open.len() || self.depth > MAX_SEARCH_DEPTH {
            return aligned;
        }
        let head = self.before(0).unbroken(open.into());
        let cost = inside.break_cost() + AFTER_BRACKET_COST + FIRST_BREAK_COST;
        let below = head.then(&line_break(indent), cost, &items_at(inside.at(indent)));
        aligned.or(below.within("", 0, close))
    }

    /// As many items on each line as is cheapest. After one that takes several lines, a new one starts.
    fn sequence(
        self,
        items: &[Expr],
        Separator { text: separator, indent }: Separator,
        split_cost: usize,
        lay: &dyn Fn(Place, &Expr) -> Laid,
    ) -> Laid {
        let place = |position: usize| match position + 1 == items.len() {
            true => self,
            false => self.before(separator.len()),
        };
        // The cheapest way so far to end at each column, and whether the line is then closed. The
        // latest break comes first, and wins a tie.
        let first = lay(place(0).at(self.column), &items[0]);
        let mut ways = vec![(first.text.contains('\n'), first)];
        for (position, item) in items.iter().enumerate().skip(1) {
            let is_broken = |laid: &Laid| laid.text.contains(&line_break(indent));
            let cost = |laid: &Laid| {
                self.break_cost() + split_cost + if is_broken(laid) { 0 } else { FIRST_BREAK_COST }
            };
            let cheapest = ways.iter().map(|(_, laid)| laid).min_by_key(|it| it.cost + cost(it));
            let (before, below) =
                (cheapest.expect("one is kept"), lay(place(position).at(indent), item));
            let glue = format!("{separator}{}", line_break(indent));
            let mut next =
                vec![(below.text.contains('\n'), before.then(&glue, cost(before), &below))];
            for (_, before) in ways.iter().filter(|(is_closed, _)| !is_closed) {
                let column = before.end(self.column) + separator.len() + 1;
                if column < COLUMNS {
                    let beside = lay(place(position).at(column), item);
                    let joined = before.then(&format!("{separator} "), 0, &beside);
                    // Of more than two, one that takes several lines starts its own.
                    let is_closed = beside.text.contains('\n');
                    next.extend((!is_closed || items.len() == 2).then_some((is_closed, joined)));
                }
            }
            let least = next.iter().map(|(_, laid)| laid.cost).min().unwrap_or_default();
            next.retain(|(_, laid)| laid.cost < least + EXCESS_COST / 2);
            ways = next;
        }
        ways.into_iter().map(|(_, laid)| laid).reduce(Laid::or).unwrap_or_default()
    }

    fn member(self, whole: &Expr, object: &Expr, name: &str, arguments: &[Expr]) -> Laid {
        let open = format!("{name}(");
        let closed = if arguments.is_empty() { self.trailing + 1 } else { 0 };
        let before = self.before(open.len() + closed).part(whole, object);
        let call = Place { column: before.end(self.column), ..self }.list(&open, arguments, ")");
        // A call does not follow on the last line of an object that takes several.
        let is_closed = before.text.contains('\n') && before.text.ends_with(')');
        let beside = before.then("", 0, &call);
        let (before, indent) = (self.before(0).part(whole, object), self.column + CONTINUATION);
        let cost = self.break_cost() + BEFORE_MEMBER_COST + FIRST_BREAK_COST;
        let below =
            before.then(&line_break(indent), cost, &self.at(indent).list(&open, arguments, ")"));
        if is_closed { below } else { beside.or(below) }
    }

    fn conditional(self, whole: &Expr, parts: &[Expr]) -> Laid {
        let indent = self.column + CONTINUATION;
        let condition = self.before(0).part(whole, &parts[0]);
        let cost = self.break_cost() + FIRST_BREAK_COST;
        let arms = |column: usize| {
            let then = self.before(0).at(column + 2).part(whole, &parts[1]);
            let otherwise = self.at(column + 2).part(whole, &parts[2]);
            then.within("? ", 0, "").then(&(line_break(column) + ": "), cost, &otherwise)
        };
        let beside = condition.then(" ", 0, &arms(condition.end(self.column) + 1));
        beside.or(condition.then(&line_break(indent), self.break_cost(), &arms(indent)))
    }
}

#[derive(Clone, Copy)]
struct Separator<'a> {
    text: &'a str,
    /// Of the lines after the first.
    indent: usize,
}

fn start_of_line(indent: usize, trailing: usize) -> Place {
    Place { column: indent, margin: indent, trailing, depth: 1, is_nested: false }
}

/// `head`, the expression and `tail` as lines of their own.
fn lines(indent: usize, head: &str, expr: &Expr, tail: &str) -> String {
    let start = start_of_line(indent, tail.len());
    let place = match head.strip_suffix('(').is_some() || head.ends_with(": ") {
        true => Place { depth: 2, ..start.at(indent + head.len()) },
        false => start.after(head),
    };
    let mut laid = place.lay(expr).within(head, 0, tail);
    // A line may end after `=`, and after the colon of a loop.
    if let Some(head) = head.strip_suffix(' ').filter(|head| head.ends_with(['=', ':'])) {
        let indent = indent + if head.ends_with('=') { CONTINUATION } else { "for (".len() };
        let cost = place.break_cost() + FIRST_BREAK_COST + 2;
        laid = laid.or(place.at(indent).lay(expr).within(
            &(head.to_owned() + &line_break(indent)),
            cost,
            tail,
        ));
    }
    format!("{:indent$}{}\n", "", laid.text)
}

/// The statements of a block. `give_up` ends the search, or goes on to the next candidate.
fn block(statements: &[Statement], indent: usize, give_up: &str) -> String {
    let (mut text, margin) = (String::new(), " ".repeat(indent));
    for (position, statement) in statements.iter().enumerate() {
        text += &match statement {
            Statement::Declare(declaration, None) => {
                let more = " ".repeat(indent + CONTINUATION);
                let options = textwrap::Options::new(COLUMNS).initial_indent(&margin);
                textwrap::fill(&format!("{declaration};"), options.subsequent_indent(&more)) + "\n"
            }
            Statement::Declare(name, Some(value)) => {
                lines(indent, &format!("{name} = "), value, ";")
            }
            Statement::Do(expr) => lines(indent, "", expr, ";"),
            Statement::Return(value) => lines(indent, "return ", value, ";"),
            Statement::Require(condition) => {
                lines(indent, "if (", &condition.clone().negated(), ")")
                    + &format!("{margin}  {give_up};\n")
            }
            Statement::If(condition, body) => {
                lines(indent, "if (", condition, ")") + &block(body, indent + 2, give_up)
            }
            Statement::ForEach(variables, candidates) => {
                text += &lines(indent, &format!("for ({variables} : "), candidates, ") {");
                text += &block(&statements[position + 1..], indent + 2, "continue");
                return format!("{text}{margin}}}\n");
            }
            Statement::Table(fields, rows) => {
                let fields =
                    String::from_iter(fields.iter().map(|it| format!("{margin}  {it};\n")));
                let rows = grid(indent + CONTINUATION, rows);
                format!(
                    "{margin}static constexpr struct {{\n{fields}{margin}}} Cases[] = {{\n{rows}{margin}}};\n"
                )
            }
            Statement::Comment(comment) => self::comment(&format!("{margin}// "), comment),
            Statement::Blank => "\n".into(),
        };
    }
    text
}

/// The rows of a table, side by side if they are many and short.
fn grid(indent: usize, rows: &[Expr]) -> String {
    const LEAST_FOR_COLUMNS: usize = 5;
    let cells = Vec::from_iter(rows.iter().map(|row| format!("{row},")));
    let in_columns = |count: usize| {
        let width = |column: usize| cells.iter().skip(column).step_by(count).map(String::len).max();
        let line = |cells: &[String]| {
            let padded = cells.iter().enumerate();
            let padded = padded.map(|(at, cell)| format!("{cell:0$} ", width(at).unwrap_or(0)));
            format!("{:indent$}{}\n", "", String::from_iter(padded).trim_end())
        };
        let text = String::from_iter(cells.chunks(count).map(line));
        text.lines().all(|line| line.len() <= COLUMNS).then_some(text)
    };
    let counts = (2..COLUMNS / 16).filter(|_| rows.len() >= LEAST_FOR_COLUMNS);
    let shortest = counts.filter_map(in_columns).min_by_key(|text| text.lines().count());
    shortest.unwrap_or_else(|| rows.iter().map(|row| lines(indent, "", row, ",")).collect())
}

/// Each line starts with `prefix`.
pub fn comment(prefix: &str, text: &str) -> String {
    let options = textwrap::Options::new(COLUMNS).initial_indent(prefix).subsequent_indent(prefix);
    let lines = textwrap::wrap(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation));
    // A backslash would take the next line into the comment.
    String::from_iter(
        lines.iter().map(|line| line.trim_end_matches([' ', '\t', '\\']).to_owned() + "\n"),
    )
}

/// A function that gives a `Value *`.
pub fn function(name: &str, parameters: &[&str], body: &[Statement]) -> String {
    const RESULT: &str = "static Value *";
    const OWN_LINE_COST: usize = 60;
    const AFTER_NAME_COST: usize = 155;
    let parameters = Vec::from_iter(parameters.iter().map(word));
    let (open, start) = (format!("{name}("), start_of_line(0, " {".len()));
    let aligned = |head: &str| {
        let place = start.after(head).inside_brackets();
        let separator = Separator { text: ",", indent: place.column };
        place.sequence(&parameters, separator, 1, &Place::lay).within(head, 0, ")")
    };
    let below = aligned(&open).within(&format!("{RESULT}\n"), OWN_LINE_COST + FIRST_BREAK_COST, "");
    let indented = start.at(CONTINUATION).inside_brackets();
    let separator = Separator { text: ",", indent: CONTINUATION };
    let indented = indented.sequence(&parameters, separator, 1, &Place::lay);
    let indented = indented.within(
        &format!("{RESULT}{open}{}", line_break(CONTINUATION)),
        AFTER_NAME_COST,
        ")",
    );
    let head = aligned(&format!("{RESULT}{open}")).or(below).or(indented);
    let has_loop = body.iter().any(|statement| matches!(statement, Statement::ForEach(..)));
    let end = if has_loop { "  return nullptr;\n" } else { "" };
    format!("{} {{\n{}{end}}}\n", head.text, block(body, 2, "return nullptr"))
}

/// A row of a table that stands outside any function.
pub fn table_row(row: &Expr) -> String {
    lines(CONTINUATION, "", row, ",")
}
