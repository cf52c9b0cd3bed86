//! SQL: what its `CREATE` statements name, the columns of tables and the routines of packages.
//!
//! Dialects agree on how such a statement starts and on little else, so it is read from tokens and not with a grammar.
//!
//! Known gap: nothing is reported as a syntax error.

#[cfg(test)]
mod tests;
mod tokens;

use girder_model::{DefKind, Span};

use self::tokens::{Kind, Token, tokens};
use crate::Language;
use crate::builder::Builder;
use crate::outlines::{self, BULK_BYTES, Part};

const OBJECTS: [(&str, DefKind); 4] = [
    ("table view", DefKind::Table),
    ("function procedure proc trigger aggregate package event", DefKind::Function),
    ("type domain", DefKind::Alias),
    ("index sequence schema policy rule", DefKind::Key),
];
/// How many tokens may stand between `CREATE` and what it creates, as in `OR REPLACE DEFINER = a@b`.
const MAX_MODIFIERS: usize = 16;
const BEFORE_NAMES: &str = "if not exists concurrently nonconcurrently only body";
/// What starts an entry of a table that is no column.
const CONSTRAINTS: &str = "constraint primary foreign unique check exclude like fulltext spatial";
/// A file with fewer `CREATE`s than one in so many bytes is a dump of rows.
const BYTES_PER_DEFINITION: usize = 16 << 10;

pub(crate) static DIALECTS: &[&Language] = &[&Language {
    conventions: crate::patterns::sql::in_script,
    name: "sql",
    extensions: &["sql", "ddl", "psql", "pgsql", "mysql", "tsql"],
    is_bulk_data: |_, text| {
        text.len() > BULK_BYTES
            && text.to_ascii_lowercase().matches("create ").count() * BYTES_PER_DEFINITION < text.len()
    },
    lower,
    ..Language::BASIC
}];

fn lower(out: &mut Builder) {
    let tokens = tokens(out.text(), &mut out.facts.regions);
    let (mut parts, mut rest) = (Vec::new(), &tokens[..]);
    while let Some(first) = rest.first() {
        let mut length = 1;
        if let Some(head) = Head::of(rest) {
            length = if head.kind == DefKind::Function { routine_length(rest) } else { statement_length(rest) };
            parts.push(head.part(&rest[..length]));
        } else if first.is("alter") && rest.get(1).is_some_and(|next| next.is("table")) {
            length = statement_length(rest);
            parts.extend(added_columns(&rest[..length]));
        }
        rest = &rest[length..];
    }
    outlines::define(out, &parts);
}

/// The start of a `CREATE` statement.
struct Head<'s> {
    kind: DefKind,
    is_table: bool,
    is_package: bool,
    /// With its schema.
    path: Vec<&'s str>,
    /// In tokens.
    length: usize,
}

impl<'s> Head<'s> {
    fn of(tokens: &[Token<'s>]) -> Option<Self> {
        tokens.first().filter(|first| first.is("create"))?;
        let modifiers = tokens.iter().enumerate().skip(1).take(MAX_MODIFIERS);
        let mut modifiers =
            modifiers.take_while(|(_, it)| it.kind != Kind::Separator && !it.is("; , as on to for with create"));
        let (at, kind) =
            modifiers.find_map(|(at, it)| Some((at, OBJECTS.iter().find(|(words, _)| it.is(words))?.1)))?;
        let (path, length) = path_at(tokens, at + 1)?;
        // An index may have no name, a privilege has none, and `#rows` lasts only as long as its procedure.
        let is_named = !tokens[length - 1].is("on to") && !path[0].starts_with('#');
        is_named.then_some(Self {
            kind,
            is_table: tokens[at].is("table"),
            is_package: tokens[at].is("package"),
            path,
            length,
        })
    }

    fn part(&self, statement: &[Token]) -> Part {
        let mut part = named(&self.path, self.kind, extent(statement));
        let (head, rest) = statement.split_at(self.length.min(statement.len()));
        let list = bracketed(rest);
        match self.kind {
            DefKind::Function => part.signature = extent(&statement[..head.len() + list.len()]),
            DefKind::Key => {}
            _ => part.signature = extent(head),
        }
        if self.is_table && !list.is_empty() {
            let inside = &list[1..list.len() - usize::from(list[list.len() - 1].is(")"))];
            part.parts = entries(inside).filter_map(column).collect();
        } else if self.is_package {
            part.parts = routines(rest);
        }
        part
    }
}

/// A dotted name, and the position after it.
fn path_at<'s>(tokens: &[Token<'s>], from: usize) -> Option<(Vec<&'s str>, usize)> {
    let mut at = from + tokens.get(from..)?.iter().take_while(|it| it.is(BEFORE_NAMES)).count();
    let mut path = vec![tokens.get(at)?.name()?];
    while let Some(next) = tokens.get(at + 2).filter(|_| tokens[at + 1].is(".")).and_then(Token::name) {
        path.push(next);
        at += 2;
    }
    Some((path, at + 1))
}

fn named(path: &[&str], kind: DefKind, span: Span) -> Part {
    let (name, holders) = path.split_last().unwrap_or((&"", &[]));
    Part { holders: holders.iter().map(|&holder| holder.to_owned()).collect(), ..Part::new(name, kind, span) }
}

fn extent(tokens: &[Token]) -> Span {
    let ends = tokens.first().zip(tokens.last());
    ends.map_or_else(Span::default, |(first, last)| Span { start: first.span.start, end: last.span.end })
}

/// Some dialects need no semicolon, so the next statement that defines something ends one too.
fn statement_length(tokens: &[Token]) -> usize {
    let end = |at: usize| match &tokens[at..] {
        [first, ..] if first.is(";") => Some(at + 1),
        [first, second, ..] if first.is("alter") && second.is("table") || first.is("insert") && second.is("into") => {
            Some(at)
        }
        rest => (rest[0].kind == Kind::Separator || Head::of(rest).is_some()).then_some(at),
    };
    (1..tokens.len()).find_map(end).unwrap_or(tokens.len())
}

/// A routine ends with its batch, or if it is in none, at the first semicolon outside its blocks.
fn routine_length(tokens: &[Token]) -> usize {
    let (mut blocks, mut semicolon) = (0_usize, None);
    for (at, token) in tokens.iter().enumerate().skip(1) {
        if token.kind == Kind::Separator {
            return at;
        } else if let Some(next) = Head::of(&tokens[at..])
            && (next.kind == DefKind::Function || blocks == 0 && semicolon.is_some())
        {
            return semicolon.unwrap_or(at);
        } else if token.is(";") && blocks == 0 {
            semicolon = semicolon.or(Some(at + 1));
        }
        blocks = blocks.saturating_add_signed(block_nesting(tokens, at));
    }
    semicolon.unwrap_or(tokens.len())
}

/// Whether a token other than the first opens a block, closes one or does neither.
fn block_nesting(tokens: &[Token], at: usize) -> isize {
    let (last, token) = (&tokens[at - 1], &tokens[at]);
    let is_before = |words| tokens.get(at + 1).is_some_and(|next| next.is(words));
    let opens = token.is("begin case") && !last.is("end .") && !is_before("; tran transaction");
    let closes = token.is("end") && !last.is(".") && !is_before("if loop while repeat");
    isize::from(opens) - isize::from(closes)
}

/// Those that a package declares or defines, without the ones nested in them.
fn routines(mut rest: &[Token]) -> Vec<Part> {
    let mut parts = Vec::new();
    while let Some(start) = rest.iter().position(|token| token.is("function procedure")) {
        let routine;
        (routine, rest) = rest[start..].split_at(packaged_length(&rest[start..]));
        let Some(name) = routine.get(1).and_then(Token::name) else { continue };
        let signature = extent(&routine[..2 + bracketed(&routine[2..]).len()]);
        parts.push(Part { signature, ..Part::new(name, DefKind::Function, extent(routine)) });
    }
    parts
}

/// A declaration ends at its semicolon, and a definition at the one after its body.
fn packaged_length(tokens: &[Token]) -> usize {
    let (mut is_in_header, mut bodies_due, mut blocks, mut is_body) = (true, 0_usize, 0_usize, false);
    for (at, token) in tokens.iter().enumerate().skip(1) {
        if token.is(";") && bodies_due == 0 {
            return at + 1;
        }
        bodies_due += usize::from(is_in_header && token.is("is as"));
        is_in_header = token.is("function procedure") || is_in_header && !token.is("; is as");
        let nesting = block_nesting(tokens, at);
        // A `CASE` may also stand among the declarations.
        is_body = if blocks == 0 { token.is("begin") } else { is_body };
        blocks = blocks.saturating_add_signed(nesting);
        bodies_due = bodies_due.saturating_sub(usize::from(is_body && blocks == 0 && nesting < 0));
    }
    tokens.len()
}

fn nesting(token: &Token) -> isize {
    isize::from(token.is("(")) - isize::from(token.is(")"))
}

/// The brackets that the tokens start with, and what is in them.
fn bracketed<'t, 's>(tokens: &'t [Token<'s>]) -> &'t [Token<'s>] {
    if !tokens.first().is_some_and(|first| first.is("(")) {
        return &[];
    }
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += nesting(token);
        depth == 0
    };
    &tokens[..tokens.iter().position(closes).map_or(tokens.len(), |at| at + 1)]
}

/// Splits at the commas outside brackets, those of `STRUCT<a INT, b INT>` among them.
fn entries<'t, 's>(tokens: &'t [Token<'s>]) -> impl Iterator<Item = &'t [Token<'s>]> {
    let (mut depth, mut angles, mut follows_generic) = (0, 0_usize, false);
    tokens.split(move |token| {
        depth += nesting(token);
        angles = (angles + usize::from(follows_generic && token.is("<"))).saturating_sub(usize::from(token.is(">")));
        follows_generic = token.is("struct map array");
        depth == 0 && angles == 0 && token.is(", ;")
    })
}

fn column(entry: &[Token]) -> Option<Part> {
    let first = entry.first().filter(|first| !first.is(CONSTRAINTS))?;
    // `KEY by_name (name)` is an index, and `key VARCHAR(20)` a column.
    let list = entry.iter().take(3).position(|token| token.is("(")).and_then(|at| entry.get(at + 1));
    let lists_names =
        list.is_some_and(|it| !it.is("max") && !it.text.starts_with(|first: char| first.is_ascii_digit()));
    let is_index = first.is("key index") && lists_names;
    first.name().filter(|_| !is_index).map(|name| Part::new(name, DefKind::Field, extent(entry)))
}

/// Of an `ALTER TABLE` statement.
fn added_columns(statement: &[Token]) -> Vec<Part> {
    let Some((table, after)) = path_at(statement, 2) else { return Vec::new() };
    let added = |action: &[Token]| {
        action.first().filter(|first| first.is("add"))?;
        let entry = &action[action.iter().take_while(|it| it.is("add column if not exists")).count()..];
        let column = column(entry).filter(|_| !entry[0].is("default partition"))?;
        Some(named(&[&table[..], &[&column.name]].concat(), DefKind::Field, extent(action)))
    };
    let mut columns: Vec<Part> = entries(&statement[after..]).filter_map(added).collect();
    if let [only] = &mut columns[..] {
        (only.span, only.signature) = (extent(statement), extent(statement));
    }
    columns
}
