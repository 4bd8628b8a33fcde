//! Joins the instances of a rule with `For:`. Those whose code differs only in predicates and
//! opcodes become one loop over a table, so each row does just what its own instance would.

use indexmap::{IndexMap, IndexSet};

use super::code::{Expr, Statement, call, word};
use super::names::Names;
use crate::rule::Rule;

/// A place at which instances may differ and still share their code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Varying {
    pub column: Column,
    /// How it is written if the value comes from the table.
    pub general: Form,
    /// Taken out while the instances are compared.
    pub cell: Option<Cell>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// As in `Instruction::Add`.
    pub constant: String,
    /// As in `add`.
    pub in_rule: String,
    /// How it is written if all instances have this value.
    pub special: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    Predicate,
    Opcode,
    Cast,
    Intrinsic,
}

/// A way to write a value together with some arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    ValueAlone,
    /// A function that takes the value, and then the arguments.
    ValueFirst(&'static str),
    ValueLast(&'static str),
    /// The rest imply the value.
    Function(String),
    Member(String),
    Operator(&'static str),
}

/// Instances that share their code.
pub struct Case<'a> {
    pub instances: Vec<&'a Rule>,
    pub body: Vec<Statement>,
}

impl Column {
    fn type_and_name(self) -> (&'static str, &'static str) {
        match self {
            Column::Predicate => ("CmpInst::Predicate", "Pred"),
            Column::Opcode => ("Instruction::BinaryOps", "Opcode"),
            Column::Cast => ("Instruction::CastOps", "CastOpcode"),
            Column::Intrinsic => ("Intrinsic::ID", "ID"),
        }
    }
}

impl Form {
    pub fn write(&self, value: &str, mut arguments: Vec<Expr>) -> Expr {
        match self {
            Form::ValueAlone => word(value),
            Form::ValueFirst(function) => call(*function, [vec![word(value)], arguments].concat()),
            Form::ValueLast(function) => call(*function, [arguments, vec![word(value)]].concat()),
            Form::Function(function) => call(function, arguments),
            Form::Member(name) => arguments.remove(0).dot(name, arguments),
            Form::Operator(operator) => Expr::Chain(operator, arguments),
        }
    }
}

impl Varying {
    pub fn of(self, arguments: impl Into<Vec<Expr>>) -> Expr {
        Expr::Varying(self.into(), arguments.into())
    }
}

struct Row<'a> {
    rule: &'a Rule,
    cells: Vec<Cell>,
}

/// Each instance comes with its code and the names that this has taken.
pub fn join<'a>(instances: Vec<(&'a Rule, Vec<Statement>, Names)>) -> Vec<Case<'a>> {
    let mut alike: IndexMap<Vec<Statement>, (Names, Vec<Row>)> = IndexMap::new();
    for (rule, mut body, names) in instances {
        let mut cells = Vec::new();
        for statement in &mut body {
            statement.visit(&mut |expr| {
                if let Expr::Varying(varying, _) = expr {
                    cells.extend(varying.cell.take());
                }
            });
        }
        alike.entry(body).or_insert((names, Vec::new())).1.push(Row { rule, cells });
    }
    alike.into_iter().map(|(body, (names, rows))| fill(body, names, &rows)).collect()
}

fn fill<'a>(mut body: Vec<Statement>, mut names: Names, rows: &[Row<'a>]) -> Case<'a> {
    // Places that have the same value in every row share a variable.
    let mut variables: IndexMap<Vec<&str>, (Column, String)> = IndexMap::new();
    let mut place = 0;
    for statement in &mut body {
        statement.visit(&mut |expr| {
            let Expr::Varying(varying, arguments) = expr else { return };
            let (first, arguments) = (&rows[0].cells[place], std::mem::take(arguments));
            let values = Vec::from_iter(rows.iter().map(|row| &*row.cells[place].constant));
            *expr = if values.iter().all(|value| *value == first.constant) {
                first.special.write(&first.constant, arguments)
            } else {
                let (_, name) = variables.entry(values).or_insert_with(|| {
                    let usual = varying.column.type_and_name().1;
                    (varying.column, names.fresh(&[variable_at(rows, place).unwrap_or(usual)]))
                });
                varying.general.write(name, arguments)
            };
            place += 1;
        });
    }
    body.splice(..0, table(&variables, rows.len()));
    Case { instances: rows.iter().map(|row| row.rule).collect(), body }
}

/// The variable of `For:` that stands at this place, if one does.
fn variable_at<'a>(rows: &[Row<'a>], place: usize) -> Option<&'a str> {
    let variables = rows[0].rule.assignment.0.iter().enumerate();
    let is_there = |position: usize, row: &Row| {
        row.rule.assignment.0[position].1.replace('_', ".") == row.cells[place].in_rule
    };
    let mut there = variables.filter(|(position, _)| rows.iter().all(|it| is_there(*position, it)));
    there.next().map(|(_, (name, _))| name.as_str())
}

fn table(variables: &IndexMap<Vec<&str>, (Column, String)>, count: usize) -> Vec<Statement> {
    let row = |row: usize| Vec::from_iter(variables.keys().map(|values| word(values[row])));
    let rows: IndexSet<Vec<Expr>> = (0..count).map(row).collect();
    let names = Vec::from_iter(variables.values().map(|(_, name)| name.as_str())).join(", ");
    match variables.first() {
        None => Vec::new(),
        // The intrinsics of each target are an enumeration of their own, so a list has no type.
        Some((_, (column, _))) if variables.len() == 1 && *column != Column::Intrinsic => {
            let values = Expr::Braces(rows.into_iter().flatten().collect());
            vec![Statement::ForEach(format!("auto {names}"), values)]
        }
        Some(_) => {
            let field =
                |(column, name): &(Column, _)| format!("{} {name}", column.type_and_name().0);
            let fields = variables.values().map(field).collect();
            vec![
                Statement::Table(fields, rows.into_iter().map(Expr::Braces).collect()),
                Statement::ForEach(format!("auto [{names}]"), word("Cases")),
            ]
        }
    }
}
