//! A node and its neighbours, for Graphviz and for Mermaid.

use std::fmt::Write;

use girder_index::Control;
use girder_model::Certainty;
use girder_query::{Graph, NodeId, Related, Result};

/// The subject is the first node.
pub struct Neighbourhood {
    pub nodes: Vec<NodeId>,
    pub arrows: Vec<Arrow>,
    /// How many neighbours the limit left out.
    pub omitted: usize,
}

/// Between positions among the nodes.
#[derive(serde::Serialize)]
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    /// `calls`, `uses`, `imports` or `implements`.
    pub verb: &'static str,
    pub certainty: Certainty,
}

impl Neighbourhood {
    /// Takes at most `limit` neighbours in each relation, the nearest and most certain first.
    pub fn of(graph: &Graph, id: NodeId, depth: u32, limit: usize, control: &Control) -> Result<Self> {
        let relations = match graph.node(id).definition {
            None => {
                let importers = graph.importers(id)?.items.into_iter();
                let files = importers.map(|item| Related { node: item.node.file(), ..item }).collect();
                vec![("imports", true, files), ("imports", false, graph.imports(id)?.items)]
            }
            Some(definition) => vec![
                match definition.kind.is_function() {
                    true => ("calls", true, graph.callers(id, depth, control)?.items),
                    false => ("uses", true, graph.references(id)?.items),
                },
                ("calls", false, graph.callees(id, depth, control)?.items),
                ("implements", true, graph.implementations(id)?.items),
                ("implements", false, graph.supertypes(id)?.items),
            ],
        };
        let mut drawing = Self { nodes: vec![id], arrows: Vec::new(), omitted: 0 };
        let mut positions = std::collections::HashMap::from([(id, 0)]);
        for (verb, points_here, items) in relations {
            drawing.omitted += items.len().saturating_sub(limit);
            for item in items.into_iter().take(limit) {
                let [far, near] = [item.node, item.via.unwrap_or(id)].map(|node| {
                    *positions.entry(node).or_insert_with(|| {
                        drawing.nodes.push(node);
                        drawing.nodes.len() - 1
                    })
                });
                let (from, to) = if points_here { (far, near) } else { (near, far) };
                let certainty = item.uses.iter().map(|found| found.certainty).min().unwrap_or(item.certainty);
                drawing.arrows.push(Arrow { from, to, verb, certainty });
            }
        }
        drawing.arrows.sort_by_key(|arrow| (arrow.from, arrow.to, arrow.verb, arrow.certainty));
        drawing.arrows.dedup_by_key(|arrow| (arrow.from, arrow.to, arrow.verb));
        Ok(drawing)
    }

    pub fn dot(&self, graph: &Graph) -> String {
        let quoted =
            |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', " ");
        let mut text = "digraph girder {\n  rankdir=LR;\n  node [shape=box];\n".to_owned();
        for (position, label) in self.labels(graph).enumerate() {
            let label = label.iter().map(|line| quoted(line)).collect::<Vec<_>>().join("\\n");
            writeln!(text, "  n{position} [label=\"{label}\"{}];", if position == 0 { ", penwidth=3" } else { "" })
                .ok();
        }
        for arrow @ Arrow { from, to, certainty, .. } in &self.arrows {
            let style = match certainty {
                Certainty::Must => "solid",
                Certainty::May => "dashed",
                _ => "dotted",
            };
            writeln!(text, "  n{from} -> n{to} [label=\"{}\", style={style}];", arrow.label()).ok();
        }
        text.extend(self.footnote().map(|note| format!("  label=\"{note}\";\n")));
        text + "}\n"
    }

    pub fn mermaid(&self, graph: &Graph) -> String {
        let escaped = |letter: char| match letter {
            _ if letter.is_alphanumeric() || " ./:".contains(letter) => letter.to_string(),
            '_' => letter.to_string(),
            _ => format!("#{};", u32::from(letter)),
        };
        let mut text = "flowchart LR\n".to_owned();
        for (position, label) in self.labels(graph).enumerate() {
            // Two underscores would start bold text.
            let lines =
                label.iter().map(|line| line.chars().map(escaped).collect::<String>().replace("__", "#95;#95;"));
            writeln!(text, "  n{position}[\"{}\"]", lines.collect::<Vec<_>>().join("<br>")).ok();
        }
        for arrow @ Arrow { from, to, certainty, .. } in &self.arrows {
            let line = if *certainty == Certainty::Must { "-->" } else { "-.->" };
            writeln!(text, "  n{from} {line}|\"{}\"| n{to}", arrow.label()).ok();
        }
        text.extend(self.footnote().map(|note| format!("  more[\"{note}\"]\n")));
        text + "  style n0 stroke-width:3px\n"
    }

    fn labels<'g>(&self, graph: &'g Graph) -> impl Iterator<Item = Vec<&'g str>> {
        let nodes = self.nodes.iter().map(|&id| graph.node(id));
        nodes.map(|node| node.definition.map(|it| &*it.qualified).into_iter().chain([&*node.file.path]).collect())
    }

    fn footnote(&self) -> Option<String> {
        (self.omitted > 0).then(|| format!("{} more are left out, and --limit 0 draws all", self.omitted))
    }
}

impl Arrow {
    fn label(&self) -> String {
        match self.certainty {
            Certainty::Must => self.verb.to_owned(),
            certainty => format!("{} ({certainty})", self.verb),
        }
    }
}
