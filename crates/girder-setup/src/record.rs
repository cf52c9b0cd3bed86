//! What setup wrote, kept in `setup/record.json` under Girder's folder. Later releases must still read it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk::read;
use crate::flags::Flags;
use crate::item::{Item, Kind};
use crate::machine::Machine;
use crate::{Error, Result};

const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    /// Whether setup was the first to put a binary in `bin/`.
    pub(crate) created_binary: bool,
    pub(crate) created_folders: BTreeSet<PathBuf>,
    pub(crate) files: Vec<Written>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) skills: Vec<Skill>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) blocks: Vec<Block>,
}

/// The core, in an agent's instruction file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Block {
    pub(crate) agent: String,
    pub(crate) path: PathBuf,
    pub(crate) created_file: bool,
    /// The line breaks that were put before it.
    pub(crate) separator: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Skill {
    pub(crate) agent: String,
    pub(crate) path: PathBuf,
    /// As it was written.
    pub(crate) text: String,
}

/// Setup's share of one file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Written {
    pub(crate) agent: String,
    pub(crate) path: PathBuf,
    /// The folder of this file's copies, beside the record.
    copies: String,
    pub(crate) created_file: bool,
    /// Outermost first.
    pub(crate) created_containers: Vec<Container>,
    pub(crate) items: Vec<Item>,
}

/// A map or list that setup made to hold an item.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Container {
    pub(crate) path: Vec<String>,
    /// The key was there already, with no value.
    pub(crate) was_null: bool,
}

/// Copies of a config.
pub(crate) struct Copies {
    /// Just before setup last changed it.
    pub(crate) backup: PathBuf,
    /// Just after.
    pub(crate) as_written: PathBuf,
    /// At that time, had setup never run.
    pub(crate) without_girder: PathBuf,
}

impl Record {
    pub(crate) fn path(machine: &Machine) -> PathBuf {
        folder(machine).join("record.json")
    }

    pub(crate) fn load(machine: &Machine) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let path = Self::path(machine);
        let damaged = |cause: String| {
            Error(format!(
                "cannot read {}, the record of what setup wrote: {cause}; \
                 restore it, or delete it and take Girder's entries out of each config by hand",
                path.display()
            ))
        };
        let Some(text) = read(&path).map_err(|error| damaged(error.0))? else {
            return Ok(Self { version: VERSION, ..Self::default() });
        };
        if serde_json::from_str(&text).is_ok_and(|header: Header| header.version > VERSION) {
            return Err(Error(format!("a newer Girder wrote {}; run this command with that one", path.display())));
        }
        serde_json::from_str(&text).map_err(|error| damaged(error.to_string()))
    }

    pub(crate) fn text(&self) -> Result<String> {
        serde_json::to_string_pretty(self).map(|text| text + "\n").map_err(|error| Error(error.to_string()))
    }

    /// The share of this file, which is empty if setup has written nothing there.
    pub(crate) fn share(&self, agent: &str, path: &Path) -> Written {
        self.files.iter().find(|file| file.agent == agent && file.path == path).cloned().unwrap_or_else(|| {
            let mut names = (1..).map(|number: u32| format!("{agent}-{number}"));
            Written {
                agent: agent.into(),
                path: path.into(),
                copies: names.find(|name| self.files.iter().all(|file| file.copies != *name)).unwrap_or_default(),
                created_file: false,
                created_containers: Vec::new(),
                items: Vec::new(),
            }
        })
    }

    /// Those of the server that was last written for an agent.
    pub(crate) fn flags(&self, agent: &str) -> Flags {
        let mut items = self.files.iter().filter(|file| file.agent == agent).flat_map(|file| &file.items);
        items.find(|item| item.kind == Kind::Server).map(|server| Flags::of(&server.value)).unwrap_or_default()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.skills.is_empty() && self.blocks.is_empty()
    }

    pub(crate) fn update(&mut self, share: &Written) {
        match self.files.iter_mut().find(|file| file.copies == share.copies) {
            Some(file) => file.clone_from(share),
            None => self.files.push(share.clone()),
        }
        self.files.retain(|file| !file.items.is_empty());
    }
}

impl Written {
    pub(crate) fn copies(&self, machine: &Machine) -> Copies {
        let folder = folder(machine).join(&self.copies);
        Copies {
            backup: folder.join("backup"),
            as_written: folder.join("as-written"),
            without_girder: folder.join("without-girder"),
        }
    }
}

pub(crate) fn folder(machine: &Machine) -> PathBuf {
    machine.state.join("setup")
}
