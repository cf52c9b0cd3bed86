//! What the attributes before an item say of it.

use girder_model::{DefFlags, Span};

use super::{Field, Kind, Node, last_name};

/// These change nothing about who uses an item.
const INERT: &[&str] = &[
    "allow",
    "cfg",
    "cfg_attr",
    "cold",
    "deny",
    "deprecated",
    "derive",
    "doc",
    "expect",
    "forbid",
    "ignore",
    "inline",
    "macro_export",
    "macro_use",
    "must_use",
    "non_exhaustive",
    "repr",
    "should_panic",
    "track_caller",
    "warn",
];

#[derive(Default)]
pub(super) struct Attributes<'t> {
    items: Vec<Node<'t>>,
}

impl<'t> Attributes<'t> {
    pub(super) fn push(&mut self, item: Node<'t>) {
        self.items.push(item);
    }

    pub(super) fn span_with(&self, item: Node) -> Span {
        Span { start: self.items.first().map_or(item.start(), |first| first.start()), end: item.end() }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&'t str, Node<'t>)> {
        let attributes = self.items.iter().filter_map(|item| item.child(Kind::Attribute));
        attributes.map(|attribute| (attribute.first().map_or("", last_name), attribute))
    }

    fn arguments_of(&self, wanted: &str) -> impl Iterator<Item = Node<'t>> {
        self.all()
            .filter(move |(name, _)| *name == wanted)
            .filter_map(|(_, attribute)| attribute.field(Field::Arguments))
    }

    pub(super) fn derived(&self) -> impl Iterator<Item = Node<'t>> {
        self.arguments_of("derive").flat_map(Node::children).filter(|name| name.text().starts_with(char::is_uppercase))
    }

    pub(super) fn path(&self) -> Option<&'t str> {
        let (_, attribute) = self.all().find(|(name, _)| *name == "path")?;
        Some(attribute.field(Field::Value)?.child(Kind::StringContent)?.text())
    }

    pub(super) fn flags(&self) -> DefFlags {
        let is_test = |name: &str| {
            matches!(name, "test" | "rstest" | "test_case" | "test_matrix" | "quickcheck" | "proptest")
                || name.ends_with("_test")
        };
        let mut flags = DefFlags::empty();
        flags.set(DefFlags::TEST, self.all().any(|(name, _)| is_test(name)));
        flags.set(DefFlags::DECORATED, self.all().any(|(name, _)| !INERT.contains(&name) && !is_test(name)));
        let needs_test =
            |predicate| evaluate(predicate, |key, _| (key == "test").then_some(false)).contains(&Some(false));
        flags.set(DefFlags::TEST_ONLY, self.arguments_of("cfg").any(needs_test));
        flags
    }

    pub(super) fn is_dormant(&self) -> bool {
        self.arguments_of("cfg").any(is_off_in_the_usual_build)
    }

    pub(super) fn has(&self, wanted: &str) -> bool {
        self.all().any(|(name, _)| name == wanted)
    }
}

/// The usual build has every feature and no custom flag, on a 64-bit machine of any system, with or without tests.
pub(super) fn is_off_in_the_usual_build(predicate: Node) -> bool {
    let setting = |key: &str, value: &str| match key {
        "feature" | "target_has_atomic" => Some(true),
        "target_pointer_width" => Some(value == "\"64\""),
        "test" | "unix" | "windows" | "debug_assertions" | "panic" => None,
        _ => (!key.starts_with("target_")).then_some(false),
    };
    evaluate(predicate, setting).contains(&Some(false))
}

/// The value of each predicate in a list, where `setting` says enough of its keys.
fn evaluate(list: Node, setting: impl Fn(&str, &str) -> Option<bool> + Copy) -> Vec<Option<bool>> {
    let mut values = Vec::new();
    let mut parts = list.children().peekable();
    while let Some(part) = parts.next() {
        let operands = parts.next_if(|next| next.is(Kind::TokenTree)).map(|inner| evaluate(inner, setting));
        let value = parts.next_if(|next| next.is(Kind::StringLiteral)).map_or("", Node::text);
        let decided_by = |operands: &[Option<bool>], value: bool| {
            if operands.contains(&Some(value)) { Some(value) } else { (!operands.contains(&None)).then_some(!value) }
        };
        values.push(match (part.text(), operands) {
            ("not", Some(operands)) => operands.first().copied().flatten().map(|value| !value),
            ("all", Some(operands)) => decided_by(&operands, false),
            ("any", Some(operands)) => decided_by(&operands, true),
            (key, _) => setting(key, value).filter(|_| part.is(Kind::Identifier)),
        });
    }
    values
}
