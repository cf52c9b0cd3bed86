//! Indents new lines as the file indents the ones that they replace.

/// How many lines are read to learn a file's step of indentation.
const SAMPLE_LINES: usize = 2000;

pub(crate) fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(crate) struct Indents<'t> {
    /// A line as the caller wrote it, and the indentation that it has in the file. Never empty.
    known: Vec<(&'t str, &'t str)>,
    file_step: Option<&'t str>,
}

impl<'t> Indents<'t> {
    pub(crate) fn new(known: Vec<(&'t str, &'t str)>, file: &'t str) -> Self {
        let file_step = step(known.iter().map(|&(_, actual)| actual)).or_else(|| step_of(file));
        Self { known, file_step }
    }

    /// Only moves lines, so that text which is aligned or quoted keeps its shape.
    pub(crate) fn shifting(first_line: &'t str, actual: &'t str) -> Self {
        Self { known: vec![(first_line, actual)], file_step: actual.starts_with('\t').then_some("\t") }
    }

    pub(crate) fn apply(&self, new: &str) -> String {
        let own_step = step(self.known.iter().map(|&(line, _)| indent_of(line))).or_else(|| step_of(new));
        let by_line: std::collections::HashMap<_, _> = self.known.iter().rev().copied().collect();
        let by_indent: std::collections::BTreeMap<_, _> =
            self.known.iter().rev().map(|&(line, actual)| (indent_of(line).len(), actual)).collect();
        let indented = |line: &str| {
            let (indent, code) = line.split_at(indent_of(line).len());
            let nearest = by_indent.range(..=indent.len()).next_back().or(by_indent.first_key_value());
            let (&width, &actual) = nearest.expect("some line is known");
            let beyond = |extra: &str| match own_step.zip(self.file_step) {
                Some((own, file)) => extra.replace(own, file),
                None => extra.to_owned(),
            };
            match by_line.get(line) {
                _ if code.is_empty() => String::new(),
                Some(actual) => format!("{actual}{code}"),
                None if width <= indent.len() => format!("{actual}{}{code}", beyond(&indent[width..])),
                None => {
                    let less = beyond(&own_step.unwrap_or(" ")[..1].repeat(width - indent.len())).len();
                    format!("{}{code}", &actual[..actual.len().saturating_sub(less)])
                }
            }
        };
        new.split('\n').map(indented).collect::<Vec<_>>().join("\n")
    }
}

fn step_of(text: &str) -> Option<&str> {
    step(text.lines().filter(|line| !line.trim().is_empty()).take(SAMPLE_LINES).map(indent_of))
}

/// What the first line that is indented further than the one before it adds. One space is a comment's alignment.
fn step<'t>(indents: impl Iterator<Item = &'t str> + Clone) -> Option<&'t str> {
    let mut steps = indents.clone().zip(indents.skip(1)).filter_map(|(above, below)| below.strip_prefix(above));
    steps.find(|step| !matches!(*step, "" | " "))
}
