//! From a question in plain words to a relation.

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Relation {
    Callers,
    Callees,
    References,
    Impact,
    Path,
    Implementations,
    Supertypes,
    Imports,
    Importers,
    Unused,
}

pub(crate) struct Question {
    pub relation: Relation,
    pub node: Option<String>,
    pub to: Option<String>,
}

/// A name as a sentence holds it: `X`, `the X method`, `class X`.
const NAME: &str = r#"(?:the )?(?:KIND )?((?:"[^"]*"|[^ ])+)(?: KIND)?"#;
const KIND: &str = "(?:function|method|class|type|trait|interface|struct|enum|module|file|constant|field|macro)";
const WHO: &str = "(?:(?:who|what|which)(?: [a-z]+)?(?: else)?|that|anyone|anything)";

/// The first that fits the end of the question wins. `@` stands for a name.
const PHRASES: &[(Relation, &str)] = &[
    (Relation::Unused, "(?:unused|dead|never (?:used|called))(?: [a-z]+){0,3}? (?:in|under|of) @"),
    (Relation::Callers, "(?:does|do|is) (?:anyone|anything) call(?:ing)? @"),
    (Relation::Path, "(?:does|do|can|could) @ (?:ever )?(?:reach|call|get to|lead to|end up (?:in|at|calling)) @"),
    (Relation::Path, "(?:path|chain|route|get) (?:from |between )?@ (?:to|and|->) @"),
    (Relation::Impact, "if (?:i|we|you) (?:change|modify|edit|remove|delete|rename) @"),
    (Relation::Impact, "if @ (?:changes|is (?:changed|modified|removed|deleted|renamed))"),
    (
        Relation::Impact,
        "(?:impact|blast radius|affected)(?: of| by)?(?: (?:changing|modifying|removing|renaming|a change to))? @",
    ),
    (Relation::Impact, "WHO depends? on @"),
    (Relation::Callees, "(?:does|do) @ (?:call|invoke|use)"),
    (Relation::Callees, "(?:callees(?: of)?|(?:called|calls made) (?:by|from)) @"),
    (Relation::Callers, "(?:WHO (?:is )?(?:calls?|calling|invokes?)|(?:callers|call sites)(?: of| for)?|calls to) @"),
    (Relation::Callers, "(?:is|are) @ (?:being )?(?:called|invoked)(?: from| anywhere)?"),
    (Relation::Imports, "(?:does|do) @ (?:import|depend on)"),
    (Relation::Importers, "(?:WHO imports?|importers(?: of)?) @"),
    (Relation::Importers, "(?:is|are) @ imported"),
    (Relation::Imports, "(?:imports(?: of| in)?|dependencies of|imported by) @"),
    (Relation::Supertypes, "(?:does|do) @ (?:extend|implement|inherit(?: from)?|override)"),
    (Relation::Supertypes, "(?:supertypes?|superclass(?:es)?|bases|base (?:class(?:es)?|types?)|parents?)(?: of)? @"),
    (Relation::Implementations, "WHO (?:implements?|extends?|overrides?|subclass(?:es)?|inherits? from) @"),
    (Relation::Implementations, "(?:implementations?|implement[eo]rs|subclasses|subtypes|overrides)(?: of| for)? @"),
    (Relation::Implementations, "(?:is|are) @ (?:implemented|overridden)"),
    (Relation::References, "(?:WHO (?:uses?|references?|reads?)|references(?: to| of)?|(?:uses|usages?|users) of) @"),
    (Relation::References, "(?:is|are) @ (?:still )?(?:used|referenced)(?: anywhere)?"),
    (
        Relation::Unused,
        "(?:unused|dead|never (?:used|called))(?: (?:code|functions|definitions)(?: is there| are there)?)?",
    ),
    (Relation::Unused, "unused @"),
];

impl Question {
    pub(crate) fn parse(question: &str) -> Option<Self> {
        let words: Vec<&str> = question.trim_end_matches(['?', '.', '!', ' ']).split_whitespace().collect();
        let question = words.join(" ").replace('`', "");
        if let Ok(relation) = question.parse() {
            return Some(Self { relation, node: None, to: None });
        }
        PHRASES.iter().find_map(|&(relation, phrase)| {
            let phrase = phrase.replace("WHO", WHO).replace('@', &NAME.replace("KIND", KIND));
            let pattern = Regex::new(&format!("(?i)(?:^| ){phrase}$")).expect("the phrases are valid patterns");
            let names = pattern.captures(&question)?;
            let name = |group| names.get(group).map(|name| name.as_str().trim_matches('\'').to_owned());
            Some(Self { relation, node: name(1), to: name(2) })
        })
    }
}
