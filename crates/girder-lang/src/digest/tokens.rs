//! The leaves of a tree, less whatever formatters add, drop or swap.
//!
//! The rules go by the names of node kinds, which mean the same thing in all the grammars that ask for them.

use std::borrow::Cow;

use girder_model::{Region, RegionKinds, Span};
use tree_sitter::Tree;

use super::literals::{self, Quoting};
use super::node::{Lister, Node};
use super::{hash, imports};

pub(crate) struct Token {
    pub(crate) start: u32,
    pub(super) word: u64,
    pub(super) role: Role,
    /// How many operators, statements and blocks enclose it, which is all that parentheses and indentation mean.
    pub(super) depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Code,
    Text,
    /// A comment that a compiler or a test runner obeys.
    Directive,
    /// A run of imports, in any order.
    Imports,
}

/// A node that is yet to be read.
struct Step<'t> {
    node: Node<'t>,
    parent: Node<'t>,
    depth: u32,
    /// The kind of the sibling before it.
    after: &'t str,
    /// A token that stands for it, in place of its leaves.
    stand_in: Option<(u64, Role)>,
}

struct Reader<'t> {
    source: &'t str,
    has_formatter_rules: bool,
    lister: Lister<'t>,
    tokens: Vec<Token>,
    /// Adjacent pieces of text are one token, however they are cut up.
    text: Option<(Token, String)>,
}

pub(crate) fn tokens(tree: &Tree, source: &str, has_formatter_rules: bool) -> Vec<Token> {
    let mut reader = Reader { source, has_formatter_rules, lister: Lister::new(tree), tokens: Vec::new(), text: None };
    let root = tree.root_node().into();
    let mut pending = reader.inside(&Step { node: root, parent: root, depth: 0, after: "", stand_in: None });
    pending.reverse();
    while let Some(step) = pending.pop() {
        if !reader.read_whole(&step) {
            pending.extend(reader.inside(&step).into_iter().rev());
        }
    }
    reader.end_text();
    reader.tokens
}

/// For a language whose tokens say all, however they are laid out.
pub(crate) fn plain_tokens(text: &str, spans: impl Iterator<Item = Span>) -> Vec<Token> {
    let token = |span: Span| Token {
        start: span.start,
        word: hash(&*text[span.range()].replace('\r', "")),
        role: Role::Code,
        depth: 0,
    };
    let mut tokens = Vec::from_iter(spans.map(token));
    tokens.sort_by_key(|token| token.start);
    tokens
}

/// For a text that is not all code: the words outside its comments, each as deep as its line is indented.
pub(crate) fn words(text: &str, regions: &[Region]) -> Vec<Token> {
    let ignored = RegionKinds::COMMENT | RegionKinds::DOC_COMMENT | RegionKinds::OUTPUT;
    let is_comment = |region: &&Region| region.kinds.intersects(ignored);
    let (mut comments, mut tokens) = (regions.iter().filter(is_comment).peekable(), Vec::new());
    for line in text.lines() {
        let depth = (line.len() - line.trim_start().len()) as u32;
        for word in line.split_whitespace() {
            let start = (word.as_ptr().addr() - text.as_ptr().addr()) as u32;
            let end = start + word.len() as u32;
            while comments.next_if(|comment| comment.span.end <= start).is_some() {}
            if !comments.peek().is_some_and(|comment| comment.span.start <= start && end <= comment.span.end) {
                tokens.push(Token { start, word: hash(word), role: Role::Code, depth });
            }
        }
    }
    tokens
}

impl<'t> Reader<'t> {
    fn written(&self, node: Node) -> &'t str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn push(&mut self, step: &Step, word: u64, role: Role) {
        self.end_text();
        self.tokens.push(Token { start: step.node.start_byte() as u32, word, role, depth: step.depth });
    }

    fn push_code(&mut self, step: &Step, word: &str) {
        let word = if word.contains('\r') { Cow::Owned(word.replace("\r\n", "\n")) } else { word.into() };
        self.push(step, hash(&*word), Role::Code);
    }

    fn push_text(&mut self, step: &Step, piece: &str) {
        let token = Token { start: step.node.start_byte() as u32, word: 0, role: Role::Text, depth: step.depth };
        self.text.get_or_insert((token, String::new())).1.push_str(piece);
    }

    fn end_text(&mut self) {
        self.tokens.extend(self.text.take().map(|(token, text)| Token { word: hash(&*text), ..token }));
    }

    /// False if the node's children are to be read instead.
    fn read_whole(&mut self, step: &Step) -> bool {
        let (node, written) = (step.node, self.written(step.node));
        if let Some((word, role)) = step.stand_in {
            self.push(step, word, role);
            return true;
        }
        match if node.is_named() && self.has_formatter_rules { node.kind() } else { "" } {
            "string" if node.child(0).is_some_and(|first| first.kind() == "string_start") => return false,
            "string" if !written.starts_with(['"', '\'']) => self.push_code(step, written),
            "string" => {
                let content = Quoting::default().content(written.get(1..written.len().max(1) - 1).unwrap_or(written));
                let is_key = ["key", "name"].iter().any(|field| step.parent.child_by_field_name(field) == Some(*node));
                if is_key { self.push_code(step, &content) } else { self.push_text(step, &content) }
            }
            "string_start" => self.push_text(step, Quoting::of(written).mark),
            "string_end" => self.push_text(step, ""),
            "string_content" => self.push_text(step, &Quoting::of(self.written(step.parent)).content(written)),
            "jsx_text" | "html_character_reference" => match literals::markup_text(written) {
                text if text.is_empty() => {}
                text => self.push_text(step, &text),
            },
            "jsx_expression" if matches!(written, "{\" \"}" | "{' '}") => self.push_text(step, " "),
            // `{x = }` prints its own spaces, and the text between the parts of the others is no node.
            "interpolation" if node.children(&mut node.walk()).any(|it| it.kind() == "=") => {
                self.push_code(step, written);
            }
            "format_specifier" => self.push_code(step, written),
            kind if kind.ends_with("string_literal") => self.push_code(step, written),
            // White space in a string may be no node's.
            _ if !self.has_formatter_rules && node.is_named() && is_quoted(node.kind()) => {
                self.push_code(step, written)
            }
            _ if node.child_count() > 0 => return false,
            kind => self.push_code(step, &literals::number(kind, written).map_or(Cow::Borrowed(written), Cow::Owned)),
        }
        true
    }

    /// The children that count.
    fn inside(&mut self, step: &Step<'t>) -> Vec<Step<'t>> {
        let all = self.lister.parts(step.node);
        let is_code = |node: &Node| !is_comment(*node) && !node.byte_range().is_empty() && !self.is_inert(*node);
        let code: Vec<Node> = all.iter().copied().filter(is_code).collect();
        let commas = code.iter().filter(|node| node.kind() == ",").count();
        let depth = step.depth + u32::from(groups(step, &code));
        let child = |node, after, stand_in| Step { node, parent: step.node, depth, after, stand_in };

        let directives = literals::directives(&all, self.source).into_iter();
        let mut steps: Vec<_> = directives.map(|(node, word)| child(node, "", Some((word, Role::Directive)))).collect();
        steps.extend(self.unclaimed_text(step.node, &all).map(|word| child(step.node, "", Some((word, Role::Text)))));
        let mut position = 0;
        let mut counter = literals::Counter::default();
        while let Some(&node) = code.get(position) {
            if let Some((length, word)) =
                self.has_formatter_rules.then(|| imports::run(&code, position, self.source)).flatten()
            {
                steps.push(child(node, "", Some((word, Role::Imports))));
                position += length;
                continue;
            }
            let after = position.checked_sub(1).map_or("", |previous| code[previous].kind());
            if node.kind() == "const_spec" {
                steps.extend(counter.next(node, self.source).map(|word| child(node, "", Some((word, Role::Code)))));
            }
            let next = code.get(position + 1).map_or("", Node::kind);
            if node.is_named()
                || !self.has_formatter_rules
                || !is_optional(node.kind(), [after, next], step, &code, commas)
            {
                steps.push(child(node, after, None));
            }
            position += 1;
        }
        steps.sort_by_key(|step| step.node.start_byte());
        steps
    }

    /// What a node has between its children, which some grammars give no node to.
    fn unclaimed_text(&self, node: Node, parts: &[Node]) -> Option<u64> {
        let starts = std::iter::once(node.start_byte()).chain(parts.iter().map(|part| part.end_byte()));
        let ends = parts.iter().map(|part| part.start_byte()).chain([node.end_byte()]);
        let gaps = starts.zip(ends).filter_map(|(start, end)| self.source.get(start..end));
        let is_text = |gap: &&str| gap.contains(|it: char| !it.is_whitespace() && it != ';' && it != '\\');
        gaps.filter(is_text).fold(None, |sum, gap| Some(hash((sum, gap.replace("\r\n", "\n").trim_matches('\n')))))
    }

    /// A docstring, or something else that does nothing.
    fn is_inert(&self, node: Node) -> bool {
        let is_plain_string = |string: tree_sitter::Node| {
            string.child(0).is_some_and(|first| first.kind() == "string_start")
                && !string.children(&mut string.walk()).any(|part| part.kind() == "interpolation")
        };
        match node.kind() {
            "line_continuation" | "\n" | "\0" => true,
            "expression_statement" => node.child_count() == 1 && node.child(0).is_some_and(is_plain_string),
            _ => false,
        }
    }
}

pub(super) fn is_comment(node: Node) -> bool {
    node.kind().ends_with("comment")
}

fn is_quoted(kind: &str) -> bool {
    ["string", "heredoc", "regex", "sigil", "char"].iter().any(|word| kind.contains(word))
}

fn is_tuple(kind: &str) -> bool {
    matches!(kind, "tuple" | "tuple_pattern" | "expression_list" | "pattern_list")
}

/// Braces around the body of a closure or of a match arm, which come and go with the length of the line.
fn is_wrapper(step: &Step) -> bool {
    step.node.kind() == "block" && matches!(step.parent.kind(), "closure_expression" | "match_arm")
}

/// Whether a node's leaves lie one level deeper than those around it.
fn groups(step: &Step, children: &[Node]) -> bool {
    match step.node.kind() {
        "parenthesized_expression" | "parenthesized_type" | "expression_statement" | "empty_statement" => false,
        "block" => !is_wrapper(step),
        "union_type" | "intersection_type" => children.len() > 2,
        "await" | "yield" | "lambda" | "arrow_function" | "list_splat" | "dictionary_splat" | "match_arm" => true,
        "else_clause" | "except_clause" | "finally_clause" => true,
        // An annotation in parentheses parses as one of these, and without them as a type.
        "subscript" | "attribute" => true,
        "tuple_pattern" if children.len() == 3 => false,
        kind if is_tuple(kind) => step.parent.kind() != "with_item",
        kind => ["_expression", "_operator", "_statement", "_type"].iter().any(|ending| kind.ends_with(ending)),
    }
}

/// Takes a sign, the kinds on either side of it, the node that it is in, and that node's children.
fn is_optional(sign: &str, [after, next]: [&str; 2], around: &Step, children: &[Node], commas: usize) -> bool {
    let (kind, outer) = (around.node.kind(), around.parent.kind());
    match sign {
        "(" | ")" => match kind {
            "parenthesized_expression" => !children.get(1).is_some_and(|&inner| needs_parentheses(inner, outer)),
            "parenthesized_type" | "with_clause" => true,
            "formal_parameters" => outer == "arrow_function",
            "parameter_list" => around.parent.child_by_field_name("result") == Some(*around.node),
            "arguments" | "argument_list" => {
                children.len() == 2 && matches!(outer, "new_expression" | "class_definition")
            }
            _ => is_tuple(kind) && children.len() > 2,
        },
        "{" | "}" => is_wrapper(around),
        "|" | "&" => after.is_empty() && matches!(kind, "union_type" | "intersection_type"),
        ";" => match kind {
            "token_tree" | "array_expression" | "array_type" | "for_statement" | "for_clause" => false,
            "empty_statement" => outer != "for_statement",
            // At the end of a block it decides the block's value, unless control never gets there.
            "expression_statement" if outer == "block" => {
                matches!(after, "return_expression" | "break_expression" | "continue_expression")
            }
            _ => true,
        },
        "," => match kind {
            "field_declaration_list" | "enum_variant_list" | "enum_body" | "object_type" | "interface_body" => true,
            "match_arm" | "match_block" => true,
            _ if !matches!(next, "" | ")" | "]" | "}" | ">") || after == "," => false,
            _ if commas > 1 => true,
            // A lone comma makes a tuple of one.
            "token_tree" => next != ")" || matches!(around.after, "identifier" | "!" | ">"),
            "tuple_expression" | "subscript" => false,
            "tuple_type" => next == "]",
            _ => !is_tuple(kind) || outer == "with_item",
        },
        _ => false,
    }
}

/// `(a.f)()` calls a field and not a method, and `(a?.b).c` throws where `a?.b.c` does not.
fn needs_parentheses(inner: Node, outer: &str) -> bool {
    match outer {
        "call_expression" if inner.kind() == "field_expression" => true,
        "call_expression" | "member_expression" => inner.child_by_field_name("optional_chain").is_some(),
        _ => false,
    }
}
