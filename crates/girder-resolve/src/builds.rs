//! Conditional compilation.
//!
//! A file is resolved for the usual build. If that passed over some variant, it is resolved again with all of them,
//! so that a definition which only another build uses does not look unused.

use girder_model::{BindingFlags, BindingId, Expr, ExprId, Spaces};
use smallvec::{Array, SmallVec};

use crate::resolver::{At, Resolver};
use crate::ty::Ty;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Build {
    Usual { passed_over_a_variant: bool },
    Any,
}

impl<'a> Resolver<'a> {
    /// Drops the dormant ones among variants of a name, unless they are all there is.
    pub(crate) fn keep_awake<A: Array>(
        &mut self,
        variants: &mut SmallVec<A>,
        binding_of: impl Fn(&A::Item) -> At<'a, BindingId>,
    ) {
        if variants.len() < 2 || self.build == Build::Any {
            return;
        }
        let dormant: SmallVec<[bool; 4]> =
            variants.iter().map(|variant| self.is_dormant(binding_of(variant))).collect();
        if dormant.contains(&true) && dormant.contains(&false) {
            let mut dormant = dormant.into_iter();
            variants.retain(|_| dormant.next() == Some(false));
            self.build = Build::Usual { passed_over_a_variant: true };
        }
    }

    fn is_dormant(&mut self, binding: At<'a, BindingId>) -> bool {
        binding.get().flags.contains(BindingFlags::DORMANT)
            || binding.unit.file.is_some_and(|file| self.layout.is_dormant(file))
            || binding.get().guard.is_some_and(|guard| self.hides(binding.unit.at(guard)))
    }

    /// Whether a glob import with this guard is left out of the build being resolved.
    pub(crate) fn passes_over(&mut self, guard: At<'a, ExprId>) -> bool {
        let is_passed_over = self.build != Build::Any && self.hides(guard);
        if is_passed_over {
            self.build = Build::Usual { passed_over_a_variant: true };
        }
        is_passed_over
    }

    /// A guard is a macro, or a pair of the guard around a macro and that macro.
    fn hides(&mut self, guard: At<'a, ExprId>) -> bool {
        match guard.unit.facts[guard.id] {
            Expr::Nothing => true,
            Expr::Tuple(nested) => guard.unit.exprs(nested).any(|one| self.hides(one)),
            _ => {
                let meaning = self.meaning(guard, Spaces::all());
                meaning.ty == Ty::Nothing && !meaning.hits.is_empty()
            }
        }
    }
}
