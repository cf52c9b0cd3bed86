//! What a name or a member was found to be.

use girder_model::{BindingFlags, BindingId, Guess, Rule};
use smallvec::SmallVec;

use crate::resolver::{At, Resolver};
use crate::ty::{Ty, Tys};

/// Among more bindings of one name than this, none is chosen.
pub(crate) const MAX_NAMESAKES: usize = 128;

#[derive(Clone, Copy)]
pub(crate) struct Meaning<'a> {
    pub(crate) ty: Ty<'a>,
    /// The bindings at the end of any imports.
    pub(crate) hits: &'a [Hit<'a>],
    /// The types whose subtypes may answer instead.
    pub(crate) dispatch: &'a [Ty<'a>],
    pub(crate) rule: Rule,
    /// It may lie outside the project.
    pub(crate) outside: bool,
    /// It may be something that was not found.
    pub(crate) doubt: Option<Guess>,
}

#[derive(Clone, Copy)]
pub(crate) struct Hit<'a> {
    pub(crate) binding: At<'a, BindingId>,
    /// As seen from the receiver.
    pub(crate) ty: Ty<'a>,
}

impl Hit<'_> {
    pub(crate) fn is(&self, flags: BindingFlags) -> bool {
        self.binding.get().flags.intersects(flags)
    }

    pub(crate) fn is_overload(&self) -> bool {
        matches!(self.ty, Ty::Function(callable) if callable.function.get().is_overload)
    }
}

impl<'a> Meaning<'a> {
    pub(crate) const UNTYPED: Self = Self::doubtful(Rule::UntypedReceiver, Guess::Any);
    /// Nothing has the name here; a search may go on.
    pub(crate) const ABSENT: Self = Self { rule: Rule::Unbound, ..Self::of(Ty::Unknown) };
    pub(crate) const CIRCULAR: Self = Self { ty: Ty::Nothing, ..Self::ABSENT };

    pub(crate) const fn of(ty: Ty<'a>) -> Self {
        Self { ty, hits: &[], dispatch: &[], rule: Rule::Scope, outside: false, doubt: None }
    }

    pub(crate) const fn doubtful(rule: Rule, guess: Guess) -> Self {
        Self { rule, doubt: Some(guess), ..Self::of(Ty::Unknown) }
    }

    pub(crate) const fn outside(ty: Ty<'a>) -> Self {
        Self { rule: Rule::Outside, outside: true, ..Self::of(ty) }
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.rule == Rule::Unbound && self.doubt.is_none()
    }

    /// Whether it is something in particular, inside the project or outside.
    pub(crate) fn is_found(&self) -> bool {
        !self.hits.is_empty() || self.outside || self.ty.is_known()
    }

    pub(crate) fn or(self, other: Self) -> Self {
        if self.is_absent() { other } else { self }
    }

    pub(crate) fn by(self, rule: Rule) -> Self {
        if self.doubt.is_none() && !self.is_absent() && self.rule != Rule::Outside {
            Self { rule, ..self }
        } else {
            self
        }
    }
}

pub(crate) type Hits<'a> = SmallVec<[Hit<'a>; 2]>;
pub(crate) type Meanings<'a> = SmallVec<[Meaning<'a>; 2]>;

impl<'a> Resolver<'a> {
    /// The meaning of bindings that share a name in one place.
    pub(crate) fn meaning_of_hits(&self, hits: &[Hit<'a>], rule: Rule) -> Meaning<'a> {
        let are_functions = hits
            .iter()
            .all(|hit| (self.semantics.overloading || hit.is(BindingFlags::RUNS)) && matches!(hit.ty, Ty::Function(_)));
        let has_overloads = hits.iter().any(Hit::is_overload);
        let typing: Tys = hits.iter().filter(|hit| !has_overloads || hit.is_overload()).map(|hit| hit.ty).collect();
        let ty = match typing[..] {
            [] => return Meaning::ABSENT,
            [only] => only,
            _ if are_functions || has_overloads => Ty::Overloads(self.slice(&typing)),
            _ => self.union(typing),
        };
        Meaning { hits: self.slice(hits), rule, ..Meaning::of(ty) }
    }

    /// Any one of these may be meant.
    pub(crate) fn either(&self, meanings: &[Meaning<'a>]) -> Meaning<'a> {
        let mut present = meanings.iter().filter(|meaning| !meaning.is_absent());
        let Some(&first) = present.next() else { return meanings.first().copied().unwrap_or(Meaning::ABSENT) };
        present.fold(first, |sum, next| {
            let is_new = |hit: &&Hit<'a>| !sum.hits.iter().any(|known| known.binding == hit.binding);
            let hits: Hits = sum.hits.iter().chain(next.hits.iter().filter(is_new)).copied().collect();
            let dispatch: Tys = sum.dispatch.iter().chain(next.dispatch).copied().collect();
            Meaning {
                ty: self.union([sum.ty, next.ty]),
                hits: self.slice(&hits),
                dispatch: self.slice(&dispatch),
                rule: if next.doubt.is_some() || sum.rule == Rule::Outside { next.rule } else { sum.rule },
                outside: sum.outside || next.outside,
                doubt: sum.doubt.or(next.doubt),
            }
        })
    }
}
