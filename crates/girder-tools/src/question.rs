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
const NAME: &str = r#"(?:the )?(?:KIND )?((?:"[^"]*"|\([^()]*\)|[^ ])+)(?: KIND)?"#;
const KIND: &str =
    "(?:function|method|class|type|trait|interface|struct|enum|module|file|package|constant|field|macro)";
const WHO: &str = "(?:(?:who|what|which)(?:'s)?(?: [a-z]+){0,2}?|that|anyone|anything)";

const CHANGE: &str =
    "(?:chang(?:e|ed|ing)|modif(?:y|ied|ying)|edit(?:ed|ing)?|(?:remov|delet|renam)(?:e|ed|ing)|refactor(?:ed|ing)?)";

/// The first that fits the end of the question wins. `@` stands for a name.
const PHRASES: &[(Relation, &str)] = &[
    (Relation::Unused, "(?:unused|dead|never (?:used|called))(?: [a-z]+){0,3}? (?:in|under|of) @"),
    (Relation::Unused, "(?:is|are) (?:there(?: any)?|anything|any [a-z]+) (?:unused|dead)(?: [a-z]+)?"),
    (Relation::References, "^(?:is|are) @ (?:unused|dead(?: code)?|never (?:used|called)|(?:still )?needed)"),
    (Relation::Callers, "(?:does|do|is) (?:anyone|anything) call(?:ing)? @"),
    (
        Relation::Path,
        "(?:does|do|can|could) @ (?:ever |eventually )?(?:reach|call|invoke|get to|lead to|end up (?:in|at|calling)) @",
    ),
    (Relation::Path, "(?:path|chain|route|get) (?:from |between )?@ (?:to|and|->) @"),
    (Relation::Path, "how (?:are|is) @ (?:and|connected to|related to) @(?: connected| related)?"),
    (Relation::Impact, "(?:(?:if|when|can) (?:i|we|you)(?: safely| were to)?|safe to) CHANGE(?: the signature of)? @"),
    (Relation::Impact, "(?:does|would|will) (?:CHANGE |a change to )?@ (?:affect|break|impact)"),
    (Relation::Impact, "if @ (?:changes|changed|(?:is|was|were) CHANGE)"),
    (Relation::Impact, "(?:impact|blast radius|affected)(?: of| by)?(?: (?:CHANGE|a change to))? @"),
    (Relation::Impact, "WHO depends? on @"),
    (Relation::Callees, "(?:does|do) @ (?:call|invoke|use)"),
    (Relation::Callees, "(?:callees(?: of)?|(?:called|calls made) (?:by|from)) @"),
    (
        Relation::Callers,
        "(?:WHO (?:is )?(?:calls?|calling|invokes?|instantiates?|constructs?)|(?:callers|call sites)(?: of| for)?|calls to) @",
    ),
    (
        Relation::Callers,
        "(?:is|are) @ (?:being |ever )?(?:called|invoked|instantiated|constructed)(?: from| anywhere)?",
    ),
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
    (Relation::Callers, "^@(?:'s)? (?:callers|call sites)"),
    (Relation::Callees, "^@(?:'s)? callees"),
    (Relation::References, "^@(?:'s)? (?:references|usages)"),
    (Relation::Implementations, "^@(?:'s)? (?:implementations|subclasses)"),
];

impl Question {
    pub(crate) fn parse(question: &str) -> Option<Self> {
        let words: Vec<&str> = question.trim_end_matches(['?', '.', '!', ' ']).split_whitespace().collect();
        let question = words.join(" ").replace('`', "");
        if let Ok(relation) = question.parse() {
            return Some(Self { relation, node: None, to: None });
        }
        PHRASES.iter().find_map(|&(relation, phrase)| {
            let phrase = phrase.replace("WHO", WHO).replace("CHANGE", CHANGE).replace('@', &NAME.replace("KIND", KIND));
            let pattern = Regex::new(&format!("(?i)(?:^| ){phrase}$")).expect("the phrases are valid patterns");
            let names = pattern.captures(&question)?;
            let name =
                |group| names.get(group).map(|name| name.as_str().trim_end_matches("'s").trim_matches('\'').to_owned());
            // A question that mentions some name is not about the whole project.
            if names.len() == 1 && question.contains(['.', '_', ':', '/']) {
                return None;
            }
            Some(Self { relation, node: name(1), to: name(2) })
        })
    }
}
