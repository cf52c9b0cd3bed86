//! Hashes of definitions that comments and formatting do not change.

use std::hash::{Hash, Hasher};

use girder_model::{Definition, Outline};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// An outline with hashes that ignore comments and formatting, for comparing two versions of a file.
pub struct Digested {
    pub outline: Outline,
    /// By `DefId`.
    pub digests: Vec<Digest>,
    /// Of the code outside every definition.
    pub top_level: u64,
    /// The text was refused, so its outline is empty and broken from the first line.
    pub is_too_complex: bool,
}

impl Digested {
    pub(crate) fn too_complex() -> Self {
        let outline = Outline { broken_lines: vec![1], ..Outline::default() };
        Self { outline, digests: Vec::new(), top_level: 0, is_too_complex: true }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest {
    /// Of the header, without the name.
    pub signature: u64,
    /// Of the rest, without the name and without nested definitions.
    pub body: u64,
}

pub(crate) struct Token {
    start: u32,
    hash: u64,
    /// How many blocks enclose it, which is all that indentation means.
    blocks: u32,
}

/// The leaves of a tree, less those that formatters add, drop or swap.
pub(crate) fn tokens(tree: &tree_sitter::Tree, text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut cursor = tree.walk();
    let mut ancestors: Vec<&str> = Vec::new();
    let (mut blocks, mut follows_comma) = (0, false);
    loop {
        let node = cursor.node();
        let kind = node.kind();
        let is_trivia = kind.ends_with("comment") || kind == "line_continuation";
        // A string is one token: the text between its escapes may be no node, and an escaped CRLF is cut in two.
        let is_text = kind.ends_with("_content") || kind.ends_with("string_literal");
        if !is_trivia && !is_text && cursor.goto_first_child() {
            blocks += u32::from(kind == "block");
            ancestors.push(kind);
            continue;
        }
        let word = text.get(node.byte_range()).unwrap_or_default();
        let parent = ancestors.last().copied().unwrap_or_default();
        let is_optional = match word {
            "" | "\n" | "\"" | "'" => !kind.ends_with("_content") && !kind.ends_with("_fragment"),
            "(" | ")" => parent == "parenthesized_expression" || parent.starts_with("import"),
            ";" => !matches!(parent, "token_tree" | "array_expression" | "for_statement" | "for_clause"),
            _ => is_trivia,
        };
        if !is_optional {
            if follows_comma && matches!(word, ")" | "]" | "}" | ">") && !parent.starts_with("tuple") {
                tokens.pop();
            }
            follows_comma = word == "," && !node.is_named();
            let hash = word.lines().fold(0, |hash: u64, line| hash.rotate_left(7) ^ xxh3_64(line.as_bytes()));
            tokens.push(Token { start: node.start_byte() as u32, hash, blocks });
        }
        while !cursor.goto_next_sibling() {
            let Some(left) = ancestors.pop() else { return tokens };
            blocks -= u32::from(left == "block");
            cursor.goto_parent();
        }
    }
}

struct Hashes {
    signature: Xxh3Default,
    body: Xxh3Default,
    outer_blocks: Option<u32>,
}

impl Hashes {
    fn new() -> Self {
        Self { signature: Xxh3Default::new(), body: Xxh3Default::new(), outer_blocks: None }
    }

    fn add(&mut self, token: &Token, definition: Option<&Definition>) {
        let depth = token.blocks.wrapping_sub(*self.outer_blocks.get_or_insert(token.blocks));
        match definition {
            Some(one) if one.doc.contains(token.start) || token.hash == xxh3_64(one.name.as_bytes()) => {}
            Some(one) if one.signature.contains(token.start) => token.hash.hash(&mut self.signature),
            _ => (token.hash, depth).hash(&mut self.body),
        }
    }
}

pub(crate) fn digest(outline: Outline, tokens: &[Token]) -> Digested {
    let definitions = &outline.definitions;
    let mut digests = vec![Digest::default(); definitions.len()];
    let mut top_level = Hashes::new();
    let mut open: Vec<(usize, Hashes)> = Vec::new();
    let mut close = |(index, hashes): (usize, Hashes)| {
        digests[index] = Digest { signature: hashes.signature.finish(), body: hashes.body.finish() };
    };
    let mut next = 0;
    for token in tokens {
        while let Some(ended) = open.pop_if(|(index, _)| definitions[*index].span.end <= token.start) {
            close(ended);
        }
        while definitions.get(next).is_some_and(|definition| definition.span.start <= token.start) {
            open.push((next, Hashes::new()));
            next += 1;
        }
        let Some(&(innermost, _)) = open.last() else {
            top_level.add(token, None);
            continue;
        };
        // Names declared by one statement share its text, and a function that sets a field does not lose the statement.
        let shared = definitions[innermost].span;
        let mut is_field = false;
        for (index, hashes) in open.iter_mut().rev() {
            let definition = &definitions[*index];
            if definition.span != shared && !(is_field && definition.kind.is_function()) {
                break;
            }
            is_field = definition.kind == girder_model::DefKind::Field;
            hashes.add(token, Some(definition));
        }
    }
    open.into_iter().for_each(close);
    Digested { digests, top_level: top_level.body.finish(), outline, is_too_complex: false }
}
