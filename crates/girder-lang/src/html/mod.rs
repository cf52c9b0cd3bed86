//! HTML pages and templates: their elements, style rules, scripts and event handlers.

#[cfg(test)]
mod tests;

use girder_model::{DefKind, RegionKinds, Span};

use crate::embedded::{Code, Embedded, Host, span};
use crate::markup::{Elements, Markup, Tag, copy_decoded, end_of_raw_text, find, markup_at, template_marker, until};
use crate::outlines::{Part, span_of};
use crate::typescript::hosted::{self, Page, Script};
use crate::typescript::{JAVASCRIPT, STATIC_FILE};
use crate::{Depth, Language, Words, css};

pub(crate) static DIALECTS: &[&Language] = &[&Language {
    name: "html",
    depth: Depth::Embedded,
    conventions: crate::typescript::patterns::find,
    has_formatter_rules: true,
    rules: JAVASCRIPT.rules,
    indirection: JAVASCRIPT.indirection,
    extensions: crate::typescript::PAGE_EXTENSIONS,
    embedded: |_, text| Some(scan(text)),
    ..Language::BASIC
}];

const RAW_TEXT_ELEMENTS: Words = Words("script style textarea title xmp");
const HEADINGS: Words = Words("h1 h2 h3 h4 h5 h6");
const CLASSIC_SCRIPT_TYPES: Words =
    Words("text/javascript application/javascript text/ecmascript application/x-javascript text/babel text/jsx");

#[derive(Default)]
struct Scanner<'t> {
    text: &'t str,
    code: Code,
    host: Host,
    page: Page,
    elements: Elements<'t>,
}

fn scan(text: &str) -> Embedded {
    let (mut scanner, mut at) = (Scanner { text, ..Scanner::default() }, 0);
    while let Some(start) = find(text, at, "<") {
        let markup;
        (markup, at) = markup_at(text, start);
        match markup {
            Markup::Start(tag) => at = scanner.element(&tag),
            Markup::End(name, tag) => scanner.elements.end(name, tag, 0),
            Markup::Comment(comment) => scanner.host.mark(comment, RegionKinds::COMMENT),
            Markup::Text => {}
        }
    }
    let Scanner { code, mut host, page, elements, .. } = scanner;
    host.parts = elements.finish(text);
    Embedded { code, host, lower: Box::new(move |out| hosted::lower_page(out, &page)) }
}

impl<'t> Scanner<'t> {
    /// Gives where the next tag may start.
    fn element(&mut self, tag: &Tag<'t>) -> usize {
        self.handlers(tag);
        self.elements.close_unclosed(tag);
        let name = tag.name.to_ascii_lowercase();
        if !RAW_TEXT_ELEMENTS.contains(&name) || (tag.closes_itself && name != "script") {
            let part = tag.usual_part().or_else(|| HEADINGS.contains(&name).then(|| self.heading(tag))?);
            self.elements.start(tag, part);
            return tag.span.end as usize;
        }
        // Only XHTML lets a script close itself, but nobody who writes that means the rest of the page as its text.
        let start = tag.span.end as usize;
        let (close, end) = if tag.closes_itself { (start, start) } else { end_of_raw_text(self.text, tag) };
        let content = &self.text[start..close];
        let mut part = Part { span: span(tag.span.start as usize, end), ..tag.usual_part().unwrap_or(tag.part(&name)) };
        match &*name {
            "script" => self.script(tag, content),
            "style" => {
                let faults = self.host.broken.len();
                part.parts = css::rules(self.text, start..close, false, &mut self.host);
                if has_markers(content) {
                    self.host.broken.truncate(faults);
                }
            }
            _ => {}
        }
        if tag.usual_part().is_some() || (matches!(&*name, "script" | "style") && !content.trim().is_empty()) {
            self.elements.add(part);
        }
        end
    }

    fn heading(&self, tag: &Tag) -> Option<Part> {
        let start = tag.span.end as usize;
        let title = self.text[start..until(self.text, start, |letter| letter == '<')].trim();
        (!title.is_empty() && !title.contains('{')).then(|| Part::new(title, DefKind::Section, tag.span))
    }

    fn handlers(&mut self, tag: &Tag) {
        for attribute in &tag.attributes {
            let (name, value) = (attribute.name.to_ascii_lowercase(), attribute.value.unwrap_or(""));
            let is_event = |event: &str| event.len() > 2 && event.bytes().all(|letter| letter.is_ascii_alphabetic());
            match value.strip_prefix("javascript:") {
                Some(code) if name == "href" => self.add_code(code, Script::Link, copy_decoded),
                _ if name.strip_prefix("on").is_some_and(is_event) && !value.is_empty() => {
                    self.add_code(value, Script::Handler, copy_decoded)
                }
                _ => {}
            }
        }
    }

    fn script(&mut self, tag: &Tag, content: &str) {
        let kind = tag.attribute("type").unwrap_or("").trim().to_ascii_lowercase();
        let is_module = kind == "module";
        if kind == "importmap" {
            let map: serde_json::Value = serde_json::from_str(content).unwrap_or_default();
            let imports = map["imports"].as_object().into_iter().flatten();
            self.page.import_map.extend(imports.filter_map(|(name, url)| Some((name.clone(), url.as_str()?.into()))));
        }
        if !(is_module || kind.is_empty() || CLASSIC_SCRIPT_TYPES.contains(&kind)) {
            return;
        }
        let Some(url) = tag.attribute("src") else {
            if !has_markers(content) {
                self.host.only_code.push(span_of(content, self.text));
            }
            return self.add_code(content, if is_module { Script::Module } else { Script::Classic }, Code::copy);
        };
        if let Some((written, path)) = import_path(url.trim()) {
            let at = span_of(written, self.text).start;
            self.page.scripts.push((self.code.unit(at, |code| code.copy(written, at)), Script::Loaded(path)));
        }
    }

    /// A template's markers give way to code that says nothing.
    fn add_code(&mut self, written: &str, script: Script, copy: fn(&mut Code, &str, u32)) {
        let Span { start, end } = span_of(written, self.text);
        let unit = self.code.unit(start, |code| {
            let mut copied = 0;
            for (offset, marker) in markers(written) {
                copy(code, &written[copied..offset], start + copied as u32);
                copied = offset + marker.len();
                let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
                let stand_in = match () {
                    () if !["{{", "<%=", "<%-", "<?"].iter().any(|opener| marker.starts_with(opener)) => " ",
                    () if written[..offset].ends_with(is_in_name) || written[copied..].starts_with(is_in_name) => "_",
                    () => "new.target",
                };
                code.insert(stand_in, start + offset as u32);
            }
            copy(code, &written[copied..], start + copied as u32);
        });
        if has_markers(written) {
            self.host.templated.push(Span { start, end: end + 1 });
        }
        self.page.scripts.push((unit, script));
    }
}

fn markers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut passed = 0;
    memchr::memchr2_iter(b'{', b'<', text.as_bytes()).filter_map(move |offset| {
        let marker = (offset >= passed).then(|| template_marker(&text[offset..]))??;
        passed = offset + marker.len();
        Some((offset, marker))
    })
}

fn has_markers(text: &str) -> bool {
    markers(text).next().is_some()
}

/// The part of a script's address that names a file, and the path by which that is imported. None if it is elsewhere.
fn import_path(url: &str) -> Option<(&str, String)> {
    let is_script = |path: &&str| [".js", ".mjs"].iter().any(|ending| path.ends_with(ending));
    if let Some((0, marker)) = markers(url).next() {
        // `{% static 'app.js' %}`, or `{{ STATIC_URL }}app.js`.
        let mut paths = marker.split(['"', '\'']).chain(url[marker.len()..].split(['?', '#']).next());
        let path = paths.find(is_script)?;
        return Some((path, format!("{STATIC_FILE}{}", path.trim_start_matches('/'))));
    }
    let path = url.split(['?', '#']).next().filter(|path| !path.is_empty() && !path.contains(':'))?;
    (!path.starts_with("//")).then(|| (path, [if path.starts_with('/') { "" } else { "./" }, path].concat()))
}
