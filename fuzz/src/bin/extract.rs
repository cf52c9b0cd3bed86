//! Extracts and resolves a small project in the dialect of the file extension in `GIRDER_FUZZ_EXTENSION`.
//!
//! A form feed in the input starts another file, so that imports and packages are reached too.

#![no_main]

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use girder_lang::Language;
use girder_model::{DefKey, Extracted, Facts, FileId, Links, SourceFile, Topic};

static PATHS: LazyLock<[String; 3]> = LazyLock::new(|| {
    let extension = std::env::var("GIRDER_FUZZ_EXTENSION").expect("GIRDER_FUZZ_EXTENSION is not set");
    ["a", "b", "main"].map(|name| format!("{name}.{extension}"))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let language = girder_lang::language_of(&PATHS[0]).expect("no language has that extension");
    girder_index::on_big_stack(|| check(language, &String::from_utf8_lossy(bytes)));
});

struct Project(Vec<Extracted>);

impl girder_resolve::Project for Project {
    fn facts(&self, file: FileId) -> &Facts {
        &self.0[file.index()].facts
    }

    fn publishers(&self, topic: Topic) -> Arc<[FileId]> {
        let publishes = |&file: &FileId| self.facts(file).published.iter().any(|published| published.topic == topic);
        (0..self.0.len()).map(FileId::new).filter(publishes).collect()
    }
}

fn check(language: &Language, input: &str) {
    let mut project = Project(Vec::new());
    for text in input.splitn(PATHS.len(), '\x0c') {
        let Ok(extracted) = language.extract(text) else { return };
        check_extracted(text, &extracted);
        assert_eq!(language.digest(text).outline, extracted.outline);
        project.0.push(extracted);
    }
    let files: Vec<_> = (project.0.iter().zip(&*PATHS).enumerate())
        .map(|(index, (extracted, path))| SourceFile { id: FileId::new(index), path, header: &extracted.header })
        .collect();
    let layout = language.rules.layout(&files, &[]);
    for file in &files {
        check_links(&girder_resolve::resolve(language.rules, &*layout, &project, file.id).0, &project);
    }
}

fn check_extracted(text: &str, Extracted { outline, facts, .. }: &Extracted) {
    let mut names = HashSet::new();
    for (index, definition) in outline.definitions.iter().enumerate() {
        for span in [definition.span, definition.signature, definition.doc] {
            assert!(text.get(span.range()).is_some(), "a span is not in the text: {definition:?}");
        }
        assert!(definition.parent.is_none_or(|parent| parent.index() < index), "before its parent: {definition:?}");
        assert!(definition.first_line <= definition.end_line, "ends before it starts: {definition:?}");
        assert!(names.insert(&definition.qualified), "its name is taken: {definition:?}");
    }
    for site in &facts.sites {
        assert!(text.is_char_boundary(site.offset as usize), "a site is not in the text: {site:?}");
    }
}

fn check_links(links: &Links, project: &Project) {
    assert!(links.sites.iter().all(|link| (link.answer as usize) < links.answers.len()));
    for target in links.answers.iter().flat_map(|answer| answer.targets.iter().chain(&answer.in_other_builds)) {
        let keys = &project.0[target.file.index()].facts.def_keys;
        assert!(target.key == DefKey::FILE || keys.contains(&target.key), "a target is no definition: {target:?}");
    }
}
