//! Moves what was made of embedded code to where that code stands in its host, and adds the host's own parts.

use std::cmp::Reverse;

use girder_model::{DefId, DefKind, EchoKind, RegionKinds, Span};

use super::Builder;
use crate::digest;
use crate::embedded::{Code, Embedded, Host, span};
use crate::outlines::{self, Part};
use crate::syntax::{Term, Tree};

impl<'s> Builder<'s> {
    /// As [`Self::adopt`], for one of several stretches of the text that are parsed apart. Only its own comments
    /// can be the docs of what is defined next.
    pub(crate) fn adopt_unit<K: Term, F: Term>(&mut self, tree: &Tree<K, F>, unit: Span) {
        let earlier = self.tokens.take();
        self.comments.clear();
        self.adopt(tree);
        self.tokens = earlier.map(|mut all| {
            let read = |parsed| digest::tokens(parsed, &self.text[unit.range()], self.has_formatter_rules);
            for mut token in tree.parsed.iter().flat_map(read) {
                token.start += unit.start;
                all.push(token);
            }
            all
        });
    }

    pub(crate) fn return_to_host(&mut self, text: &'s str, Embedded { code, host, .. }: &Embedded) {
        (self.text, self.owner) = (text, None);
        self.move_positions(code);
        self.broken.retain(|&offset| !host.is_templated_at(offset));
        if let Some(component) = self.drafts.first_mut().filter(|_| host.is_component) {
            component.definition.name_offset = 0;
            let definition = &mut component.definition;
            (definition.span, definition.signature, definition.doc) =
                (span(0, text.len()), Span::default(), Span::default());
        }
        self.keep_within_parents();
        self.take_in(host);
    }

    /// Code may be gathered in another order than the host's, and a broken definition may then take in too much.
    fn keep_within_parents(&mut self) {
        for index in 0..self.drafts.len() {
            let earliest = self.drafts[index].definition.parent.map_or(0, |parent| self.definition(parent).span.start);
            let span = &mut self.drafts[index].definition.span;
            *span = Span { start: span.start.max(earliest), end: span.end.max(earliest) };
        }
    }

    fn move_positions(&mut self, code: &Code) {
        let definitions = self.drafts.iter_mut().flat_map(|draft| {
            draft.definition.name_offset = code.start_in_host(draft.definition.name_offset);
            [&mut draft.definition.span, &mut draft.definition.signature, &mut draft.definition.doc]
        });
        let spans = definitions
            .chain(self.facts.regions.iter_mut().map(|region| &mut region.span))
            .chain(self.forks.iter_mut().map(|(span, _)| span));
        for span in spans.filter(|span| **span != Span::default()) {
            let start = code.start_in_host(span.start);
            *span = Span { start, end: code.end_in_host(span.end).max(start) };
        }
        let offsets = (self.facts.sites.iter_mut().map(|site| &mut site.offset))
            .chain(&mut self.broken)
            .chain(self.tokens.iter_mut().flatten().map(|token| &mut token.start));
        offsets.for_each(|offset| *offset = code.start_in_host(*offset));
        for echo in &mut self.facts.echoes {
            echo.offset = code.start_in_host(echo.offset);
            if let EchoKind::KeyAndBinding { start: other } | EchoKind::Repeats(other) = &mut echo.kind {
                *other = code.start_in_host(*other);
            }
        }
    }

    /// Whatever lies in a part, and belongs to nothing else there, then belongs to that part.
    pub(crate) fn take_in(&mut self, host: &Host) {
        self.broken.extend(&host.broken);
        self.facts.regions.extend(&host.regions);
        self.facts.regions.sort_by_key(|region| (region.span.start, Reverse(region.span.end)));
        let comments = host.regions.iter().filter(|region| region.kinds == RegionKinds::COMMENT);
        self.comments = comments.map(|region| region.span).collect();
        self.comments.sort_unstable_by_key(|span| span.start);
        let component = (host.is_component && !self.drafts.is_empty()).then(|| DefId::new(0));
        let of_code = usize::from(component.is_some())..self.drafts.len();
        let parts = self.define_parts(&host.parts, component);
        for index in of_code {
            let definition = &self.drafts[index].definition;
            if definition.parent == component || definition.parent.is_none() {
                self.drafts[index].definition.parent = self.part_around(&parts, definition.span).or(component);
            }
        }
        for index in 0..self.facts.sites.len() {
            let site = self.facts.sites[index];
            if site.owner.is_none() {
                let place = Span { start: site.offset, end: site.offset };
                self.facts.sites[index].owner = component.or_else(|| self.part_around(&parts, place));
            }
        }
    }

    /// Gives each with where it starts, in that order.
    fn define_parts(&mut self, parts: &[Part], outermost: Option<DefId>) -> Vec<(u32, DefId)> {
        let first = self.drafts.len();
        self.owner = outermost;
        outlines::define(self, parts);
        self.owner = None;
        let defined = first..self.drafts.len();
        let place = |def| {
            if self.definition(def).kind != DefKind::Rule {
                self.set_member_labels(def, String::new(), None);
            }
            (self.definition(def).span.start, def)
        };
        defined.map(DefId::new).map(place).collect()
    }

    fn part_around(&self, parts: &[(u32, DefId)], inner: Span) -> Option<DefId> {
        let &(_, latest) = parts[..parts.partition_point(|&(start, _)| start < inner.start)].last()?;
        std::iter::successors(Some(latest), |&def| self.definition(def).parent)
            .find(|&def| inner.end <= self.definition(def).span.end)
    }
}
