//! A file's definitions: their extents, and names that no two of them share.

use girder_model::{
    Arity, BindingFlags, Complexity, DefFlags, DefId, DefKey, DefKind, Definition, Name, Outline, Span,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use crate::budget::{Budget, TooComplex};
use crate::complexity;
use crate::syntax::Word;

/// More would say nothing new about a file that does not parse.
const MAX_BROKEN_LINES: usize = 20;

pub(crate) struct NewDefinition<'t> {
    pub(crate) name: Word<'t>,
    pub(crate) kind: DefKind,
    pub(crate) flags: DefFlags,
    /// With its attributes and decorators, without the comment above.
    pub(crate) span: Span,
    pub(crate) signature: Span,
}

pub(super) struct Draft {
    pub(super) definition: Definition,
    /// Its part of a qualified name, if that is not its name.
    label: Option<String>,
    /// Its part of its members' qualified names, which may be empty, and a longer one for those that would collide.
    member_labels: Option<(String, Option<String>)>,
}

impl Builder<'_> {
    pub(crate) fn define(&mut self, mut new: NewDefinition) -> DefId {
        // Text that is parsed again has an ending added, which a definition that is cut short may take in.
        for span in [&mut new.span, &mut new.signature] {
            span.end = self.text.floor_char_boundary(span.end as usize) as u32;
        }
        let doc = self.budget.check().ok().and_then(|()| self.comment_above(new.span.start));
        let span = Span { start: doc.map_or(new.span.start, |doc| doc.start), end: new.span.end };
        // The names that one statement declares share its text. A budget that this spends is noticed at the finish.
        if self.drafts.last().is_some_and(|last| last.definition.span == span) {
            self.budget.spend_on_repeating(span.range().len()).ok();
        }
        let parent_flags = self.owner.map_or(DefFlags::empty(), |parent| self.definition(parent).flags);
        let mut flags = new.flags | (parent_flags & DefFlags::TEST_ONLY);
        flags.set(DefFlags::LOCAL, self.in_function());
        let header = self.text.get(new.signature.range()).unwrap_or_default().trim_end();
        let definition = Definition {
            name: new.name.text.to_owned(),
            qualified: String::new(),
            key: DefKey::FILE,
            kind: new.kind,
            flags,
            parent: self.owner,
            line: 0,
            name_offset: new.name.at,
            first_line: 0,
            end_line: 0,
            span,
            signature: Span { start: new.signature.start, end: new.signature.start + header.len() as u32 },
            doc: doc.unwrap_or_default(),
            arity: None,
            complexity: Complexity::default(),
        };
        self.drafts.push(Draft { definition, label: None, member_labels: None });
        DefId::new(self.drafts.len() - 1)
    }

    pub(crate) fn definition(&self, def: DefId) -> &Definition {
        &self.drafts[def.index()].definition
    }

    pub(crate) fn definition_mut(&mut self, def: DefId) -> &mut Definition {
        &mut self.drafts[def.index()].definition
    }

    pub(crate) fn set_arity(&mut self, def: DefId, arity: Arity) {
        self.definition_mut(def).arity = Some(arity);
    }

    pub(crate) fn set_label(&mut self, def: DefId, label: String) {
        self.drafts[def.index()].label = Some(label);
    }

    pub(crate) fn set_member_labels(&mut self, def: DefId, usual: String, on_collision: Option<String>) {
        self.drafts[def.index()].member_labels = Some((usual, on_collision));
    }

    /// Makes `def` the owner of what follows, and gives the owner to restore afterwards.
    pub(crate) fn own(&mut self, def: Option<DefId>) -> Option<DefId> {
        let outer = self.owner;
        self.owner = def.or(outer);
        outer
    }

    /// The comments that stand on their own lines directly above `start`.
    fn comment_above(&self, start: u32) -> Option<Span> {
        let before = self.comments.partition_point(|comment| comment.end <= start);
        let mut found: Option<Span> = None;
        for comment in self.comments[..before].iter().rev() {
            let end = comment.start as usize + self.text[comment.range()].trim_end().len();
            let gap = self.text.get(end..found.map_or(start, |found| found.start) as usize).unwrap_or("?");
            let indent = self.text[..comment.start as usize].trim_end_matches([' ', '\t']);
            let is_adjacent = gap.trim_start().is_empty() && gap.matches('\n').count() <= 1;
            if !is_adjacent || !(indent.is_empty() || indent.ends_with('\n')) {
                break;
            }
            found = Some(Span { start: comment.start, end: found.map_or(end as u32, |found| found.end) });
        }
        found
    }

    pub(super) fn outline(&mut self, lines: &Lines) -> Result<Outline, TooComplex> {
        self.point_overloads_at_their_bodies();
        for binding in &mut self.facts.bindings {
            if let Some(definition) = binding.def.map(|def| &self.drafts[def.index()].definition) {
                binding.flags.set(BindingFlags::RUNS, definition.kind.is_function());
                binding
                    .flags
                    .set(BindingFlags::ABSTRACT, definition.flags.intersects(DefFlags::ABSTRACT | DefFlags::OVERLOAD));
            }
        }
        let mut drafts = self.drafts_in_source_order();
        qualify(&mut drafts, &self.budget)?;
        let mut keys = FxHashSet::from_iter([DefKey::FILE]);
        let mut definitions = Vec::with_capacity(drafts.len());
        for Draft { mut definition, .. } in drafts {
            definition.key = DefKey(Name::new(&definition.qualified).hash as u32);
            while !keys.insert(definition.key) {
                definition.key.0 = definition.key.0.wrapping_add(1);
            }
            definition.line = lines.line_of(definition.name_offset);
            definition.first_line = lines.line_of(definition.span.start);
            definition.end_line = lines.line_of(definition.span.end.saturating_sub(1)).max(definition.line);
            self.facts.def_keys.push(definition.key);
            definitions.push(definition);
        }
        complexity::count(std::mem::take(&mut self.forks), &mut definitions);
        let mut broken_lines: Vec<u32> = self.broken.iter().map(|&offset| lines.line_of(offset)).collect();
        broken_lines.dedup();
        broken_lines.truncate(MAX_BROKEN_LINES);
        Ok(Outline { definitions, lines: lines.line_of(self.text.len().saturating_sub(1) as u32), broken_lines })
    }

    fn point_overloads_at_their_bodies(&mut self) {
        let mut bodies: FxHashMap<(Option<DefId>, &str), DefId> = FxHashMap::default();
        for function in self.facts.functions.iter_mut().rev() {
            let Some((def, definition)) = function.def.map(|def| (def, &self.drafts[def.index()].definition)) else {
                continue;
            };
            let place = (definition.parent, definition.name.as_str());
            if definition.flags.contains(DefFlags::OVERLOAD) {
                function.def = bodies.get(&place).copied().or(function.def);
            } else {
                bodies.insert(place, def);
            }
        }
    }

    /// Definitions are made in the order in which code runs, which is not always the order in which it is written.
    fn drafts_in_source_order(&mut self) -> Vec<Draft> {
        let mut drafts = std::mem::take(&mut self.drafts);
        for index in 0..drafts.len() {
            if let Some(parent) = drafts[index].definition.parent {
                let earliest = drafts[parent.index()].definition.span.start;
                drafts[index].definition.span.start = drafts[index].definition.span.start.max(earliest);
            }
        }
        if drafts.is_sorted_by_key(|draft| draft.definition.span.start) {
            return drafts;
        }
        let mut numbered: Vec<_> = drafts.into_iter().enumerate().collect();
        numbered.sort_by_key(|(_, draft)| draft.definition.span.start);
        let mut moved_to = vec![DefId::default(); numbered.len()];
        for (position, (old, _)) in numbered.iter().enumerate() {
            moved_to[*old] = DefId::new(position);
        }
        let facts = &mut self.facts;
        let references = (numbered.iter_mut().map(|(_, draft)| &mut draft.definition.parent))
            .chain(facts.bindings.iter_mut().map(|binding| &mut binding.def))
            .chain(facts.classes.iter_mut().flat_map(|class| [&mut class.def, &mut class.owner]))
            .chain(facts.scopes.iter_mut().map(|scope| &mut scope.owner))
            .chain(facts.functions.iter_mut().map(|function| &mut function.def))
            .chain(facts.sites.iter_mut().map(|site| &mut site.owner));
        for def in references.flatten() {
            *def = moved_to[def.index()];
        }
        numbered.into_iter().map(|(_, draft)| draft).collect()
    }
}

fn qualify(drafts: &mut [Draft], budget: &Budget) -> Result<(), TooComplex> {
    let mut prefixes: Vec<String> = Vec::with_capacity(drafts.len());
    for draft in drafts.iter_mut() {
        let prefix = draft.definition.parent.map_or("", |parent| &prefixes[parent.index()]);
        let label = draft.label.as_ref().unwrap_or(&draft.definition.name);
        let for_members = draft.member_labels.as_ref().map_or(label, |(usual, _)| usual);
        let is_left_out = draft.member_labels.is_some() && for_members.is_empty();
        let members_prefix = [prefix, for_members, if is_left_out { "" } else { "." }].concat();
        draft.definition.qualified = [prefix, label].concat();
        budget.spend_on_repeating(prefix.len())?;
        prefixes.push(members_prefix);
    }
    for group in collisions(drafts) {
        let has_function = group.iter().any(|&index| drafts[index].definition.kind.is_function());
        let only_fields_collide =
            group.iter().filter(|&&index| drafts[index].definition.kind != DefKind::Field).count() < 2;
        let is_prototype = |it: &Definition| it.flags.contains(DefFlags::STAND_IN) && it.kind.is_function();
        let has_body = !group.iter().all(|&index| is_prototype(&drafts[index].definition));
        let has_code = group.iter().any(|&index| !drafts[index].definition.kind.is_part());
        for index in group {
            let definition = &drafts[index].definition;
            let parent = definition.parent.map(|parent| &drafts[parent.index()]);
            if has_code && matches!(definition.kind, DefKind::Element | DefKind::Section | DefKind::Rule) {
                let suffix = format!("~{}", definition.kind);
                drafts[index].definition.qualified.push_str(&suffix);
            } else if definition.kind == DefKind::Field && has_function {
                // A getter named after its field is what people mean by that name.
                drafts[index].definition.qualified.push_str("~field");
            } else if has_body && is_prototype(definition) {
                drafts[index].definition.qualified.push_str("~prototype");
            } else if let Some((parent, (_, Some(longer)))) =
                parent.and_then(|one| Some((one, one.member_labels.as_ref()?)))
                && !only_fields_collide
            {
                let outer = parent.definition.parent.map_or("", |outer| &prefixes[outer.index()]);
                drafts[index].definition.qualified = [outer, longer, ".", &definition.name].concat();
            }
        }
    }
    for group in collisions(drafts) {
        for (number, index) in (1..).zip(group) {
            drafts[index].definition.qualified.push_str(&format!("~{number}"));
        }
    }
    Ok(())
}

fn collisions(drafts: &[Draft]) -> Vec<Vec<usize>> {
    let mut first: FxHashMap<&str, usize> = FxHashMap::default();
    let mut groups: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (index, draft) in drafts.iter().enumerate() {
        let earliest = *first.entry(&draft.definition.qualified).or_insert(index);
        if earliest != index {
            groups.entry(earliest).or_insert_with(|| vec![earliest]).push(index);
        }
    }
    groups.into_values().collect()
}

pub(super) struct Lines {
    breaks: Vec<u32>,
}

impl Lines {
    pub(super) fn new(text: &str) -> Self {
        Self { breaks: memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32).collect() }
    }

    pub(super) fn line_of(&self, offset: u32) -> u32 {
        self.breaks.partition_point(|&at| at < offset) as u32 + 1
    }
}
