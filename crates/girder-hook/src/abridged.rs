//! Both texts of an edit, without the functions that it left alone. Those are most of what there is to parse.
//!
//! Lines and offsets in them are not those of the whole texts.

use std::collections::HashSet;
use std::ops::Range;

use girder_lang::Digested;
use girder_model::{DefFlags, DefKind, Definition, Outline};
use girder_query::word_offsets;
use memchr::memmem;

/// Each function that the other text lacks costs a search to its end.
const MAX_CHANGED_FUNCTIONS: usize = 64;

pub(crate) struct Abridged<'a> {
    /// The text that was indexed, then the other.
    pub(crate) texts: [String; 2],
    /// Each function that lost its body, and where its header starts in each text.
    emptied: Vec<(&'a Definition, [u32; 2])>,
    /// The names of those that are gone altogether, since they stood between two more that the edit left alone.
    dropped: HashSet<&'a str>,
}

/// A function that both texts have. Offsets are those of the first text.
struct Untouched<'a> {
    function: &'a Definition,
    body: Range<usize>,
    /// How much later it stands in the second.
    shift: isize,
}

impl Untouched<'_> {
    fn on(&self, side: usize, offset: usize) -> usize {
        if side == 0 { offset } else { offset.wrapping_add_signed(self.shift) }
    }

    /// Whether the next one is its sibling and starts a line, and all between them is alike in both texts.
    fn adjoins(&self, next: &Self, whole: [&str; 2]) -> bool {
        let (end, [start, header]) = (self.function.span.end, [next.function.span, next.function.signature]);
        let between = |side: usize| whole[side].get(self.on(side, end as usize)..next.on(side, header.start as usize));
        self.function.parent == next.function.parent
            && whole[0]
                .get(end as usize..start.start as usize)
                .is_some_and(|gap| gap.trim_end_matches([' ', '\t']).ends_with('\n'))
            && between(0) == between(1)
    }

    /// Without the function, a statement such as `f = wrap(f)` would become the definition of its name.
    fn is_named_before(&self, next: &Self, text: &str) -> bool {
        let name = &self.function.name;
        let gap = &text[self.function.span.end as usize..next.function.span.start as usize];
        word_offsets(gap, name).any(|at| !gap[at + name.len()..].starts_with('.'))
    }
}

impl<'a> Abridged<'a> {
    /// `outline` is of the first text. None if nothing can be cut.
    pub(crate) fn new(outline: &'a Outline, whole: [&str; 2]) -> Option<Self> {
        let mut abridged = Self { texts: Default::default(), emptied: Vec::new(), dropped: HashSet::new() };
        let (all, mut copied) = (untouched(outline, whole), [0; 2]);
        let kept = names_to_keep(outline, &all);
        for (position, this) in all.iter().enumerate() {
            let Definition { name, signature, span, .. } = this.function;
            let is_dropped = !kept.contains(&**name)
                && all[..position].last().is_some_and(|before| before.adjoins(this, whole))
                && all
                    .get(position + 1)
                    .is_some_and(|next| this.adjoins(next, whole) && !this.is_named_before(next, whole[0]));
            let cut = if is_dropped { span.start as usize..span.end as usize } else { this.body.clone() };
            let header =
                |side: usize| abridged.texts[side].len() + this.on(side, signature.start as usize) - copied[side];
            if is_dropped {
                abridged.dropped.insert(name);
            } else {
                abridged.emptied.push((this.function, [0, 1].map(|side| header(side) as u32)));
            }
            for side in [0, 1] {
                abridged.texts[side] += &whole[side][copied[side]..this.on(side, cut.start)];
                copied[side] = this.on(side, cut.end);
            }
        }
        [0, 1].into_iter().for_each(|side| abridged.texts[side] += &whole[side][copied[side]..]);
        (outline.broken_lines.is_empty() && !all.is_empty()).then_some(abridged)
    }

    /// Whether the parsed texts differ just as the whole ones do. They may not if the edit changed what surrounds a
    /// cut, as by opening a comment or a class, a field that a cut body may set too, or a new namesake of a dropped function.
    pub(crate) fn is_faithful(&self, parsed: [&Digested; 2]) -> bool {
        let extents = |side: usize| {
            let mut definitions = parsed[side].outline.definitions.iter();
            let extent = |&(function, headers): &(&Definition, [u32; 2])| {
                let found =
                    definitions.find(|it| it.signature.start == headers[side] && it.qualified == function.qualified)?;
                Some(found.span.end - found.signature.start)
            };
            self.emptied.iter().map(extent).collect::<Option<Vec<_>>>()
        };
        let fields = |side: usize| {
            let Digested { outline, digests, .. } = parsed[side];
            let is_in_function = |it: &Definition| {
                it.parent.is_some_and(|parent| outline.definitions[parent.index()].kind.is_function())
            };
            let all = outline.definitions.iter().zip(digests);
            let set = all.filter(|(it, _)| {
                it.kind == DefKind::Field || (is_in_function(it) && !it.flags.contains(DefFlags::LOCAL))
            });
            set.map(|(it, digest)| (&it.qualified, digest)).collect::<Vec<_>>()
        };
        let is_namesake = |it: &&Definition| self.dropped.contains(&*it.name);
        let namesakes = self.emptied.iter().map(|&(function, _)| function).filter(is_namesake).count();
        parsed.iter().all(|digested| digested.outline.broken_lines.is_empty())
            && parsed.iter().all(|it| it.outline.definitions.iter().filter(is_namesake).count() == namesakes)
            && extents(0).is_some_and(|first| Some(first) == extents(1))
            && fields(0) == fields(1)
    }
}

/// Namesakes can decide each other's qualified names, so they stay unless each is untouched and named by its parent.
fn names_to_keep<'a>(outline: &'a Outline, untouched: &[Untouched]) -> HashSet<&'a str> {
    let is_independent = |it: &Definition| {
        let parent = it.parent.map(|parent| &*outline.definitions[parent.index()].qualified);
        untouched.binary_search_by_key(&it.span.start, |other| other.function.span.start).is_ok()
            && it.qualified.rsplit_once('.').map(|(outer, _)| outer) == parent
    };
    let mut seen = HashSet::new();
    let shared: HashSet<_> = outline.definitions.iter().map(|it| &*it.name).filter(|&it| !seen.insert(it)).collect();
    let dependent = outline.definitions.iter().filter(|it| shared.contains(&*it.name) && !is_independent(it));
    dependent.map(|it| &*it.name).collect()
}

/// In order.
fn untouched<'a>(outline: &'a Outline, whole: [&str; 2]) -> Vec<Untouched<'a>> {
    let (mut all, mut passed, mut changed) = (Vec::new(), [0; 2], 0);
    for (position, function) in outline.definitions.iter().enumerate() {
        let start = function.signature.start as usize;
        let is_candidate = start >= passed[0] && changed < MAX_CHANGED_FUNCTIONS;
        let Some(body) = is_candidate.then(|| lone_body(outline, position, whole[0])).flatten() else { continue };
        // Lines that are added after an indented body may belong to it.
        let rest = whole[0][function.span.end as usize..].trim_start();
        let context = &whole[0][start..whole[0].len() - rest.len() + rest.lines().next().map_or(0, str::len)];
        let (ahead, gap) = (&whole[1].as_bytes()[passed[1]..], start - passed[0]);
        let is_in_step = ahead.get(gap..).is_some_and(|there| there.starts_with(context.as_bytes()));
        let Some(found) = is_in_step.then_some(gap).or_else(|| memmem::find(ahead, context.as_bytes())) else {
            changed += 1;
            continue;
        };
        let this = Untouched { function, body, shift: (passed[1] + found) as isize - start as isize };
        passed = [0, 1].map(|side| this.on(side, this.body.end));
        all.push(this);
    }
    all
}

/// What can be cut from a function that has no twin and defines nothing for others but fields.
fn lone_body(outline: &Outline, position: usize, text: &str) -> Option<Range<usize>> {
    let function = &outline.definitions[position];
    let mut inside = outline.definitions[position + 1..].iter().take_while(|it| it.span.start < function.span.end);
    let is_lone = function.kind.is_function()
        && function.kind != DefKind::Macro
        && !function.qualified.contains('~')
        && inside.all(|it| it.flags.contains(DefFlags::LOCAL) || it.kind == DefKind::Field);
    let end = function.span.end as usize;
    let body = text.get(function.signature.end as usize..end).filter(|_| is_lone)?.trim_start();
    let start = end - body.len();
    match body.as_bytes() {
        [b'{', .., b'}'] => Some(start + 1..end - 1),
        [b':', ..] => Some(start + 1..end),
        _ => text[..function.signature.end as usize].ends_with(':').then_some(function.signature.end as usize..end),
    }
}
