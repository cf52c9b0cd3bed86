//! One note: Markdown, with or without front matter.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Pin;

const OWN_KEYS: [&str; 5] = ["title", "status", "date", "language", "pins"];

#[derive(Clone, Debug, Serialize)]
pub struct Page {
    /// In `pages/`, the file's name without `.md`. Anywhere else, its path in the store.
    #[serde(rename = "page")]
    pub name: String,
    /// In the store.
    pub path: String,
    pub title: String,
    pub status: String,
    pub date: Option<String>,
    /// An ISO 639-3 code.
    pub language: Option<String>,
    pub pins: Vec<Pin>,
    #[serde(skip)]
    pub content: String,
    /// Why its front matter is not used, if it is not.
    #[serde(skip)]
    pub(crate) fault: Option<String>,
    /// The lines of its front matter that are the user's own.
    #[serde(skip)]
    pub(crate) other_keys: String,
}

/// People write a year as a title and a list as a status, so no type is insisted on.
#[derive(Default, Deserialize)]
#[serde(default)]
struct FrontMatter {
    title: Value,
    status: Value,
    date: Value,
    language: Value,
    pins: Value,
}

impl Page {
    pub(crate) fn parse(path: &str, text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let (written, body) = split(&text).unwrap_or(("", &text));
        let parsed = serde_saphyr::from_str::<Option<FrontMatter>>(written).map(Option::unwrap_or_default);
        let fault = (parsed.is_err() && !written.trim().is_empty()).then(|| "its front matter is not YAML".to_owned());
        let content = if fault.is_some() { &text } else { body }.trim_start_matches('\n').trim_end().to_owned();
        let FrontMatter { title, status, date, language, pins } = parsed.unwrap_or_default();
        let name = path.strip_prefix("pages/").and_then(|name| name.strip_suffix(".md")).unwrap_or(path).to_owned();
        let heading = || Some(content.lines().next()?.strip_prefix("# ")?.trim().to_owned());
        let title = scalar(&title).or_else(heading).unwrap_or_else(|| stem(path).to_owned());
        let pins = pins.as_array().map_or(std::slice::from_ref(&pins), Vec::as_slice).iter().filter_map(|pin| {
            serde_json::from_value(if pin.is_string() { json!({"node": pin}) } else { pin.clone() }).ok()
        });
        Self {
            status: if path.starts_with("archive/") { Some("archived".into()) } else { scalar(&status) }
                .unwrap_or("active".into()),
            date: scalar(&date),
            language: scalar(&language).or_else(|| language_of(&content)),
            pins: pins.collect(),
            other_keys: if fault.is_some() { String::new() } else { lines_of(written, |key| !OWN_KEYS.contains(&key)) },
            path: path.to_owned(),
            name,
            title,
            content,
            fault,
        }
    }

    pub(crate) fn render(&self) -> String {
        let values = [Some(&self.title), Some(&self.status), self.date.as_ref(), self.language.as_ref()];
        let lines = OWN_KEYS.iter().zip(values).filter_map(|(key, value)| Some(format!("{key}: {}\n", yaml(value?))));
        format!(
            "---\n{}{}{}---\n\n{}\n",
            lines.collect::<String>(),
            pin_lines(&self.pins),
            self.other_keys,
            self.content
        )
    }

    pub fn is_archived(&self) -> bool {
        self.path.starts_with("archive/")
    }

    /// Whether Girder may write to it.
    pub(crate) fn is_managed(&self) -> bool {
        self.path.starts_with("pages/")
    }

    /// The names in its `[[links]]`, outside code.
    pub(crate) fn links(&self) -> impl Iterator<Item = &str> {
        let prose = self.content.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2));
        let links = prose.flat_map(|part| part.split("[[").skip(1)).filter_map(|rest| Some(rest.split_once("]]")?.0));
        links
            .filter_map(|link| link.split(['|', '#']).next())
            .map(str::trim)
            .filter(|it| !it.is_empty() && !it.contains('\n'))
    }

    /// What it answers to, the most exact first.
    pub(crate) fn aliases(&self) -> [String; 3] {
        [self.name.clone(), alias(&self.path), alias(stem(&self.path))]
    }
}

/// A name as links may vary it.
pub(crate) fn alias(name: &str) -> String {
    name.trim_end_matches(".md").to_lowercase().replace([' ', '_'], "-")
}

/// A page's text with other pins, and all else as it is.
pub(crate) fn with_pins(text: &str, pins: &[Pin]) -> Option<String> {
    let plain = text.replace("\r\n", "\n");
    let (written, body) = split(&plain)?;
    let head = format!("---\n{}{}---\n", lines_of(written, |key| key != "pins"), pin_lines(pins));
    Some(if text.contains("\r\n") { (head + body).replace('\n', "\r\n") } else { head + body })
}

pub(crate) fn language_of(text: &str) -> Option<String> {
    let found = whatlang::detect(&text[..text.floor_char_boundary(4000)]).filter(|it| it.confidence() > 0.5);
    found.map(|it| it.lang().code().to_owned())
}

pub(crate) fn stem(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path).trim_end_matches(".md")
}

/// The front matter, and what follows it.
fn split(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix("---")?.trim_start_matches(' ').strip_prefix('\n')?;
    let mut end = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_end() == "---" {
            return Some((&rest[..end], &rest[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

/// The lines of the chosen top-level keys, and the comments between them.
fn lines_of(front_matter: &str, is_chosen: impl Fn(&str) -> bool) -> String {
    let mut is_kept = true;
    let kept = front_matter.split_inclusive('\n').filter(|line| {
        if let Some((key, _)) = line.split_once(':').filter(|_| !line.starts_with([' ', '\t', '-', '#'])) {
            is_kept = is_chosen(key.trim().trim_matches(['"', '\'']));
        }
        is_kept || line.starts_with('#')
    });
    kept.collect()
}

fn pin_lines(pins: &[Pin]) -> String {
    let entry = |pin: &Pin| {
        let fields = json!(pin);
        let value = |value: &Value| value.as_str().map_or_else(|| value.to_string(), yaml);
        let lines: Vec<_> =
            fields.as_object().into_iter().flatten().map(|(key, it)| format!("{key}: {}", value(it))).collect();
        format!("  - {}\n", lines.join("\n    "))
    };
    if pins.is_empty() {
        "pins: []\n".to_owned()
    } else {
        format!("pins:\n{}", pins.iter().map(entry).collect::<String>())
    }
}

/// Plain where that reads back the same. A JSON string is a YAML one too.
fn yaml(text: &str) -> String {
    let read = serde_saphyr::from_str::<Value>(&format!("key: {text}"));
    let is_plain = !text.contains(char::is_control) && read.is_ok_and(|read| read == json!({"key": text}));
    if is_plain { text.to_owned() } else { json!(text).to_string() }
}

fn scalar(value: &Value) -> Option<String> {
    let text = value
        .as_str()
        .map(str::to_owned)
        .or_else(|| (value.is_number() || value.is_boolean()).then(|| value.to_string()));
    text.map(|text| one_line(&text)).filter(|text| !text.is_empty())
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
