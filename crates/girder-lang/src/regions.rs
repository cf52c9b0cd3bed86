//! Which parts of a file are comments, docs and strings.

use girder_model::{Outline, Region, RegionKinds, Span};

const DOC_MARKERS: [&str; 4] = ["///", "//!", "/**", "/*!"];
const FENCE: &str = "```";

/// What a kind of node makes of its text, by the names that grammars share. Empty for code inside a string.
pub(crate) fn kinds_of_node(name: &str) -> Option<RegionKinds> {
    match name {
        "string" | "string_literal" | "raw_string_literal" | "interpreted_string_literal" | "template_string" => {
            Some(RegionKinds::STRING_LITERAL)
        }
        "interpolation" | "template_substitution" => Some(RegionKinds::empty()),
        _ => None,
    }
}

/// `nested` is in the order of a walk, so the innermost comes last. The result is in order and has no overlap.
pub(crate) fn flatten(nested: &[Region], text: &str, outline: &Outline) -> Vec<Region> {
    let mut docs: Vec<Span> = outline.definitions.iter().map(|definition| definition.doc).collect();
    docs.retain(|doc| doc.start < doc.end);
    docs.sort_unstable_by_key(|doc| doc.start);
    let is_doc = |span: Span| {
        let before = docs.partition_point(|doc| doc.start <= span.start);
        docs[..before].last().is_some_and(|doc| doc.contains(span.start))
    };
    let (mut flat, mut open, mut from) = (Vec::new(), Vec::<Region>::new(), 0);
    let mut emit_to = |end: u32, region: Option<&Region>| {
        if let Some(region) = region.filter(|region| from < end && !region.kinds.is_empty()) {
            flat.push(Region { span: Span { start: from, end }, kinds: region.kinds });
        }
        from = from.max(end);
    };
    let (mut code_seen_to, mut has_code) = (0, false);
    for &Region { span, kinds } in nested {
        while let Some(ended) = open.pop_if(|region| region.span.end <= span.start) {
            emit_to(ended.span.end, Some(&ended));
        }
        emit_to(span.start, open.last());
        let (before, written) = (text.get(..span.start as usize).unwrap_or(""), text.get(span.range()).unwrap_or(""));
        has_code = has_code || !before.get(code_seen_to..).unwrap_or("").trim().is_empty();
        code_seen_to = span.end as usize;
        let is_module_doc = !has_code && written.trim_start_matches(['r', 'u']).starts_with("\"\"\"");
        let is_marked = kinds == RegionKinds::COMMENT && DOC_MARKERS.iter().any(|marker| written.starts_with(marker));
        let is_tagged = written.starts_with('`') && before.ends_with(|last: char| last.is_alphanumeric());
        has_code |= kinds != RegionKinds::COMMENT;
        let kinds = match () {
            () if kinds.is_empty() => kinds,
            () if is_marked || is_module_doc || is_doc(span) => RegionKinds::DOC_COMMENT,
            () if is_tagged => kinds | RegionKinds::EMBEDDED,
            () => kinds,
        };
        open.push(Region { span, kinds });
    }
    open.iter().rev().for_each(|ended| emit_to(ended.span.end, Some(ended)));
    with_fences(flat, text)
}

/// Joins the lines of one doc, and marks the code that it fences.
fn with_fences(regions: Vec<Region>, text: &str) -> Vec<Region> {
    let is_one_doc = |a: &Region, b: &Region| {
        [a.kinds, b.kinds] == [RegionKinds::DOC_COMMENT; 2]
            && text.get(a.span.end as usize..b.span.start as usize).is_some_and(|gap| gap.trim().is_empty())
    };
    let mut result = Vec::with_capacity(regions.len());
    for run in regions.chunk_by(is_one_doc) {
        let Region { span: Span { mut start, .. }, mut kinds } = run[0];
        let whole = Span { start, end: run[run.len() - 1].span.end };
        let doc = text.get(whole.range()).filter(|_| kinds == RegionKinds::DOC_COMMENT).unwrap_or("");
        for (offset, _) in doc.match_indices(FENCE) {
            let end = whole.start + offset as u32;
            result.push(Region { span: Span { start, end }, kinds });
            (start, kinds) = (end, kinds ^ RegionKinds::EMBEDDED);
        }
        result.push(Region { span: Span { start, end: whole.end }, kinds });
    }
    result
}
