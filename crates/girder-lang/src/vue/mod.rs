//! Vue's single-file components. Each is a class with its file's name, and holds all that the file defines.

mod template;
#[cfg(test)]
mod tests;

use girder_model::RegionKinds;

use crate::embedded::{Code, Embedded, Host, span};
use crate::markup::{Elements, Markup, Tag, end_of_raw_text, find, markup_at};
use crate::outlines::{Part, span_of};
use crate::typescript::hosted::{self, SingleFile, Step, Syntax, pascal_case};
use crate::typescript::{self, JAVASCRIPT};
use crate::{Depth, Language, css};

pub(crate) static DIALECTS: &[&Language] = &[&Language {
    name: "vue",
    depth: Depth::Embedded,
    conventions: crate::typescript::patterns::find,
    has_formatter_rules: true,
    rules: JAVASCRIPT.rules,
    indirection: JAVASCRIPT.indirection,
    is_named_by_file: true,
    extensions: &["vue"],
    embedded: |name, text| Some(scan(name, text)),
    is_test_file: typescript::is_test_file,
    tests_in: |_, _| Vec::new(),
    ..Language::BASIC
}];

#[derive(Default)]
struct Scanner<'t> {
    text: &'t str,
    code: Code,
    host: Host,
    file: SingleFile,
    elements: Elements<'t>,
}

fn scan(file_name: &str, text: &str) -> Embedded {
    let (mut scanner, mut at) = (Scanner { text, ..Scanner::default() }, 0);
    while let Some(start) = find(text, at, "<") {
        let markup;
        (markup, at) = markup_at(text, start);
        match markup {
            Markup::Start(tag) => at = scanner.block(&tag),
            Markup::Comment(comment) => scanner.host.mark(comment, RegionKinds::COMMENT),
            Markup::End(..) | Markup::Text => {}
        }
    }
    let Scanner { code, mut host, mut file, elements, .. } = scanner;
    file.name = pascal_case(file_name.strip_suffix(".vue").unwrap_or(file_name));
    if file.name.is_empty() {
        file.name = "Component".to_owned();
    }
    (host.parts, host.is_component) = (elements.finish(text), true);
    Embedded { code, host, lower: Box::new(move |out| hosted::lower_component(out, &file)) }
}

impl<'t> Scanner<'t> {
    /// Gives where it ends.
    fn block(&mut self, tag: &Tag<'t>) -> usize {
        let (start, language) = (tag.span.end as usize, tag.attribute("lang").unwrap_or(""));
        if tag.name == "template" && matches!(language, "" | "html") {
            return self.template(tag);
        }
        let (close, end) = if tag.closes_itself { (start, start) } else { end_of_raw_text(self.text, tag) };
        let mut part = Part { span: span(tag.span.start as usize, end), ..tag.part(tag.name) };
        match (tag.name, language) {
            ("script", "" | "js" | "jsx" | "ts" | "tsx") => {
                self.script(tag, &self.text[start..close], language);
                return end;
            }
            // It has uses that are not read.
            ("script" | "template", _) => self.host.broken.push(tag.span.start),
            ("style", "" | "css" | "postcss" | "scss" | "less") => {
                part.parts = css::rules(self.text, start..close, !matches!(language, "" | "css"), &mut self.host);
                self.bound_in_style(&self.text[start..close]);
            }
            _ => {}
        }
        self.elements.add(part);
        end
    }

    fn script(&mut self, tag: &Tag, content: &'t str, language: &str) {
        self.file.has_setup |= tag.attribute("setup").is_some();
        if let Some(address) = tag.attribute("src").filter(|address| !address.is_empty()) {
            let at = span_of(address, self.text).start;
            self.file.loaded.push(self.code.unit(at, |code| code.copy(address, at)));
        }
        let syntax = match language {
            "ts" => Syntax::TypeScript,
            "tsx" => Syntax::Tsx,
            _ => Syntax::JavaScript,
        };
        let place = span_of(content, self.text);
        self.file.scripts.push((self.code.unit(place.start, |code| code.copy(content, place.start)), syntax));
        self.host.only_code.push(place);
    }

    /// `color: v-bind(color)`, or with quotes around a longer expression.
    fn bound_in_style(&mut self, style: &str) {
        for inside in style.split("v-bind(").skip(1).map(str::trim_start) {
            let quote = inside.chars().next().filter(|first| ['"', '\''].contains(first));
            let expression = quote.map_or(inside.split_once(')'), |quote| inside[1..].split_once(quote));
            if let Some((expression, _)) = expression {
                let code = self.wrapped("(", expression, "\n)");
                self.file.template.push(Step::Code(code));
            }
        }
    }
}
