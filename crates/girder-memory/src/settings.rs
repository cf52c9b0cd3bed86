//! The `[memory]` and `[persona]` tables of `config.toml`.

use std::path::{Path, PathBuf};

use girder_config::Config;
use serde::{Deserialize, Serialize};

use crate::privacy::Builtin;
use crate::{Error, Persona, Result, SearchMode};

#[derive(Deserialize)]
#[serde(default)]
pub struct Settings {
    /// False once it is uninstalled. The hooks and `orient` then say nothing of notes.
    pub enabled: bool,
    pub path: PathBuf,
    pub search: Option<SearchMode>,
    pub old_after_days: u16,
    pub core_tokens: usize,
    pub(crate) forbid: Vec<Builtin>,
    pub(crate) private_words: Vec<String>,
    pub(crate) private_patterns: Vec<String>,
    #[serde(skip)]
    pub persona: Option<Persona>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            path: "memory".into(),
            search: None,
            old_after_days: 180,
            core_tokens: 800,
            forbid: vec![Builtin::Keys, Builtin::Cards],
            private_words: Vec::new(),
            private_patterns: Vec::new(),
            persona: None,
        }
    }
}

impl Settings {
    /// A relative path starts at Girder's home.
    pub fn read(home: &Path) -> Result<Self> {
        let config = Config::open(home)?;
        let settings: Self = config.table("memory")?.unwrap_or_default();
        let in_users_home =
            settings.path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let persona = config.table::<Persona>("persona")?.filter(|persona| *persona != Persona::default());
        Ok(Self { path: in_users_home.unwrap_or_else(|| home.join(&settings.path)), persona, ..settings })
    }
}

/// What `memory init` and `memory uninstall` set. The rest stays as it is.
#[derive(Default, Serialize)]
pub struct Choices {
    pub enabled: bool,
    pub path: Option<PathBuf>,
    /// Replaces the whole persona. An empty one is none.
    #[serde(skip)]
    pub persona: Option<Persona>,
}

impl Choices {
    pub fn save(&self, home: &Path) -> Result<()> {
        if let Some(path) = self.path.as_ref().filter(|path| path.exists() && !path.is_dir()) {
            return Err(Error::Invalid(format!("{} is not a folder", path.display())));
        }
        let mut config = Config::open(home)?;
        config.set("memory", self)?;
        if let Some(persona) = &self.persona {
            let Persona { name, pronouns, language, voice } = persona;
            let given = [
                ("name", name.is_some()),
                ("pronouns", pronouns.is_some()),
                ("language", language.is_some()),
                ("voice", voice.is_some()),
            ];
            given.iter().filter(|(_, is_given)| !is_given).for_each(|(key, _)| config.unset("persona", key));
            if *persona != Persona::default() {
                config.set("persona", persona)?;
            }
        }
        Ok(config.save().map(drop)?)
    }
}

/// Gives the version that the configuration has now, and the copy that was made if it had an older one.
pub fn migrate(home: &Path) -> Result<(usize, Option<PathBuf>)> {
    let config = Config::open(home)?;
    let backup = config.version_on_disk().map(|_| config.save()).transpose()?.flatten();
    Ok((girder_config::VERSION, backup))
}
