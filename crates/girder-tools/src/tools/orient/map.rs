//! A map of the project or of a folder.

use std::collections::BTreeMap;

use girder_query::{Central, NodeId, Role};
use serde::Serialize;

use super::OVERVIEW;
use crate::Reply;
use crate::call::Call;
use crate::error::Outcome;
use crate::reply::{Page, Report};
use crate::views::{Place, clipped, count, lines, put, some, tokens};

/// No row is shorter, so this bounds how many are worth making.
const TOKENS_A_ROW: usize = 8;
/// Packages, commands and mains are each given one entry for so many tokens of room, and bare folders three.
const TOKENS_AN_ENTRY: usize = 120;
const SUMMARY_WIDTH: usize = 80;

#[derive(Serialize)]
struct Answer {
    nodes: [(); 0],
    total: usize,
    map: Map,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Map {
    /// How many files are mapped, by language.
    files: BTreeMap<&'static str, usize>,
    /// How many are not, by role.
    left_out: BTreeMap<&'static str, usize>,
    packages: Vec<Package>,
    mains: Vec<Place>,
    folders: Vec<Folder>,
    definitions: Vec<Landmark>,
    #[serde(flatten)]
    page: Page,
    #[serde(skip)]
    room: usize,
}

#[derive(Serialize)]
struct Package {
    name: Option<String>,
    root: Option<String>,
    commands: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Folder {
    path: String,
    files: usize,
}

#[derive(Serialize)]
struct Landmark {
    #[serde(flatten)]
    place: Place,
    users: usize,
    /// The first sentence of its doc comment.
    summary: String,
    /// A position among the folders.
    #[serde(skip)]
    folder: usize,
}

pub(super) fn run(call: &Call, scope: Vec<NodeId>, room: usize) -> Outcome<Reply> {
    let graph = call.graph;
    let survey = graph.survey(scope, call.control)?;
    let mut files = BTreeMap::new();
    survey.files.iter().for_each(|&file| *files.entry(graph.node(file).file.language.name).or_default() += 1);
    let packages = survey.packages.into_iter().map(|package| Package {
        name: Some(package.name).filter(|name| !name.is_empty()),
        root: package.root.map(|root| graph.node(root).to_string()),
        commands: package.commands.into_iter().collect(),
    });
    let (shown, page) = call.page(&survey.definitions, (room / TOKENS_A_ROW + 1) as u32);
    let map = Map {
        files,
        left_out: survey.left_out.into_iter().map(|(role, files)| (label(role), files)).collect(),
        packages: packages.collect(),
        mains: survey.mains.into_iter().map(|id| Place::of(graph.node(id))).collect(),
        folders: survey.areas.into_iter().map(|area| Folder { path: area.folder, files: area.files.len() }).collect(),
        definitions: shown.iter().map(|&(folder, found)| Landmark::of(call, folder, found)).collect::<Outcome<_>>()?,
        page,
        room,
    };
    let notes = if survey.files.is_empty() { call.gaps(None) } else { call.flaws() };
    let mut answer = Answer { nodes: [], total: 0, map, notes };
    if call.arguments.integer("limit").is_none() {
        let sizes: Vec<usize> = (1..=shown.len()).collect();
        let fitting = sizes.partition_point(|&rows| tokens(&answer.text(rows)) <= room);
        answer.map.definitions.truncate(fitting.max(1));
    }
    Ok(Reply::new(answer))
}

fn label(role: Role) -> &'static str {
    match role {
        Role::Own => "own",
        Role::Test => "test",
        Role::Example => "example",
        Role::Generated => "generated",
        Role::Vendored => "vendored",
    }
}

impl Landmark {
    fn of(call: &Call, folder: usize, found: Central) -> Outcome<Self> {
        let node = call.graph.node(found.node);
        let doc = node.definition.map(|definition| definition.doc).unwrap_or_default();
        let summary = first_sentence(call.text(found.node)?.get(doc.range()).unwrap_or_default());
        Ok(Self { place: Place::of(node), users: found.users, summary, folder })
    }
}

fn first_sentence(doc: &str) -> String {
    let is_marker = |character: char| "/*#!\"'".contains(character) || character.is_whitespace();
    let rows = doc.strip_prefix("r\"").unwrap_or(doc).lines().map(|line| line.trim_matches(is_marker));
    let paragraph = rows.skip_while(|row| row.is_empty()).take_while(|row| !row.is_empty() && !row.starts_with('@'));
    let paragraph = paragraph.collect::<Vec<_>>().join(" ");
    let sentence = paragraph.split(". ").next().unwrap_or_default().trim_end_matches(['.', ' ']);
    let last_space = sentence[..sentence.floor_char_boundary(SUMMARY_WIDTH)].rfind(' ');
    // A word or two above a definition is a heading in its file, and a statement is code that was commented out.
    if sentence.is_ascii() && sentence.split(' ').count() < 3 || sentence.ends_with([';', '{']) {
        return String::new();
    }
    clipped(sentence, last_space.filter(|_| sentence.len() > SUMMARY_WIDTH).unwrap_or(SUMMARY_WIDTH))
}

impl Map {
    fn entries(&self) -> usize {
        (self.room / TOKENS_AN_ENTRY).max(2)
    }

    fn opening(&self) -> String {
        let tally = |files: &BTreeMap<&str, usize>| {
            let mut files = Vec::from_iter(files);
            files.sort_by_key(|&(_, number)| std::cmp::Reverse(number));
            some(files.into_iter().map(|(kind, number)| format!("{number} {kind}")), usize::MAX)
        };
        let mut text = format!("files: {}", if self.files.is_empty() { "none".to_owned() } else { tally(&self.files) });
        if !self.left_out.is_empty() {
            text += &format!("; not mapped: {}", tally(&self.left_out));
        }
        text.push('\n');
        let package = |package: &Package| {
            let name = package.name.as_ref()?;
            Some(package.root.as_ref().map_or_else(|| name.clone(), |root| format!("{name} ({root})")))
        };
        let unnamed = self.packages.iter().filter(|package| package.name.is_none());
        let commands = self.packages.iter().flat_map(|package| &package.commands);
        let commands = commands.map(|(name, runs)| format!("{name} ({})", clipped(runs, SUMMARY_WIDTH)));
        for (title, entries) in [
            ("packages", some(self.packages.iter().filter_map(package), self.entries())),
            ("public root", some(unnamed.filter_map(|package| package.root.as_ref()), self.entries())),
            ("commands", some(commands, self.entries())),
            ("mains", some(self.mains.iter().map(|main| &main.node), self.entries())),
        ] {
            if !entries.is_empty() {
                put!(text, "{title}: {entries}");
            }
        }
        text
    }

    fn text(&self, rows: usize) -> String {
        let mut text = self.opening();
        let mut bare = Vec::new();
        for (position, folder) in self.folders.iter().enumerate() {
            let mut inside = self.definitions[..rows].iter().filter(|found| found.folder == position).peekable();
            if inside.peek().is_none() {
                bare.push(folder);
                continue;
            }
            put!(text, "{}  {}", or_dot(&folder.path), count(folder.files, "file"));
            for Landmark { place, summary, .. } in inside {
                let summary = if summary.is_empty() || self.room <= OVERVIEW { "" } else { &format!(": {summary}") };
                put!(text, "  {}  {}{summary}", &place.node[folder.path.len()..], place.kind);
            }
        }
        if !bare.is_empty() {
            let shared = shared_folder(&bare);
            let (other, under) = (if rows > 0 { "other " } else { "" }, if shared.is_empty() { "" } else { " under " });
            let bare = bare.iter().map(|folder| format!("{} ({})", or_dot(&folder.path[shared.len()..]), folder.files));
            put!(text, "{other}folders{under}{shared}: {}", some(bare, 3 * self.entries()));
        }
        let Page { total, offset } = self.page;
        if offset + rows < total {
            put!(
                text,
                "{rows} of {total} used definitions, by centrality; for more, orient on a folder/ or raise budget"
            );
        }
        text
    }
}

fn or_dot(folder: &str) -> &str {
    if folder.is_empty() { "./" } else { folder }
}

/// The deepest folder that holds several others; otherwise empty.
fn shared_folder<'f>(folders: &[&'f Folder]) -> &'f str {
    let [first, _, ..] = folders else { return "" };
    let mut above = first.path.rmatch_indices('/').map(|(at, _)| &first.path[..=at]);
    above.find(|above| folders.iter().all(|folder| folder.path.starts_with(above))).unwrap_or("")
}

impl Report for Answer {
    fn rows(&self) -> usize {
        self.map.definitions.len()
    }

    fn text(&self, rows: usize) -> String {
        self.map.text(rows) + &lines(&self.notes)
    }
}
