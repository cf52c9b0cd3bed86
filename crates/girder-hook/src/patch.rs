//! Codex's patch format, and undoing hunks to get a file's old text.

pub(crate) struct FilePatch<'a> {
    pub(crate) action: Action,
    pub(crate) path: &'a str,
    pub(crate) moved_to: Option<&'a str>,
    pub(crate) hunks: Vec<Hunk<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Action {
    Add,
    Update,
    Delete,
}

#[derive(Default)]
pub(crate) struct Hunk<'a> {
    /// Where the new lines start, counted from 0, if the format says.
    pub(crate) start: Option<usize>,
    /// A line somewhere above it.
    pub(crate) anchor: Option<&'a str>,
    pub(crate) ends_file: bool,
    pub(crate) old: Vec<&'a str>,
    pub(crate) new: Vec<&'a str>,
}

const HEADINGS: [(&str, Action); 3] =
    [("*** Add File: ", Action::Add), ("*** Update File: ", Action::Update), ("*** Delete File: ", Action::Delete)];

pub(crate) fn parse(patch: &str) -> Vec<FilePatch<'_>> {
    let mut files: Vec<FilePatch> = Vec::new();
    for line in patch.lines().take_while(|line| line.trim_end() != "*** End Patch") {
        let heading = HEADINGS.iter().find_map(|&(prefix, action)| Some((action, line.strip_prefix(prefix)?.trim())));
        if let Some((action, path)) = heading {
            files.push(FilePatch { action, path, moved_to: None, hunks: vec![Hunk::default()] });
        } else if let Some(file) = files.last_mut() {
            if let Some(path) = line.strip_prefix("*** Move to: ") {
                file.moved_to = Some(path.trim());
            } else if let Some(anchor) = line.strip_prefix("@@").map(str::trim) {
                file.hunks.push(Hunk { anchor: Some(anchor).filter(|it| !it.is_empty()), ..Hunk::default() });
            } else if let Some(hunk) = file.hunks.last_mut() {
                hunk.push(line);
            }
        }
    }
    files
}

/// None if a hunk fits nowhere, or in more places than one.
pub(crate) fn reverse(after: &str, hunks: &[Hunk]) -> Option<String> {
    let lines: Vec<&str> = after.lines().collect();
    let mut before: Vec<&str> = Vec::new();
    let (mut copied, mut from, mut end) = (0, 0, lines.len());
    // A hunk with no old lines is appended to the file, wherever it stands in the patch.
    let is_appended = |hunk: &&Hunk| hunk.start.is_none() && hunk.old.is_empty();
    for hunk in hunks.iter().filter(is_appended).rev() {
        end = end.checked_sub(hunk.new.len()).filter(|&start| starts_with(&lines[start..], &hunk.new))?;
    }
    let lines = &lines[..end];
    for hunk in hunks.iter().filter(|hunk| !is_appended(hunk)) {
        if let Some(anchor) = hunk.anchor {
            from += lines[from..].iter().position(|line| line.trim() == anchor)? + 1;
        }
        let start = hunk.locate(lines, from)?;
        before.extend(&lines[copied..start]);
        before.extend(&hunk.old);
        copied = start + hunk.new.len();
        from = copied;
    }
    before.extend(&lines[copied..]);
    Some(before.join("\n") + "\n")
}

impl<'a> Hunk<'a> {
    pub(crate) fn push(&mut self, line: &'a str) {
        let (mark, text) = line.split_at_checked(1).unwrap_or((" ", line));
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\r');
        self.ends_file |= line.trim_end() == "*** End of File";
        self.old.extend(matches!(mark, " " | "-").then_some(text));
        self.new.extend(matches!(mark, " " | "+").then_some(text));
    }

    fn locate(&self, lines: &[&str], from: usize) -> Option<usize> {
        let last = lines.len().checked_sub(self.new.len())?;
        let fits = |start: &usize| (from..=last).contains(start) && starts_with(&lines[*start..], &self.new);
        if let Some(start) = self.start.or(self.ends_file.then_some(last)) {
            return Some(start).filter(fits);
        }
        // The patch took the first place that had the old lines, so none can lie before the right one.
        let limit = (from..lines.len()).find(|&start| starts_with(&lines[start..], &self.old)).unwrap_or(last);
        let mut places = (from..=limit).filter(fits);
        places.next().filter(|_| places.next().is_none())
    }
}

/// Codex matches lines without regard to the space around them.
fn starts_with(lines: &[&str], wanted: &[&str]) -> bool {
    lines.len() >= wanted.len() && lines.iter().zip(wanted).all(|(line, wanted)| line.trim() == wanted.trim())
}
