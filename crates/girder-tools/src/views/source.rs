//! A node's source: its text, or for a file or a large type, the signatures of what it holds.

use girder_model::{DefFlags, DefKind, Definition};
use girder_query::NodeId;
use serde::Serialize;

use super::{Declared, Place, by_file, clipped, count, put};
use crate::call::Call;
use crate::error::Outcome;

/// A type or module with more lines than this is shown as its members' signatures.
const LARGE: u32 = 80;
/// How many lines of a doc comment are kept when room is short.
const DOC_LINES: u32 = 3;

/// How much of a node to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Excerpt {
    /// Its header and the start of its doc comment.
    Header,
    Usual,
    /// Its full text from a line on, whatever it is.
    From(u32),
}

#[derive(Clone)]
struct Line {
    number: u32,
    text: String,
    /// Left out first when room is short.
    is_long_doc: bool,
}

#[derive(Clone)]
pub(crate) struct Source {
    pub place: Place,
    end_line: u32,
    /// The headers of the definitions around it, outermost first.
    enclosing: Vec<Declared>,
    lines: Vec<Line>,
    /// `lines` holds signatures in place of bodies.
    is_outline: bool,
    /// A type's methods that are written apart from it.
    methods: Vec<Declared>,
    /// What was left out, and how to get it.
    cuts: Vec<String>,
}

impl Source {
    pub(crate) fn new(call: &Call, id: NodeId, excerpt: Excerpt) -> Outcome<Self> {
        let graph = call.graph;
        let node = graph.node(id);
        let text = call.text(id)?;
        let (first, end_line) = match node.definition {
            Some(definition) => (definition.first_line, definition.end_line),
            None => (1, graph.outline(id)?.lines),
        };
        let children = graph.children(id)?;
        let is_outline = !matches!(excerpt, Excerpt::From(_))
            && !children.is_empty()
            && node.definition.is_none_or(|definition| is_container(definition) && end_line - first > LARGE);
        let first_child =
            children.first().and_then(|&child| graph.node(child).definition).map(|child| child.first_line);
        let line_of = |offset: u32| text[..text.floor_char_boundary(offset as usize)].matches('\n').count() as u32 + 1;
        let doc = node.definition.map(|definition| definition.doc).filter(|doc| doc.start < doc.end);
        let doc = doc.map_or((0, 0), |doc| (line_of(doc.start), line_of(doc.end - 1)));
        let shown = match (excerpt, node.definition) {
            (Excerpt::From(line), _) => line.max(first)..end_line + 1,
            (_, None) if is_outline => 0..0,
            (Excerpt::Header, Some(definition)) => first..line_of(definition.signature.end).max(doc.1) + 1,
            _ if is_outline => first..first_child.unwrap_or(end_line).max(node.line() + 1),
            _ => first..end_line + 1,
        };
        let lines = text.lines().zip(1..).filter(|(_, number)| shown.contains(number)).map(|(text, number)| Line {
            number,
            text: text.to_owned(),
            is_long_doc: (doc.0 + DOC_LINES..doc.1).contains(&number),
        });
        let mut source = Self {
            place: call.place(id),
            end_line,
            enclosing: Vec::new(),
            lines: lines.collect(),
            is_outline,
            methods: Vec::new(),
            cuts: Vec::new(),
        };
        if excerpt == Excerpt::Header || is_outline {
            source.shorten_doc();
        }
        if is_outline && (excerpt == Excerpt::Usual || id.is_file()) {
            source
                .lines
                .truncate(source.lines.iter().rposition(|line| !line.text.trim().is_empty()).map_or(0, |it| it + 1));
            source.add_signatures(call, id, usize::from(!id.is_file()))?;
        }
        if excerpt == Excerpt::Usual {
            let apart = graph.members(id)?.into_iter().filter(|&member| graph.node(member).parent() != Some(id));
            source.methods =
                apart.filter(|_| !id.is_file()).map(|it| Declared::of(call, it)).collect::<Outcome<_>>()?;
        }
        for parent in std::iter::successors(node.parent(), |&parent| graph.node(parent).parent()) {
            source.enclosing.insert(0, Declared::of(call, parent)?);
        }
        Ok(source)
    }

    fn add_signatures(&mut self, call: &Call, id: NodeId, indent: usize) -> Outcome<()> {
        for &child in call.graph.children(id)? {
            let node = call.graph.node(child);
            let Some(definition) = node.definition.filter(|_| !node.has(DefFlags::OVERLOAD)) else { continue };
            let text = match definition.kind {
                DefKind::Field | DefKind::Variant if self.place.qualified.is_none() => continue,
                DefKind::Test | DefKind::Suite => format!("{} {:?}", definition.kind, definition.name),
                _ => call.signature(child)?,
            };
            let text = format!("{}{text}", "  ".repeat(indent));
            self.lines.push(Line { number: definition.line, text, is_long_doc: false });
            if is_container(definition) {
                self.add_signatures(call, child, indent + 1)?;
            }
        }
        Ok(())
    }

    fn shorten_doc(&mut self) {
        if self.lines.iter().filter(|line| line.is_long_doc).count() > 1 {
            self.lines.dedup_by(|line, previous| line.is_long_doc && previous.is_long_doc);
            self.lines.iter_mut().filter(|line| line.is_long_doc).for_each(|line| line.text = "…".to_owned());
        }
    }

    /// Cuts it down to about `room` bytes of text. With `code_first`, a long doc comment goes before any code does.
    pub(crate) fn fitted(mut self, room: usize, code_first: bool) -> Self {
        if code_first && self.text().len() > room {
            self.shorten_doc();
        }
        let mut left = room.saturating_sub(self.heading().len());
        let mut fits = |size: usize| {
            left = left.saturating_sub(size);
            left > 0
        };
        let lines = self.lines.iter().take_while(|line| fits(line.text.len() + 6)).count().max(1);
        let methods = self.methods.iter().take_while(|method| fits(method.row().len() + 3)).count();
        if let Some(next) = self.lines.get(lines) {
            let number = next.number;
            self.cuts.push(if self.is_outline && code_first {
                "cut; get_source gives the whole outline".to_owned()
            } else {
                format!("cut; get_source with from_line {number} gives the rest, to line {}", self.end_line)
            });
            self.lines.truncate(lines);
        }
        if let [only] = &mut self.lines[..] {
            only.text = clipped(&only.text, room.max(200));
        }
        if methods < self.methods.len() {
            self.cuts
                .push(format!("{} not shown; get_source lists them", count(self.methods.len() - methods, "method")));
            self.methods.truncate(methods);
        }
        self
    }

    fn heading(&self) -> String {
        let mut text = self.place.heading();
        if self.place.qualified.is_none() {
            text += &format!("  {}", count(self.end_line as usize, "line"));
        }
        if self.is_outline {
            text += "; outline (from_line gives the text)";
        }
        text.push('\n');
        // The qualified name already has the titles of the suites around a test.
        for outer in self.enclosing.iter().filter(|outer| outer.place.kind != "suite") {
            put!(text, "{} {} …", outer.place.line, outer.signature);
        }
        text
    }

    pub(crate) fn text(&self) -> String {
        let mut text = self.heading();
        for line in &self.lines {
            match line.text.trim_end() {
                "" => text.push('\n'),
                code => put!(text, "{} {code}", line.number),
            }
        }
        if !self.methods.is_empty() {
            text += "methods:\n";
            let row = |method: &Declared| format!("{} {}", method.place.line, method.signature);
            text += &by_file(self.methods.iter().map(|method| (method.place.file.as_str(), row(method))));
        }
        text + &super::lines(&self.cuts)
    }
}

impl Serialize for Source {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let line =
            |line: &Line| if self.is_outline { format!("{} {}", line.number, line.text) } else { line.text.clone() };
        let json = serde_json::json!({
            "node": self.place.node,
            "file": self.place.file,
            "line": self.place.line,
            "kind": self.place.kind,
            "first_line": self.lines.first().map(|line| line.number),
            "end_line": self.end_line,
            "source": self.lines.iter().map(line).collect::<Vec<_>>().join("\n"),
            "outline": self.is_outline,
            "truncated": !self.cuts.is_empty(),
            "enclosing": self.enclosing,
            "methods": self.methods,
        });
        json.serialize(serializer)
    }
}

fn is_container(definition: &Definition) -> bool {
    definition.kind.is_type() || matches!(definition.kind, DefKind::Impl | DefKind::Module | DefKind::Suite)
}
