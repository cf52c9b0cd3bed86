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
        let is_test =
            |name: &str| matches!(name, "test" | "rstest" | "test_case" | "quickcheck") || name.ends_with("_test");
        let mut flags = DefFlags::empty();
        flags.set(DefFlags::TEST, self.all().any(|(name, _)| is_test(name)));
        flags.set(DefFlags::DECORATED, self.all().any(|(name, _)| !INERT.contains(&name) && !is_test(name)));
        flags.set(DefFlags::TEST_ONLY, self.is_off_unless(|key| key != "test"));
        flags
    }

    /// Whether it needs a `cfg` that neither Cargo nor the target sets.
    pub(super) fn is_dormant(&self) -> bool {
        self.is_off_unless(|key| {
            key.starts_with("target_")
                || matches!(key, "feature" | "test" | "unix" | "windows" | "debug_assertions" | "panic")
        })
    }

    fn is_off_unless(&self, may_be_set: impl Fn(&str) -> bool + Copy) -> bool {
        self.arguments_of("cfg").any(|predicate| evaluate(predicate, may_be_set).contains(&Some(false)))
    }
}

/// The value of each predicate in a list, where it does not depend on the keys that may be set.
fn evaluate(list: Node, may_be_set: impl Fn(&str) -> bool + Copy) -> Vec<Option<bool>> {
    let mut values = Vec::new();
    let mut parts = list.children().peekable();
    while let Some(part) = parts.next() {
        let operands = parts.next_if(|next| next.is(Kind::TokenTree)).map(|inner| evaluate(inner, may_be_set));
        let decided_by = |operands: &[Option<bool>], value: bool| match () {
            () if operands.contains(&Some(value)) => Some(value),
            () => (!operands.contains(&None)).then_some(!value),
        };
        match (part.text(), operands) {
            ("not", Some(operands)) => values.push(operands.first().copied().flatten().map(|value| !value)),
            ("all", Some(operands)) => values.push(decided_by(&operands, false)),
            ("any", Some(operands)) => values.push(decided_by(&operands, true)),
            (key, _) if part.is(Kind::Identifier) => values.push((!may_be_set(key)).then_some(false)),
            _ => {}
        }
    }
    values
}
