//! Plans one edit of one file.

use girder_query::{Graph, NodeId};

use crate::document::{Document, lines_at};
use crate::indentation::{Indents, indent_of};
use crate::matching::{self, Found};
use crate::{Change, Error, Match, Result};

/// How many of the lines that match an error names.
const LINES_NAMED: usize = 10;

#[derive(Clone, Copy, Debug, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Occurrence {
    First,
    Last,
    All,
}

pub struct Edited {
    pub change: Change,
    pub how: Match,
    /// Where each replaced text starts.
    pub lines: Vec<u32>,
    pub is_syntax_checked: bool,
}

pub fn replace_text(graph: &Graph, file: &str, old: &str, new: &str, which: Option<Occurrence>) -> Result<Edited> {
    let document = Document::read(graph, file)?;
    let [text, old, new] = [&*document.text, old, new].map(|text| text.replace("\r\n", "\n"));
    let Some((how, mut found)) = matching::find(&text, &old, &new)? else {
        let nearest = matching::nearest_line(&text, &old).map(|(at, line)| {
            format!("; the nearest is line {}: {}", lines_at(&text, [at])[0], &line[..line.floor_char_boundary(200)])
        });
        return Err(Error::NotFound(format!(
            "`old_text` is not in `{}`{}",
            document.path,
            nearest.unwrap_or_default()
        )));
    };
    match which {
        Some(Occurrence::First) => found.truncate(1),
        Some(Occurrence::Last) => drop(found.drain(..found.len() - 1)),
        None if found.len() > 1 => {
            let lines = lines_at(&text, found.iter().take(LINES_NAMED).map(|found| found.range.start));
            let lines = lines.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
            let (count, path, more) =
                (found.len(), &document.path, if found.len() > LINES_NAMED { ", ..." } else { "" });
            return Err(Error::Ambiguous(format!(
                "`old_text` matches {count} places in `{path}`, at lines {lines}{more}; pass more of the text around \
                 one, or `occurrence`: first, last or all"
            )));
        }
        _ => {}
    }
    // Where each carriage return was taken out.
    let returns: Vec<usize> =
        document.text.match_indices("\r\n").zip(0..).map(|((at, _), earlier)| at - earlier).collect();
    let in_file = |offset: usize| offset + returns.partition_point(|&at| at < offset);
    found.iter_mut().for_each(|found| found.range = in_file(found.range.start)..in_file(found.range.end));
    planned(graph, document, how, found)
}

/// Replaces all that `get_source` shows of a definition, its comment and decorators too.
pub fn replace_definition(graph: &Graph, id: NodeId, new: &str) -> Result<Edited> {
    let node = graph.node(id);
    let Some(definition) = node.definition else {
        return Err(Error::Refused(format!("`{node}` is a file; name a definition in it, or pass `old_text`")));
    };
    if node.file.language.keeps_output {
        return Err(Error::Refused(format!("the code of `{}` is encoded in it; pass `old_text`", node.file.path)));
    }
    let shares_text =
        |other: &girder_query::Node| other.id != id && other.definition.is_some_and(|it| it.span == definition.span);
    if let Some(other) = graph.definitions(id)?.find(shares_text).filter(|other| other.parent() == node.parent()) {
        return Err(Error::Refused(format!("one statement declares `{node}` and `{}`; pass `old_text`", other.name())));
    }
    let document = Document::of_node(graph, id)?;
    let (text, new) = (&document.text, new.replace("\r\n", "\n"));
    let (start, end) = (definition.span.start as usize, text[..definition.span.end as usize].trim_end().len());
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let indent = indent_of(&text[line_start..]);
    let Some(first) = new.lines().find(|line| !line.trim().is_empty()) else {
        let line_end = text[end..].find('\n').map_or(text.len(), |newline| end + newline + 1);
        let is_alone = line_start + indent.len() >= start && text[end..line_end].trim().is_empty();
        let range = if is_alone { line_start..line_end } else { start..end };
        return planned(graph, document, Match::Node, vec![Found { range, replacement: String::new() }]);
    };
    // Text that is cut out from a definition's first character on has the file's indentation on its later lines.
    let mut later = new.trim().lines().skip(1).filter(|line| !line.trim().is_empty());
    let old_later = text[start..end].lines().skip(1).filter(|line| !line.trim().is_empty());
    let least = |lines: &mut dyn Iterator<Item = &str>| lines.map(|line| indent_of(line).len()).min();
    let is_cut_out =
        indent_of(first).is_empty() && least(&mut later) >= least(&mut old_later.clone()).or(Some(usize::MAX));
    let replacement = if is_cut_out { new.clone() } else { Indents::shifting(first, indent).apply(&new) };
    let found = Found { range: start..end.max(start), replacement: replacement.trim().to_owned() };
    planned(graph, document, Match::Node, vec![found])
}

fn planned(graph: &Graph, document: Document, how: Match, found: Vec<Found>) -> Result<Edited> {
    let lines = lines_at(&document.text, found.iter().map(|found| found.range.start));
    let with_endings = |Found { range, replacement }| match replacement.contains('\n') {
        true => (range.clone(), replacement.replace('\n', document.line_ending_at(range.start))),
        false => (range, replacement),
    };
    let replacements: Vec<_> = found.into_iter().map(with_endings).collect();
    let change = Change::new(document, &replacements);
    if change.new_text == change.old.text {
        return Err(Error::Refused(format!("`{}` already has `new_text` at line {}", change.path(), lines[0])));
    }
    Ok(Edited { is_syntax_checked: change.check_syntax(graph)?, change, how, lines })
}
