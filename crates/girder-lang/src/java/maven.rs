//! The coordinates in a `pom.xml`.

use roxmltree::{Document, Node};

use crate::Requirements;

pub(super) fn requirements(file_name: &str, text: &str) -> Option<Requirements> {
    let pom = (file_name == "pom.xml").then(|| Document::parse(text).ok())??;
    let project = pom.root_element();
    let group = value(project, "groupId").or_else(|| value(child(project, "parent")?, "groupId")).unwrap_or_default();
    let coordinates = |holder| {
        let own = value(holder, "groupId").filter(|it| !it.starts_with("${project.")).unwrap_or(group);
        Some(format!("{own}:{}", value(holder, "artifactId")?))
    };
    let dependencies = child(project, "dependencies").into_iter().flat_map(|list| list.children());
    Some(Requirements { name: coordinates(project)?, dependencies: dependencies.filter_map(coordinates).collect() })
}

fn child<'d, 't>(parent: Node<'d, 't>, name: &str) -> Option<Node<'d, 't>> {
    parent.children().find(|child| child.tag_name().name() == name)
}

fn value<'d>(parent: Node<'d, '_>, name: &str) -> Option<&'d str> {
    child(parent, name)?.text().map(str::trim)
}
