//! Calls, their arguments and their literals, read from a text whose strings and comments are known.

use std::cell::OnceCell;

use girder_model::{Definition, Facts, Outline, Region, SiteKind};
use rustc_hash::FxHashMap;

use super::{Handler, Router};
use crate::Words;
use crate::masked::{STRING, masked};

/// Calls that give their first argument back, filled in or parsed.
const WRAPPERS: Words = Words("format Sprintf create parse URL URI from String of");
/// How far type arguments may run, and how many steps of a chain or of nested wrappers are followed.
const TYPE_ARGUMENT_BYTES: usize = 200;
const MAX_STEPS: usize = 256;

pub(crate) struct Code<'a> {
    pub(crate) path: &'a str,
    pub(crate) text: &'a str,
    pub(crate) outline: &'a Outline,
    facts: &'a Facts,
    masked: OnceCell<String>,
    /// Each bracket's other half.
    partners: OnceCell<FxHashMap<usize, usize>>,
    constants: OnceCell<FxHashMap<String, usize>>,
}

/// A stretch of code, such as one argument.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'c> {
    code: &'c Code<'c>,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

/// A name with whatever is in the round brackets after it.
#[derive(Clone, Copy)]
pub(crate) struct Call<'c> {
    pub(crate) name: &'c str,
    pub(crate) at: usize,
    pub(crate) inside: Piece<'c>,
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

impl<'a> Code<'a> {
    pub(crate) fn new(path: &'a str, text: &'a str, outline: &'a Outline, facts: &'a Facts) -> Self {
        let (masked, partners, constants) = Default::default();
        Self { path, text, outline, facts, masked, partners, constants }
    }

    pub(crate) fn regions(&self) -> &[Region] {
        &self.facts.regions
    }

    pub(crate) fn masked(&self) -> &str {
        self.masked.get_or_init(|| masked(self.text, &self.facts.regions))
    }

    /// The first of some packages that is a part of something that the file imports.
    pub(crate) fn imports(&self, packages: Words) -> Option<&'static str> {
        let imports = self.facts.sites.iter().filter(|site| site.kind == SiteKind::Import);
        let parts = imports.flat_map(|site| self.facts.names.get(site.name).text.split(['.', '/', ':', '@']));
        packages.iter().find(|package| parts.clone().any(|part| part == *package))
    }

    /// Every place in code where one of the names stands.
    pub(crate) fn words(&self, names: Words) -> impl Iterator<Item = Piece<'_>> {
        let mut found: Vec<Piece> = Vec::new();
        for name in names.iter() {
            let whole = |&at: &usize| {
                !self.text[..at].ends_with(is_in_name) && !self.text[at + name.len()..].starts_with(is_in_name)
            };
            let places = memchr::memmem::find_iter(self.text.as_bytes(), name).filter(whole);
            found.extend(places.map(|at| self.piece(at, at + name.len())).filter(|word| word.code() == name));
        }
        found.sort_unstable_by_key(|word| word.start);
        found.into_iter()
    }

    pub(crate) fn calls(&self, names: Words) -> impl Iterator<Item = Call<'_>> {
        self.words(names).filter_map(Piece::as_callee)
    }

    /// The definition that a decorator, an annotation or an attribute at an offset stands before.
    pub(crate) fn decorated(&self, offset: usize) -> Option<&'a Definition> {
        let all = &self.outline.definitions;
        let last = all[..all.partition_point(|it| it.span.start as usize <= offset)].last();
        let around = std::iter::successors(last, |it| Some(&all[it.parent?.index()]));
        around.take(MAX_STEPS).find(|it| it.span.contains(offset as u32)).filter(|it| offset < it.name_offset as usize)
    }

    /// The innermost function around an offset, as the router that it returns.
    pub(crate) fn function_around(&self, offset: usize) -> Option<Router> {
        let all = &self.outline.definitions;
        let last = all[..all.partition_point(|it| it.span.start as usize <= offset)].last();
        let mut around = std::iter::successors(last, |it| Some(&all[it.parent?.index()]));
        around.find(|it| it.kind.is_function() && it.span.contains(offset as u32)).map(Router::of)
    }

    pub(crate) fn parent_of(&self, definition: &Definition) -> Option<&'a Definition> {
        Some(&self.outline.definitions[definition.parent?.index()])
    }

    /// A string with those that are joined to it.
    pub(crate) fn strings_from(&self, start: usize) -> Piece<'_> {
        let (code, mut at, mut end, mut is_joined) = (self.masked().as_bytes(), start, start, true);
        while let Some(&byte) = code.get(at) {
            match byte {
                STRING => (end, is_joined) = (at + 1, false),
                b'$' | b'{' if end == at => {
                    at = self.partner(at + usize::from(byte == b'$')).unwrap_or(at);
                    end = at + 1;
                }
                b'+' => is_joined = true,
                b'(' | b'[' if is_joined => at = self.partner(at).unwrap_or(at),
                _ if byte.is_ascii_whitespace() || byte == b'\\' => {}
                _ if is_joined && (byte.is_ascii_alphanumeric() || b"_.".contains(&byte)) => end = at + 1,
                _ => break,
            }
            at += 1;
        }
        self.piece(start, end)
    }

    fn piece(&self, start: usize, end: usize) -> Piece<'_> {
        let written = self.masked().get(start..end).unwrap_or_default();
        let start = start + written.len() - written.trim_start().len();
        Piece { code: self, start, end: start + written.trim().len() }
    }

    fn partner(&self, bracket: usize) -> Option<usize> {
        let pair = || {
            let (code, mut open, mut partners) = (self.masked().as_bytes(), Vec::new(), FxHashMap::default());
            for (at, &byte) in code.iter().enumerate() {
                let is_character = at > 0 && code[at - 1] == b'\'' && code.get(at + 1) == Some(&b'\'');
                match byte {
                    _ if is_character => {}
                    b'(' | b'[' | b'{' => open.push(at),
                    b')' | b']' | b'}' => partners.extend(open.pop().into_iter().flat_map(|it| [(it, at), (at, it)])),
                    _ => {}
                }
            }
            partners
        };
        self.partners.get_or_init(pair).get(&bracket).copied()
    }

    /// The value of a constant of this file, as it is written.
    fn constant(&self, name: &str) -> Option<Piece<'_>> {
        let all =
            self.outline.definitions.iter().zip(0..).filter(|(it, _)| !it.kind.is_function() && !it.kind.is_type());
        let named = || {
            all.filter(|(it, _)| it.name.starts_with(char::is_uppercase))
                .map(|(it, at)| (it.name.clone(), at))
                .collect()
        };
        let definition = &self.outline.definitions[*self.constants.get_or_init(named).get(name)?];
        let after = self.piece(definition.name_offset as usize, definition.span.end as usize);
        let value = self.piece(after.start + after.code().find('=')? + 1, after.end);
        let length = value.code().trim_end_matches([';', ',']).len();
        Some(self.piece(value.start, value.start + length)).filter(|it| it.code().bytes().all(|byte| byte == STRING))
    }
}

impl Router {
    pub(crate) fn of(definition: &Definition) -> Self {
        Self::Named { offset: definition.name_offset, name: definition.name.clone() }
    }
}

impl<'c> Piece<'c> {
    /// With its strings and comments masked.
    pub(crate) fn code(self) -> &'c str {
        self.code.masked().get(self.start..self.end).unwrap_or_default()
    }

    pub(crate) fn before(self) -> &'c str {
        self.code.masked()[..self.start].trim_end()
    }

    pub(crate) fn after(self) -> &'c str {
        self.code.masked()[self.end..].trim_start()
    }

    /// What is in the brackets that follow.
    pub(crate) fn bracketed(self, open: char) -> Option<Self> {
        let at = self.code.text.len() - self.after().len();
        let close = self.code.partner(at).filter(|_| self.after().starts_with(open))?;
        Some(self.code.piece(at + 1, close))
    }

    /// What is in the brackets that end a text of the file's start.
    pub(crate) fn bracketed_before(self, before: &str) -> Option<Self> {
        let close = before.len().checked_sub(1)?;
        Some(self.code.piece(self.code.partner(close).filter(|&open| open < close)? + 1, close))
    }

    /// The name after the dot that follows.
    pub(crate) fn member(self) -> Option<Self> {
        let rest = self.after().trim_start_matches('?').strip_prefix('.')?.trim_start();
        let start = self.code.text.len() - rest.len();
        Some(self.code.piece(start, start + rest.len() - rest.trim_start_matches(is_in_name).len()))
    }

    pub(crate) fn as_callee(self) -> Option<Call<'c>> {
        let mut rest = self.after().trim_start_matches(['!', ':']);
        if rest.starts_with('<') {
            rest = &rest[rest[..rest.floor_char_boundary(TYPE_ARGUMENT_BYTES)].find(">(")? + 1..];
        }
        let open = self.code.text.len() - rest.len();
        let close = self.code.partner(open).filter(|_| rest.starts_with('('))?;
        Some(Call { name: self.code(), at: self.start, inside: Piece { start: open + 1, end: close, ..self } })
    }

    /// The parts between a sign, where it is in no bracket.
    pub(crate) fn split(self, sign: u8) -> Vec<Self> {
        let (code, mut parts, mut from, mut at) = (self.code.masked().as_bytes(), Vec::new(), self.start, self.start);
        while at < self.end {
            if code[at] == sign {
                parts.push(self.code.piece(from, at));
                from = at + 1;
            } else if b"([{".contains(&code[at]) {
                at = self.code.partner(at).unwrap_or(at);
            }
            at += 1;
        }
        parts.push(self.code.piece(from, self.end));
        parts.retain(|part| part.start < part.end);
        parts
    }

    /// The elements of a list, a tuple or an object; anything else by itself.
    pub(crate) fn elements(self) -> Vec<Self> {
        match self.bracketed_before(&self.code.masked()[..self.end]) {
            Some(inside) if self.code().starts_with(['(', '[', '{']) => inside.split(b','),
            _ => vec![self],
        }
    }

    /// The value, if this is `name=value` or `name: value`.
    pub(crate) fn value_of(self, name: &str) -> Option<Self> {
        let written = self.code.text[self.start..self.end].trim_start_matches(['"', '\'']);
        let rest = written.strip_prefix(name)?.trim_start_matches(['"', '\'']).trim_start();
        let value = rest.strip_prefix(['=', ':']).filter(|value| !value.starts_with(['=', ':', '>']))?;
        Some(self.code.piece(self.end - value.len(), self.end))
    }

    fn is_keyword_argument(self) -> bool {
        let rest = self.code().trim_start_matches(is_in_name).trim_start();
        rest.strip_prefix('=').is_some_and(|value| !value.starts_with(['=', '>']))
    }

    /// The text that it makes, with `{}` for what is computed. None if all of it is.
    pub(crate) fn literal(self) -> Option<String> {
        let parts: Vec<_> = self.split(b'+').into_iter().map(Self::text_of_operand).collect();
        parts.iter().any(Option::is_some).then(|| parts.iter().map(|part| part.as_deref().unwrap_or("{}")).collect())
    }

    fn text_of_operand(self) -> Option<String> {
        let mut operand = self.code.constant(self.last_name()?.code()).unwrap_or(self);
        for _ in 0..MAX_STEPS {
            if operand.code().starts_with(STRING as char) {
                return Some(operand.content());
            }
            let callee = self.code.piece(operand.start, operand.start + operand.code().find('(')?);
            let name = self.code.piece(callee.start, callee.start + callee.code().trim_end_matches('!').len());
            operand = name.last_name().filter(|name| WRAPPERS.contains(name.code()))?.as_callee()?.argument(0)?;
        }
        None
    }

    /// Of the strings that it starts with, which may stand side by side and have holes.
    fn content(self) -> String {
        let (code, mut content, mut at, mut is_open) = (self.code.masked(), String::new(), self.start, false);
        while at < self.end {
            let run = code[at..self.end].bytes().take_while(|&byte| byte == STRING).count();
            let hole = at + run + usize::from(code[at + run..].starts_with('$'));
            let hole_end =
                self.code.partner(hole).filter(|_| run > 0 || is_open).filter(|_| code[hole..].starts_with('{'));
            let mut written = &self.code.text[at..at + run];
            if !is_open {
                let quoted = written.trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || letter == '#');
                let quote = quoted.get(..1).unwrap_or_default();
                written = quoted.strip_prefix(&quote.repeat(3)).or(quoted.get(1..)).unwrap_or_default();
            }
            is_open = hole_end.is_some_and(|end| end < self.end);
            if let Some(end) = hole_end.filter(|_| is_open) {
                content.extend([written, "{}"]);
                at = end + 1;
                continue;
            }
            let closed = written.trim_end_matches('#');
            content += closed.chars().next_back().map_or("", |quote| closed.trim_end_matches(quote));
            let rest = code[at + run..self.end].trim_start_matches(|it: char| it.is_whitespace() || it == '\\');
            at = if rest.starts_with(STRING as char) { self.end - rest.len() } else { self.end };
        }
        content.replace("\\n", " ")
    }

    /// The name that it ends with, which is empty if it ends otherwise.
    pub(crate) fn last_name(self) -> Option<Self> {
        let start = self.start + self.code().trim_end_matches(is_in_name).len();
        (self.start < self.end).then(|| self.code.piece(start, self.end))
    }

    /// The call that it ends with.
    pub(crate) fn last_call(self) -> Option<Call<'c>> {
        let close = self.end.checked_sub(1).filter(|_| self.code().ends_with(')'))?;
        let callee = self.code.piece(self.start, self.code.partner(close)?.max(self.start));
        callee.last_name().filter(|name| name.start < name.end)?.as_callee()
    }

    pub(crate) fn is_closure(self) -> bool {
        let first = self.code().split(|letter| !is_in_name(letter)).next().unwrap_or_default();
        Words("function func lambda async move").contains(first)
            || self.code().starts_with('|')
            || self.split(b'>').first().is_some_and(|head| head.code().ends_with(['=', '-']))
    }

    /// What it names, or else the closure that it is. Through `wrap(handler)`, that handler.
    pub(crate) fn handler(self) -> Option<Handler> {
        let mut piece = self;
        for _ in 0..MAX_STEPS {
            if piece.is_closure() {
                return Some(Handler::Inline(piece.start as u32));
            }
            let Some(call) = piece.last_call() else {
                return piece.last_name().filter(|it| it.start < it.end).map(|it| Handler::Named(it.start as u32));
            };
            let is_code = |argument: &Piece| !argument.code().starts_with(STRING as char);
            piece = match call.arguments().last().copied().filter(is_code) {
                _ if matches!(call.name, "as_view" | "bind") => call.receiver()?,
                Some(wrapped) => wrapped,
                None => return Some(Handler::Named(call.at as u32)),
            };
        }
        None
    }

    /// The router that it names, or that the call at its end makes.
    pub(crate) fn router(self) -> Option<Router> {
        let name = self.last_name().filter(|name| name.start < name.end);
        let named = name.map(|name| Router::Named { offset: name.start as u32, name: name.code().to_owned() });
        named.or_else(|| self.last_call().map(|call| Router::Made(call.at as u32)))
    }
}

impl<'c> Call<'c> {
    pub(crate) fn word(&self) -> Piece<'c> {
        Piece { start: self.at, end: self.at + self.name.len(), ..self.inside }
    }

    /// The positional ones.
    pub(crate) fn arguments(&self) -> Vec<Piece<'c>> {
        self.inside.split(b',').into_iter().filter(|argument| !argument.is_keyword_argument()).collect()
    }

    pub(crate) fn argument(&self, position: usize) -> Option<Piece<'c>> {
        self.arguments().get(position).copied()
    }

    pub(crate) fn literal(&self, position: usize) -> Option<String> {
        self.argument(position)?.literal()
    }

    /// A named argument, or an entry of an argument that is an object.
    pub(crate) fn option(&self, name: &str) -> Option<Piece<'c>> {
        let entries = |it: Piece<'c>| if it.code().starts_with('{') { it.elements() } else { vec![it] };
        self.inside.split(b',').into_iter().flat_map(entries).find_map(|entry| entry.value_of(name))
    }

    /// The last step of what it is called on: a name, or a call.
    pub(crate) fn receiver(&self) -> Option<Piece<'c>> {
        let code = self.inside.code;
        let before = self.word().before();
        let before = before.strip_suffix('.').or(before.strip_suffix("::"))?.trim_end_matches(['?', '!']).trim_end();
        let called = before.ends_with(')').then(|| code.partner(before.len() - 1)).flatten();
        let start = before[..called.unwrap_or(before.len())].trim_end_matches(is_in_name).len();
        Some(code.piece(start, before.len()))
    }

    /// The name of the receiver, or of the call that is; empty if there is none.
    pub(crate) fn receiver_name(&self) -> &'c str {
        self.receiver().and_then(|it| it.code().split('(').next()).unwrap_or_default()
    }

    /// This call, and those that it is chained to, going back.
    pub(crate) fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |call| call.receiver()?.last_call()).take(MAX_STEPS)
    }

    /// The calls that are chained to this one.
    pub(crate) fn followers(self) -> impl Iterator<Item = Self> {
        let next = |call: &Self| Piece { end: call.inside.end + 1, ..call.inside }.member()?.as_callee();
        std::iter::successors(next(&self), next).take(MAX_STEPS)
    }

    /// The whole expression, from the first name of its chain.
    pub(crate) fn whole(&self) -> Piece<'c> {
        let first = self.chain().last().unwrap_or(*self);
        let before = &self.inside.code.masked()[..first.receiver().map_or(first.at, |receiver| receiver.start)];
        let start = before.trim_end_matches(|letter| is_in_name(letter) || matches!(letter, '.' | ':')).len();
        Piece { start, end: self.inside.end + 1, ..self.inside }
    }

    /// Whether it follows an `@` or opens a `#[`.
    pub(crate) fn is_decorator(&self) -> bool {
        self.whole().before().ends_with('@') || self.whole().before().ends_with("#[")
    }

    /// The variable that its chain is assigned to.
    pub(crate) fn assigned(&self) -> Option<Router> {
        let before = self.whole().before().trim_end_matches("new").trim_end().strip_suffix('=')?;
        let before = before.trim_end_matches(':');
        let statement = before.trim_end_matches(|letter| !matches!(letter, '\n' | ';' | '{' | '(')).len();
        let name_end = before[statement..].find(':').map_or(before.len(), |annotation| statement + annotation);
        self.inside.code.piece(statement, name_end).router()
    }
}
