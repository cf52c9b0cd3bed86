//! Resolves a checkout's files as if the checkouts that it depends on were folders of it. Nothing is stored.

use std::sync::Arc;

use girder_model::{Facts, FileId, LIBRARY_FOLDER, Links, Manifest, Rules, SourceFile, Target, Topic};
use girder_resolve::Project;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::family::Family;
use crate::{Result, Snapshot, on_big_stack};

/// Links whose targets may lie in the first library.
pub struct Beside {
    /// In the order in which they were asked for.
    pub links: Vec<Links>,
    first_id: u32,
}

impl Beside {
    /// A target of the first library, as the links have it.
    pub fn target(&self, in_library: Target) -> Target {
        Target { file: FileId(self.first_id + in_library.file.0), ..in_library }
    }
}

/// Each checkout's files are numbered from where the last one's end.
struct Together<'a> {
    families: Vec<(u32, Family<'a>)>,
    /// In the order of paths.
    positions: FxHashMap<FileId, usize>,
}

impl Project for Together<'_> {
    fn facts(&self, file: FileId) -> &Facts {
        let (first_id, family) = &self.families[self.families.partition_point(|&(first_id, _)| first_id <= file.0) - 1];
        family.facts(FileId(file.0 - first_id))
    }

    fn publishers(&self, topic: Topic) -> Arc<[FileId]> {
        let mut all = Vec::new();
        for (first_id, family) in &self.families {
            all.extend(family.publishers(topic).iter().map(|file| FileId(first_id + file.0)));
        }
        all.sort_unstable_by_key(|file| self.positions[file]);
        all.into()
    }
}

impl Snapshot {
    /// The `wanted` files are this snapshot's, and of one family.
    pub fn resolve_beside(&self, libraries: &[&Snapshot], rules: &dyn Rules, wanted: &[FileId]) -> Result<Beside> {
        let snapshots = [&[self], libraries].concat();
        let entries = snapshots.iter().map(|snapshot| snapshot.entries_of(rules)).collect::<Result<Vec<_>>>()?;
        let (mut files, mut manifests, mut families, mut first_id) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (number, (snapshot, entries)) in snapshots.iter().zip(&entries).enumerate() {
            // A root that is a package gives it its name, so each library keeps its own.
            let name = snapshot.root().file_name().unwrap_or_default().to_string_lossy();
            let folder = if number == 0 { String::new() } else { format!("{LIBRARY_FOLDER}{number}/{name}/") };
            files.extend(
                entries.iter().map(|it| (format!("{folder}{}", it.path), FileId(first_id + it.id.0), &it.header)),
            );
            manifests.extend(snapshot.manifests().into_iter().map(|it| (format!("{folder}{}", it.path), it.text)));
            families.push((
                first_id,
                Family::new(&Vec::from_iter(entries), &mut FxHashMap::default(), Some(&snapshot.reader)),
            ));
            first_id += entries.iter().map(|entry| entry.id.0 + 1).max().unwrap_or(1);
        }
        files.sort_by(|a, b| a.0.cmp(&b.0));
        manifests.sort();
        let sources: Vec<_> = files.iter().map(|(path, id, header)| SourceFile { id: *id, path, header }).collect();
        let manifests: Vec<_> = manifests.iter().map(|(path, text)| Manifest { path, text }).collect();
        let together = Together { families, positions: sources.iter().map(|file| file.id).zip(0..).collect() };
        let links = on_big_stack(|| {
            let layout = rules.layout(&sources, &manifests);
            wanted.par_iter().map(|&file| girder_resolve::resolve(rules, &*layout, &together, file).0).collect()
        });
        let first_id = together.families.get(1).map_or(first_id, |&(first_id, _)| first_id);
        for (snapshot, (_, family)) in snapshots.iter().zip(together.families) {
            snapshot.checked(family.finish())?;
        }
        Ok(Beside { links, first_id })
    }
}
