//! Names as a language's users write them: with its signs, led by a declared namespace, or in another case.

use girder_index::Control;
use girder_model::DefKind;

use crate::lookup::{bare, parts};
use crate::{Graph, Node, NodeId, Result};

impl Graph {
    /// For a name that fits nothing as it is written.
    pub(crate) fn find_by_idiom(&self, written: &str, control: &Control) -> Result<Vec<NodeId>> {
        let dotted = dotted(written);
        let wanted = parts(&dotted);
        let Some(last) = wanted.last().map(|last| bare(last)) else { return Ok(Vec::new()) };
        let mut found = self.find_by_name(&dotted)?;
        found.retain(|&id| self.node(id).semantics().namespaces);
        if !found.is_empty() {
            return Ok(found);
        }
        if let Some(class) = dotted.strip_suffix(".new") {
            for class in self.find_by_name(class)?.into_iter().filter(|&id| self.node(id).semantics().namespaces) {
                let members = self.children(class)?.iter();
                found.extend(
                    members.filter(|&&id| self.node(id).definition.is_some_and(|it| it.kind == DefKind::Constructor)),
                );
            }
            if !found.is_empty() {
                return Ok(found);
            }
        }
        let has_name = self.named(last)?;
        let files = self.code_files().filter(|&file| {
            let semantics = self.node(file).semantics();
            semantics.ignores_case || semantics.namespaces && has_name.iter().any(|id| id.file() == file)
        });
        let fits = self.gather_from(files, control, |file| {
            let mut fits = Vec::new();
            for node in self.definitions(file)?.filter(|it| it.semantics().is_same_name(it.name(), last)) {
                if let Some(namespace) = before_qualified(&wanted, node) {
                    fits.extend(self.distance_within(file, namespace)?.map(|distance| (distance, node.id)));
                }
            }
            Ok(fits)
        })?;
        let nearest = fits.iter().map(|&(distance, _)| distance).min();
        Ok(fits.into_iter().filter(|&(distance, _)| Some(distance) == nearest).map(|(_, id)| id).collect())
    }

    /// How many levels below `namespace` lies the nearest one that a file declares.
    fn distance_within(&self, file: NodeId, namespace: &[&str]) -> Result<Option<usize>> {
        if namespace.is_empty() {
            return Ok(Some(0));
        }
        let indexed = self.node(file).file;
        let Ok(extracted) = indexed.language.extract_file(&indexed.path, &self.text(file)?) else { return Ok(None) };
        let semantics = self.node(file).semantics();
        let distances = extracted.header.namespaces.iter().filter_map(|declared| {
            let declared: Vec<&str> = declared.split(['.', '\\']).collect();
            let is_it = |run: &[&str]| run.iter().zip(namespace).all(|(one, other)| semantics.is_same_name(one, other));
            declared.windows(namespace.len()).rev().position(is_it)
        });
        Ok(distances.min())
    }
}

/// `Shop.Cart.total` for `\Shop\Cart->total`, `global::Shop.Cart$total`, `[Shop.Cart]::total` or `&Shop.Cart.total`.
fn dotted(written: &str) -> String {
    let name = written.strip_prefix("global::").unwrap_or(written).trim_start_matches(['&', '?', '#', '[']);
    name.replace("]::", ".").replace("->", ".").trim_end_matches(']').replace(['\\', '$'], ".")
}

/// The parts of a written name that come before a definition's qualified name, if the rest end that.
fn before_qualified<'a>(written: &'a [&'a str], node: Node) -> Option<&'a [&'a str]> {
    let qualified = parts(&node.definition?.qualified);
    let mut pairs = written.iter().rev().zip(qualified.iter().rev());
    let is_end = pairs
        .all(|(written, part)| [*part, bare(part)].iter().any(|part| node.semantics().is_same_name(written, part)));
    is_end.then(|| &written[..written.len().saturating_sub(qualified.len())])
}
