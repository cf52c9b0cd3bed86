//! Errors of indentation, which the parser accepts and Python does not.

use girder_model::Region;

use crate::masked::masked;

pub(super) fn misindented_lines(text: &str, regions: &[Region]) -> Vec<u32> {
    let code = masked(text, regions);
    let (mut open, mut wrong) = (vec![""], Vec::new());
    let (mut depth, mut is_continued, mut wants_block, mut last_line) = (0_usize, false, false, 1);
    let mut next_line = 1;
    let mut start = 0;
    // A line break inside a string is masked with it.
    for line in code.split_inclusive('\n') {
        let number = next_line;
        next_line += text[start..start + line.len()].matches('\n').count() as u32;
        start += line.len();
        let statement = line.trim();
        if statement.is_empty() {
            continue;
        }
        if depth == 0 && !is_continued {
            let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
            let is_deeper = open.last().is_some_and(|&current| indent != current && indent.starts_with(current));
            let level = open.iter().position(|&known| known == indent);
            wrong.extend((is_deeper != wants_block || !is_deeper && level.is_none()).then_some(number));
            match level {
                Some(level) => open.truncate(level + 1),
                None => open.push(indent),
            }
        }
        depth = (depth + statement.matches(['(', '[', '{']).count())
            .saturating_sub(statement.matches([')', ']', '}']).count());
        (is_continued, wants_block, last_line) = (statement.ends_with('\\'), statement.ends_with(':'), number);
    }
    wrong.extend(wants_block.then_some(last_line));
    wrong
}
