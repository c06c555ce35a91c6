//! Expressions, `after` conditions and assignments.

use std::sync::LazyLock;

use pest::{
    Parser,
    error::InputLocation,
    iterators::{Pair, Pairs},
    pratt_parser::{Assoc, Op, PrattParser},
};
use storyproof_diagnostic::{Code, Diagnostic};
use storyproof_grammar::expression::{Grammar, Rule};
use storyproof_story::{Numbered, Operator, Table};

use crate::{Fragment, Parsed, fragment::Folded};

/// How deep brackets may nest in an expression.
pub const MAX_BRACKETS: usize = 50;
/// How many operators an expression may have.
pub const MAX_OPERATORS: usize = 500;

/// An expression as it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr<'s> {
    /// Its text.
    pub source: Fragment<'s>,
    /// What it is.
    pub kind: ExprKind<'s>,
}

/// The forms of an expression.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "named as they are typed")]
pub enum ExprKind<'s> {
    Number(i64),
    Truth(bool),
    /// A variable or an item, maybe in quotes.
    Name,
    /// `$game_party.gold`
    Gold,
    /// `$game_switches[n]` or `$game_variables[n]`
    Numbered(Numbered),
    Test(Test, Fragment<'s>),
    Not(Box<Expr<'s>>),
    Negate(Box<Expr<'s>>),
    And(Box<[Expr<'s>; 2]>),
    Or(Box<[Expr<'s>; 2]>),
    Binary(Operator, Box<[Expr<'s>; 2]>),
}

/// The built-in tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as they are typed")]
pub enum Test {
    Seen,
    Stage,
    Scene,
    Equipped,
    SelfSwitch,
    Party,
    Level,
}

/// `target = value`, or `target += value` and the like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assignment<'s> {
    /// What is assigned to.
    pub target: Fragment<'s>,
    /// The operator before the `=`.
    pub operator: Option<Operator>,
    /// What follows the `=`.
    pub value: Fragment<'s>,
}

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let infix = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(infix(Rule::or))
        .op(infix(Rule::and))
        .op(Op::prefix(Rule::not))
        .op(infix(Rule::comparison))
        .op(infix(Rule::sum))
        .op(infix(Rule::product))
        .op(Op::prefix(Rule::negate))
});

/// Parses an expression.
pub fn expression(source: Fragment<'_>) -> Parsed<Expr<'_>> {
    parse(Rule::expression, source)
}

/// Parses an `after`. Each heading or label in it comes out as a `seen` test.
pub fn story_condition(source: Fragment<'_>) -> Parsed<Expr<'_>> {
    parse(Rule::story_condition, source)
}

/// Splits an assignment at its `=`.
pub fn assignment(source: Fragment<'_>) -> Option<Assignment<'_>> {
    let folded = source.folded();
    let mut parts = Grammar::parse(Rule::assignment, &folded.text).ok()?;
    let (target, assign) = (parts.next()?, parts.next()?);
    let operator = assign.as_str().strip_suffix('=').filter(|symbol| !symbol.is_empty()).map(operator);
    Some(Assignment { target: folded.matched(&target).trim(), operator, value: folded.after(&assign) })
}

fn parse(rule: Rule, source: Fragment<'_>) -> Parsed<Expr<'_>> {
    let folded = source.folded();
    let too_large = |what: String| {
        source
            .error(Code::TooLarge, format!("this expression has {what}"))
            .help("work a part of it out with `[Set]` first")
    };
    let mut depth = 0usize;
    for byte in folded.text.bytes() {
        depth = (depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
        if depth > MAX_BRACKETS {
            return Err(too_large(format!("brackets more than {MAX_BRACKETS} deep")).into());
        }
    }
    let pairs = Grammar::parse(rule, &folded.text).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        explain(source, &folded, at)
    })?;
    let is_operator = |pair: &Pair<'_, Rule>| {
        matches!(
            pair.as_rule(),
            Rule::or | Rule::and | Rule::not | Rule::negate | Rule::comparison | Rule::sum | Rule::product
        )
    };
    if source.text.len() > MAX_OPERATORS && pairs.clone().flatten().filter(is_operator).count() > MAX_OPERATORS {
        return Err(too_large(format!("more than {MAX_OPERATORS} operators")).into());
    }
    let terms = pairs.into_iter().next().expect("both rules begin with their terms");
    tree(source, &folded, terms.into_inner())
}

fn tree<'s>(whole: Fragment<'s>, folded: &Folded<'s>, terms: Pairs<'_, Rule>) -> Parsed<Expr<'s>> {
    PRECEDENCE
        .map_primary(|pair| atom(whole, folded, pair))
        .map_prefix(|pair, inner| {
            let inner = Box::new(inner?);
            let source = whole.between(folded.matched(&pair), inner.source);
            Ok(Expr {
                source,
                kind: if pair.as_rule() == Rule::not { ExprKind::Not(inner) } else { ExprKind::Negate(inner) },
            })
        })
        .map_infix(|left, pair, right| {
            let sides = Box::new([left?, right?]);
            let source = whole.between(sides[0].source, sides[1].source);
            let kind = match pair.as_rule() {
                Rule::or => ExprKind::Or(sides),
                Rule::and => ExprKind::And(sides),
                _ => ExprKind::Binary(operator(pair.as_str()), sides),
            };
            Ok(Expr { source, kind })
        })
        .parse(terms)
}

fn atom<'s>(whole: Fragment<'s>, folded: &Folded<'s>, pair: Pair<'_, Rule>) -> Parsed<Expr<'s>> {
    let (source, text) = (folded.matched(&pair).trim(), pair.as_str());
    let kind = match pair.as_rule() {
        Rule::terms | Rule::waits => return tree(whole, folded, pair.into_inner()),
        Rule::truth => ExprKind::Truth(source.is("true")),
        Rule::gold => ExprKind::Gold,
        Rule::reference => ExprKind::Test(Test::Seen, source),
        Rule::name if text.bytes().all(|byte| byte.is_ascii_digit()) => {
            ExprKind::Number(text.parse().map_err(|_| {
                source
                    .error(Code::BadExpression, "this number is too large")
                    .help(format!("the largest is {}", i64::MAX))
            })?)
        }
        rule @ (Rule::switch | Rule::variable) => ExprKind::Numbered(Numbered {
            table: if rule == Rule::switch { Table::Switch } else { Table::Variable },
            id: pair.into_inner().as_str().parse().expect("the grammar allows nine digits"),
        }),
        Rule::test => {
            let mut parts = pair.into_inner().map(|part| folded.matched(&part));
            let (function, argument) = (parts.next().unwrap_or(source), parts.next().unwrap_or(source));
            let tests = [
                ("seen", Test::Seen),
                ("stage", Test::Stage),
                ("scene", Test::Scene),
                ("equipped", Test::Equipped),
                ("party", Test::Party),
                ("level", Test::Level),
            ];
            let test = tests.into_iter().find(|(name, _)| function.is(name)).map_or(Test::SelfSwitch, |(_, test)| test);
            ExprKind::Test(test, argument.trim())
        }
        _ => ExprKind::Name,
    };
    Ok(Expr { source, kind })
}

fn operator(symbol: &str) -> Operator {
    match symbol {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::Divide,
        "%" => Operator::Remainder,
        "==" | "===" => Operator::Equal,
        "!=" | "!==" | "≠" => Operator::NotEqual,
        "<" => Operator::Less,
        "<=" | "≤" => Operator::LessOrEqual,
        ">" => Operator::Greater,
        _ => Operator::GreaterOrEqual,
    }
}

/// Says, in a writer's words, why the text stops being an expression at byte `at`.
fn explain(source: Fragment<'_>, folded: &Folded<'_>, at: usize) -> Box<Diagnostic> {
    let text = &*folded.text;
    let count = |c| text.matches(c).count();
    let rest = text[at..].trim_start();
    let culprit = folded.typed(text.len() - rest.len()..text.len() - rest.trim_start_matches(|c| c != ' ').len());
    let (place, message, help) = if text.trim().is_empty() {
        (source, "an expression is missing here".into(), "write one, such as `gold >= 100`")
    } else if count('"') % 2 == 1 {
        (source, "a quote in this expression is never closed".into(), "add the closing `\"`")
    } else if count('(') != count(')') {
        (source, "the brackets in this expression do not pair up".into(), "give every `(` its `)`")
    } else if rest.is_empty() {
        (source, "this expression ends too soon".into(), "finish it, or remove its last operator")
    } else {
        let help = match rest.as_bytes()[0] {
            b'=' => "to compare, write `==`, `<=` or `>=`",
            b'&' | b',' => "to require both, write `and`",
            b'|' => "to allow either, write `or`",
            b'.' | b'\xE3' if text[..at].ends_with(|c: char| c.is_ascii_digit()) => "numbers are whole",
            b'.' | b'\xE3' => "to test a heading, write `seen(Body.heading)`",
            b'(' => {
                "the tests are `seen`, `stage`, `scene`, `equipped`, `self`, `party` and `level`; put other names with brackets in double quotes"
            }
            b'`' => "put one pair of backticks around the whole expression",
            _ => "join conditions with `and` or `or`, and put a name with punctuation or a keyword in double quotes",
        };
        (culprit, format!("`{culprit}` makes no sense at this point of the expression"), help)
    };
    place.error(Code::BadExpression, message).help(help).into()
}
