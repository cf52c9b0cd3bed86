//! The folder of notes, and reading it.

use std::fs;
use std::path::{Path, PathBuf};

use girder_index::{checkout_key, read_text};
use ignore::WalkBuilder;

use crate::page::{alias, stem};
use crate::{Error, Page, Result, Settings};

pub(crate) const CATALOG: &str = "index.md";
pub(crate) const JOURNAL: &str = "log.md";
pub(crate) const CORE: &str = "core.md";
pub(crate) const CORRECTIONS: &str = "voice-corrections.md";
pub(crate) const OWN_FILES: [&str; 4] = [CATALOG, JOURNAL, CORE, CORRECTIONS];

pub struct Memory {
    pub settings: Settings,
    pub(crate) home: PathBuf,
    /// Estimates what a text costs a model.
    pub(crate) tokens: fn(&str) -> usize,
}

/// Where what is made from the notes is kept. It is never in the store.
pub(crate) fn cache_folder(home: &Path) -> PathBuf {
    home.join("memory-index")
}

impl Memory {
    /// Reads the settings, and nothing else.
    pub fn open(home: &Path, tokens: fn(&str) -> usize) -> Result<Self> {
        Ok(Self { settings: Settings::read(home)?, home: home.to_owned(), tokens })
    }

    pub fn folder(&self) -> &Path {
        &self.settings.path
    }

    pub(crate) fn cache(&self, extension: &str) -> PathBuf {
        cache_folder(&self.home).join(format!("{}.{extension}", checkout_key(self.folder())))
    }

    /// Every Markdown file but the store's own, by name, and the paths of those that cannot be read. No link is followed.
    pub fn pages(&self) -> (Vec<Page>, Vec<String>) {
        let (mut pages, mut unread) = (Vec::new(), Vec::new());
        let walk = WalkBuilder::new(self.folder())
            .standard_filters(false)
            .hidden(true)
            .filter_entry(|it| it.file_name() != "node_modules")
            .build();
        for entry in walk.flatten().filter(|it| it.path().extension().is_some_and(|extension| extension == "md")) {
            let parts = entry.path().strip_prefix(self.folder()).unwrap_or(entry.path()).iter();
            let path = parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
            match read_text(entry.path()) {
                _ if OWN_FILES.contains(&&*path) => {}
                Some(text) => pages.push(Page::parse(&path, &text)),
                None => unread.push(path),
            }
        }
        pages.sort_by(|a, b| a.name.cmp(&b.name));
        unread.sort();
        (pages, unread)
    }

    /// `field` is what the caller called the text.
    pub fn check_privacy(&self, field: &str, text: &str) -> Result<()> {
        self.settings.check_privacy(field, text)
    }

    /// A page, and those that link to it. The name is only compared with the pages', so it can lead nowhere else.
    pub fn page(&self, pages: &[Page], unread: &[String], name: &str) -> Result<(Page, Vec<String>)> {
        let name = name.trim().trim_start_matches("[[").trim_end_matches("]]");
        let wanted = [name.to_owned(), alias(name), alias(name)];
        let exactness = |page: &Page| page.aliases().iter().zip(&wanted).position(|(own, wanted)| own == wanted);
        let best = pages.iter().filter_map(|page| Some((exactness(page)?, page.is_archived()))).min();
        let found: Vec<_> = pages
            .iter()
            .filter(|page| exactness(page).map(|it| (it, page.is_archived())) == best && best.is_some())
            .collect();
        let own = || {
            OWN_FILES
                .iter()
                .find(|own| alias(own) == wanted[1])
                .and_then(|own| Some(Page::parse(own, &read_text(&self.folder().join(own))?)))
        };
        let page = match found[..] {
            [only] => only.clone(),
            [] if let Some(path) = unread.iter().find(|path| [path, stem(path)].map(alias).contains(&wanted[1])) => {
                return Err(Error::Refused(format!("{path} is not read: it is a link, binary or over 1 MiB")));
            }
            [] => own().ok_or_else(|| {
                Error::NotFound(format!(
                    "there is no page `{name:.200}`; memory_list and memory_search give their names"
                ))
            })?,
            _ => {
                let names: Vec<_> = found.iter().map(|page| &*page.name).collect();
                return Err(Error::Invalid(format!(
                    "several pages are called `{name}`; pass one of: {}",
                    names.join(", ")
                )));
            }
        };
        let aliases = page.aliases();
        let linking = pages.iter().filter(|other| other.links().any(|link| aliases.contains(&alias(link))));
        Ok((page, linking.map(|other| other.name.clone()).collect()))
    }

    /// A file of the store as it is written, to be changed and written back. Empty if there is none.
    pub(crate) fn raw(&self, path: &str) -> Result<String> {
        let path = self.folder().join(path);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
            text => text.map_err(Error::io(&path)),
        }
    }
}
