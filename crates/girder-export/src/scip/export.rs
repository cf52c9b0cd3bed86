//! Writes definitions, references and implementations as a SCIP index.

use girder_index::Control;
use girder_model::{Certainty, DefFlags, DefKind, SiteKind};
use girder_query::{Graph, Node, NodeId};
use protobuf::Message;
use scip::types::descriptor::Suffix;
use scip::types::symbol_information::Kind;
use scip::types::{
    Descriptor, Document, Index, Metadata, Occurrence, Package, PositionEncoding, Relationship, Signature, Symbol,
    SymbolInformation, SymbolRole, TextEncoding, ToolInfo,
};
use serde::Serialize;

use super::positions::Lines;
use crate::{Error, Result};

#[derive(Default, Serialize)]
pub struct Written {
    pub documents: usize,
    pub definitions: usize,
    pub references: usize,
}

pub fn export_scip(graph: &Graph, control: &Control) -> Result<(Vec<u8>, Written)> {
    let tool = ToolInfo { name: "girder".into(), version: env!("CARGO_PKG_VERSION").into(), ..ToolInfo::default() };
    let metadata = Metadata {
        tool_info: Some(tool).into(),
        project_root: url::Url::from_file_path(graph.snapshot().root()).map(String::from).unwrap_or_default(),
        text_document_encoding: TextEncoding::UTF8.into(),
        ..Metadata::default()
    };
    // Messages that follow each other are one message, so no more than the bytes are held at once.
    let parts = graph.gather(control, |file| {
        let document = document(graph, file)?;
        let counts = (document.symbols.len(), document.occurrences.len() - document.symbols.len());
        Ok(vec![(Index { documents: vec![document], ..Index::default() }.write_to_bytes(), counts)])
    })?;
    let unwritten = |error: protobuf::Error| Error::Invalid(format!("cannot write SCIP: {error}"));
    let mut bytes =
        Index { metadata: Some(metadata).into(), ..Index::default() }.write_to_bytes().map_err(unwritten)?;
    let mut written = Written { documents: parts.len(), ..Written::default() };
    for (part, (symbols, references)) in parts {
        bytes.extend(part.map_err(unwritten)?);
        written.definitions += symbols - 1;
        written.references += references;
    }
    Ok((bytes, written))
}

fn document(graph: &Graph, file: NodeId) -> girder_query::Result<Document> {
    let (text, source) = (graph.text(file)?, graph.node(file).file);
    let lines = Lines::new(&text);
    // A name that is not written where it is used, or is quoted, has no width.
    let word = |offset: u32, name: &str| {
        let start = text.floor_char_boundary(offset as usize);
        lines.range(start..start + if text[start..].starts_with(name) { name.len() } else { 0 })
    };
    let mut document = Document {
        language: source.language.name.to_owned(),
        relative_path: source.path.clone(),
        position_encoding: PositionEncoding::UTF8CodeUnitOffsetFromLineStart.into(),
        ..Document::default()
    };
    let definitions =
        graph.definitions(file)?.filter(|node| node.definition.is_some_and(|it| it.kind != DefKind::Impl));
    for node in [graph.node(file)].into_iter().chain(definitions) {
        let test = if node.is_test_code() { SymbolRole::Test as i32 } else { 0 };
        document.occurrences.push(Occurrence {
            range: node.definition.map_or(vec![0; 3], |it| word(it.name_offset, &it.name)),
            enclosing_range: node.definition.map_or(Vec::new(), |it| lines.range(it.span.range())),
            symbol: symbol(graph, node),
            symbol_roles: SymbolRole::Definition as i32 | test,
            ..Occurrence::default()
        });
        document.symbols.push(information(graph, node, &text)?);
    }
    for site in graph.sites(file)?.filter(|site| site.answer.certainty <= Certainty::May) {
        for &target in &site.answer.targets {
            let Some(target) = graph.node_of(target)? else { continue };
            document.occurrences.push(Occurrence {
                range: word(site.link.offset, &site.answer.name),
                symbol: symbol(graph, graph.node(target)),
                symbol_roles: if site.link.kind == SiteKind::Import { SymbolRole::Import as i32 } else { 0 },
                ..Occurrence::default()
            });
        }
    }
    document.occurrences.sort_by(|a, b| a.range[..2].cmp(&b.range[..2]));
    Ok(document)
}

fn information(graph: &Graph, node: Node, text: &str) -> girder_query::Result<SymbolInformation> {
    let mut information = SymbolInformation {
        symbol: symbol(graph, node),
        display_name: node.name().to_owned(),
        kind: kind(node).into(),
        ..SymbolInformation::default()
    };
    let Some(definition) = node.definition else { return Ok(information) };
    let [doc, header] = [definition.doc, definition.signature].map(|span| text.get(span.range()).unwrap_or_default());
    let signature = Signature { language: node.file.language.name.into(), text: header.into(), ..Signature::default() };
    information.signature_documentation = Some(signature).into();
    information.documentation.extend((!doc.is_empty()).then(|| doc.to_owned()));
    if definition.kind.is_type() || node.is_function() && node.has(DefFlags::MEMBER) {
        let implemented = |upper: girder_query::Related| Relationship {
            symbol: symbol(graph, graph.node(upper.node)),
            is_implementation: true,
            is_reference: node.is_function(),
            ..Relationship::default()
        };
        information.relationships = graph.supertypes(node.id)?.items.into_iter().map(implemented).collect();
    }
    Ok(information)
}

/// Made of the node's path and qualified name, which no other has.
fn symbol(graph: &Graph, node: Node) -> String {
    let descriptor =
        |name: &str, suffix: Suffix| Descriptor { name: name.into(), suffix: suffix.into(), ..Descriptor::default() };
    let mut descriptors: Vec<_> = node.file.path.split('/').map(|part| descriptor(part, Suffix::Namespace)).collect();
    if let Some(definition) = node.definition {
        let mut names: Vec<&str> = definition.qualified.split('.').collect();
        if names.contains(&"") || definition.qualified.contains('"') {
            names = vec![&definition.qualified];
        }
        let suffix = match definition.kind {
            DefKind::Macro => Suffix::Macro,
            kind if kind.is_type() || kind == DefKind::Module => Suffix::Type,
            kind if kind.is_function() => Suffix::Method,
            _ => Suffix::Term,
        };
        let last = names.pop().map(|name| descriptor(name, suffix));
        descriptors.extend(names.into_iter().map(|name| descriptor(name, Suffix::Type)).chain(last));
    }
    let project = graph.snapshot().root().file_name().unwrap_or_default().to_string_lossy().replace(' ', "  ");
    let package = Some(Package { name: project, ..Package::default() }).into();
    scip::symbol::format_symbol(Symbol { scheme: "girder".into(), package, descriptors, ..Symbol::default() })
}

fn kind(node: Node) -> Kind {
    let Some(definition) = node.definition else { return Kind::File };
    match definition.kind {
        DefKind::Function | DefKind::Test => Kind::Function,
        DefKind::Method => Kind::Method,
        DefKind::Constructor => Kind::Constructor,
        DefKind::Property => Kind::Property,
        DefKind::Macro => Kind::Macro,
        DefKind::Class => Kind::Class,
        DefKind::Struct => Kind::Struct,
        DefKind::Enum => Kind::Enum,
        DefKind::Interface => Kind::Interface,
        DefKind::Trait => Kind::Trait,
        DefKind::Alias => Kind::TypeAlias,
        DefKind::Module | DefKind::Suite => Kind::Module,
        DefKind::Constant => Kind::Constant,
        DefKind::Variable => Kind::Variable,
        DefKind::Field => Kind::Field,
        DefKind::Variant => Kind::EnumMember,
        _ => Kind::UnspecifiedKind,
    }
}
