//! Names that Python code writes in strings.

use girder_model::{ExprId, SiteKind};

use super::{ATTRIBUTES, FIXTURES, Field, Kind, Lowering, Node, last_name};
use crate::syntax::Word;

/// With fewer parts, a dotted string is as likely a file's name as a definition's.
const PARTS_OF_A_PATH: usize = 3;

impl Lowering<'_, '_> {
    /// `"shop.pay.charge"` and `"shop.pay:charge"`, as settings and entry points name things.
    pub(super) fn path_in_string(&mut self, string: Node) {
        if let Some(path) =
            content(string).filter(|path| path.text.split(['.', ':']).nth(PARTS_OF_A_PATH - 1).is_some())
        {
            self.dotted_path(path);
        }
    }

    /// The strings that a call takes for names. `arguments` are the values of the call's own.
    pub(super) fn names_in_call(&mut self, call: Node, arguments: &[ExprId]) {
        let (Some(function), Some(list)) = (call.field(Field::Function), call.field(Field::Arguments)) else { return };
        let literal = |position| list.children().nth(position).and_then(content);
        let name = last_name(function);
        let takes_attribute = match name {
            "getattr" | "hasattr" | "setattr" | "delattr" => true,
            "object" => function.field_text(Field::Object).ends_with("patch"),
            _ => false,
        };
        match (name, literal(0), literal(1)) {
            ("usefixtures" | "getfixturevalue", ..) => {
                for fixture in list.children().filter_map(content) {
                    self.out.name_site(SiteKind::Value, fixture, FIXTURES);
                }
            }
            (_, None, Some(member)) if takes_attribute && is_identifier(member.text) => {
                self.out.member_site(SiteKind::Value, arguments[0], member, ATTRIBUTES);
            }
            ("patch" | "setattr" | "import_module" | "import_string", Some(path), _)
                if path.text.split(['.', ':']).count() < PARTS_OF_A_PATH =>
            {
                self.dotted_path(path);
            }
            _ => {}
        }
    }

    fn dotted_path(&mut self, path: Word) {
        let mut parts = path.text.split(['.', ':']);
        if !parts.clone().all(is_identifier) {
            return;
        }
        let Some((first, last)) = parts.next().zip(parts.next_back()) else { return };
        let module = self.out.import(first);
        let base = parts.fold(module, |base, part| self.out.member(base, part, ATTRIBUTES));
        let at = path.at + (path.text.len() - last.len()) as u32;
        self.out.member_site(SiteKind::Value, base, Word { text: last, at }, ATTRIBUTES);
    }
}

/// Of a string with no hole.
fn content(string: Node<'_>) -> Option<Word<'_>> {
    let is_plain = string.is(Kind::String) && string.child(Kind::Interpolation).is_none();
    string.child(Kind::StringContent).filter(|_| is_plain).map(Node::word)
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}
