//! What the clients send, and the reads and edits that it describes.

use std::io::Read;
use std::path::PathBuf;

use girder_index::read_source;
use girder_lang::Language;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::patch::{self, Action, Hunk};

/// An event holds a file a few times over, and a notebook holds its outputs too.
const MAX_EVENT_BYTES: u64 = 32 << 20;
/// The arguments with which read tools ask for less than a whole file.
const RANGE_ARGUMENTS: &[&str] = &["limit", "head", "tail", "length", "end_line", "endLine", "view_range", "lines"];
const START_ARGUMENTS: &[&str] = &["offset", "start_line", "startLine"];

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(crate) enum Moment {
    SessionStart,
    PreToolUse,
    PostToolUse,
}

#[derive(Deserialize)]
pub(crate) struct Event {
    pub(crate) hook_event_name: Moment,
    #[serde(default)]
    pub(crate) cwd: PathBuf,
    pub(crate) session_id: Option<String>,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    tool_target_is_remote: Option<bool>,
}

/// One source file that a tool has changed. Its texts have `\n` line ends and no byte-order mark.
pub(crate) struct Edit {
    pub(crate) language: &'static Language,
    pub(crate) old_path: PathBuf,
    pub(crate) path: PathBuf,
    pub(crate) before: Before,
    /// None if the file was deleted.
    pub(crate) after: Option<String>,
}

pub(crate) enum Before {
    Nothing,
    Text(String),
    /// The event does not say.
    Unknown,
}

impl Event {
    pub(crate) fn read(input: impl Read) -> Option<Self> {
        let mut text = String::new();
        input
            .take(MAX_EVENT_BYTES + 1)
            .read_to_string(&mut text)
            .ok()
            .filter(|&size| size as u64 <= MAX_EVENT_BYTES)?;
        let event: Self = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        (event.tool_target_is_remote != Some(true)).then_some(event)
    }

    /// The file that is about to be read.
    pub(crate) fn any_read(&self) -> Option<PathBuf> {
        let name = self.tool_name.as_str();
        let reads =
            matches!(name, "Read" | "read_file") || (name.starts_with("mcp__") && name.ends_with("__read_file"));
        self.path().filter(|_| reads)
    }

    /// As [`Self::any_read`], if it is read from start to end.
    pub(crate) fn whole_read(&self) -> Option<PathBuf> {
        let is_partial = RANGE_ARGUMENTS.iter().any(|key| !self.tool_input[key].is_null())
            || START_ARGUMENTS.iter().any(|key| self.tool_input[key].as_i64().is_some_and(|at| at != 0 && at != 1));
        self.any_read().filter(|_| !is_partial)
    }

    pub(crate) fn edits(&self) -> Option<Vec<Edit>> {
        match self.tool_name.as_str() {
            "Edit" | "Write" => Some(vec![self.file_edit()?]),
            "NotebookEdit" => Some(vec![self.notebook_edit()?]),
            "apply_patch" => self.patch_edits(),
            _ => None,
        }
    }

    fn path(&self) -> Option<PathBuf> {
        let path = ["file_path", "notebook_path", "path"].iter().find_map(|key| self.tool_input[key].as_str())?;
        Some(self.cwd.join(path))
    }

    fn file_edit(&self) -> Option<Edit> {
        let path = self.path()?;
        Edit::on_disk(path.clone(), path, |after| match self.tool_response["originalFile"].as_str() {
            Some(text) => Before::Text(plain(text)),
            None if self.tool_response["type"] == "create" => Before::Nothing,
            None => self.unreplaced(after).or_else(|| self.unpatched(after)).map_or(Before::Unknown, Before::Text),
        })
    }

    fn unreplaced(&self, after: &str) -> Option<String> {
        let [old, new] = ["old_string", "new_string"].map(|key| self.tool_input[key].as_str().map(plain));
        let (old, new) = (old?, new?);
        (!new.is_empty() && after.matches(&new).count() == 1).then(|| after.replace(&new, &old))
    }

    fn unpatched(&self, after: &str) -> Option<String> {
        let hunks = self.tool_response["structuredPatch"].as_array().filter(|hunks| !hunks.is_empty())?;
        let hunks = hunks.iter().map(|written| {
            let mut hunk =
                Hunk { start: Some((written["newStart"].as_u64()? as usize).saturating_sub(1)), ..Hunk::default() };
            written["lines"].as_array()?.iter().filter_map(Value::as_str).for_each(|line| hunk.push(line));
            Some(hunk)
        });
        patch::reverse(after, &hunks.collect::<Option<Vec<_>>>()?)
    }

    fn notebook_edit(&self) -> Option<Edit> {
        let (path, response) = (self.path()?, &self.tool_response);
        let language = girder_lang::language_of(path.file_name()?.to_str()?).filter(|it| it.keeps_output)?;
        let [before, after] = ["original_file", "updated_file"].map(|key| response[key].as_str().map(plain));
        Some(Edit { language, old_path: path.clone(), path, before: Before::Text(before?), after: Some(after?) })
    }

    fn patch_edits(&self) -> Option<Vec<Edit>> {
        let status = self.tool_response.as_str().and_then(|text| text.lines().next()?.strip_prefix("Exit code: "));
        if status.is_some_and(|status| status != "0") {
            return None;
        }
        let edits = patch::parse(self.tool_input["command"].as_str()?).into_iter().filter_map(|file| {
            let (old_path, path) = (self.cwd.join(file.path), self.cwd.join(file.moved_to.unwrap_or(file.path)));
            match file.action {
                Action::Add => Edit::on_disk(old_path, path, |_| Before::Nothing),
                Action::Update => Edit::on_disk(old_path, path, |after| {
                    patch::reverse(after, &file.hunks).map_or(Before::Unknown, Before::Text)
                }),
                // A patch that deletes a file and adds it again has replaced it.
                Action::Delete if path.exists() => Edit::on_disk(old_path, path, |_| Before::Unknown),
                Action::Delete => {
                    let language =
                        girder_lang::language_of(path.file_name()?.to_str()?).filter(|it| !it.is_document())?;
                    Some(Edit { language, old_path, path, before: Before::Unknown, after: None })
                }
            }
        });
        let mut edits: Vec<Edit> = edits.collect();
        edits.sort_by(|a, b| a.path.cmp(&b.path));
        edits.dedup_by(|later, first| {
            let is_repeat = later.path == first.path;
            if is_repeat {
                first.before = Before::Unknown;
            }
            is_repeat
        });
        Some(edits)
    }
}

impl Edit {
    fn on_disk(old_path: PathBuf, path: PathBuf, before: impl FnOnce(&str) -> Before) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        may_be_code(name).then_some(())?;
        let after = plain(&read_source(&path.canonicalize().ok()?)?);
        let language = girder_lang::language_in(name, &after)?;
        let before = match before(&after) {
            Before::Text(text) if text.len() as u64 > girder_index::MAX_FILE_BYTES => Before::Unknown,
            before => before,
        };
        Some(Self { language, old_path, path, before, after: Some(after) })
    }
}

/// Nothing is said of documents: they are read for their text, and the graph knows no uses of them.
pub(crate) fn may_be_code(path: &str) -> bool {
    girder_lang::language_of(path).map_or_else(|| girder_lang::may_be_script(path), |language| !language.is_document())
}

/// Clients differ in whether they keep a file's line ends and byte-order mark.
fn plain(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    // Finding one byte is many times quicker than finding two.
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text.to_owned() }
}
