//! Decides which definition each reference means.

use girder_model::{Facts, FileId, Layout, Links, Rules, Topic};

/// The facts of a project's files.
pub trait Project: Sync {
    /// Asked only for files that the layout was given or that [`Project::publishers`] named.
    fn facts(&self, file: FileId) -> &Facts;

    /// The files of this family whose [`Facts::published`] has the topic, ordered by path and without repeats.
    fn publishers(&self, topic: Topic) -> &[FileId];
}

/// Resolves one file of a family. Files are independent of each other, so any number may be resolved at once.
pub fn resolve(_rules: &dyn Rules, _layout: &dyn Layout, _project: &dyn Project, _file: FileId) -> Links {
    Links::default()
}
