//! Build constraints. The usual build is for Linux on x86-64, with cgo and no custom tag.

const SYSTEMS: &[&str] = &[
    "aix",
    "android",
    "darwin",
    "dragonfly",
    "freebsd",
    "illumos",
    "ios",
    "js",
    "netbsd",
    "openbsd",
    "plan9",
    "solaris",
    "wasip1",
    "windows",
    "zos",
];
const MACHINES: &[&str] = &[
    "386", "arm", "arm64", "loong64", "mips", "mips64", "mips64le", "mipsle", "ppc64", "ppc64le", "riscv64", "s390x",
    "wasm",
];

/// Whether a name such as `file_windows_test.go` is for another platform.
pub(super) fn is_named_for_another_build(file_name: &str) -> bool {
    let stem = file_name.trim_end_matches(".go").trim_end_matches("_test").trim_end_matches("_amd64");
    stem.rsplit_once('_').is_some_and(|(_, last)| SYSTEMS.contains(&last) || MACHINES.contains(&last))
}

/// Whether the `//go:build` line above the package clause rules the usual build out.
pub(super) fn is_constrained_to_another_build(text: &str) -> bool {
    constraint_of(text).is_some_and(|constraint| !holds(constraint, &[], 0))
}

/// The custom tags that bring a file into the build: one if one is enough, and none if no tag helps.
pub(super) fn needed_tags(text: &str) -> Vec<&str> {
    /// Each is tried against the whole line.
    const MAX_TAGS: usize = 32;
    let Some(constraint) = constraint_of(text).filter(|constraint| !holds(constraint, &[], 0)) else {
        return Vec::new();
    };
    let is_custom = |word: &&str| {
        let is_known = SYSTEMS.contains(word) || MACHINES.contains(word) || holds(word, &[], 0);
        !word.is_empty() && !word.starts_with('!') && *word != "ignore" && !is_known
    };
    let words = constraint.split(|character: char| character.is_whitespace() || "()&|".contains(character));
    let tags: Vec<_> = words.filter(is_custom).take(MAX_TAGS).collect();
    tags.chunks(1).chain([&tags[..]]).find(|tags| holds(constraint, tags, 0)).unwrap_or_default().to_vec()
}

fn constraint_of(text: &str) -> Option<&str> {
    text.lines().take_while(|line| !line.starts_with("package ")).find_map(|line| line.strip_prefix("//go:build "))
}

fn holds(constraint: &str, tags: &[&str], depth: u8) -> bool {
    const MAX_DEPTH: u8 = 32;
    let constraint = constraint.trim();
    let holds = |part: &str| depth == MAX_DEPTH || holds(part, tags, depth + 1);
    match (split_outside_parentheses(constraint, "||"), split_outside_parentheses(constraint, "&&")) {
        (either, _) if either.len() > 1 => either.into_iter().any(holds),
        (_, both) if both.len() > 1 => both.into_iter().all(holds),
        _ if constraint.starts_with('!') => !holds(&constraint[1..]),
        _ if constraint.starts_with('(') => holds(constraint[1..].strip_suffix(')').unwrap_or_default()),
        _ if tags.contains(&constraint) => true,
        _ => matches!(constraint, "linux" | "unix" | "amd64" | "cgo" | "gc") || constraint.starts_with("go1."),
    }
}

fn split_outside_parentheses<'t>(text: &'t str, operator: &str) -> Vec<&'t str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        depth += i32::from(character == '(') - i32::from(character == ')');
        if depth == 0 && at >= start && text[at..].starts_with(operator) {
            parts.push(&text[start..at]);
            start = at + operator.len();
        }
    }
    parts.push(&text[start..]);
    parts
}
