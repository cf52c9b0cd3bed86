//! A class's ancestors, in the order in which they are searched.

use girder_model::{Ancestry, ClassId, ClassKind};
use smallvec::SmallVec;

use crate::builds::Kept;
use crate::resolver::{At, Resolver};
use crate::ty::{Ty, Tys};

/// Further ancestors are unknown.
const MAX_ANCESTORS: usize = 64;

impl<'a> Resolver<'a> {
    /// A class and its ancestors in the order in which they are searched, in terms of its own type parameters.
    pub(crate) fn lineage(&mut self, class: At<'a, ClassId>) -> &'a [Ty<'a>] {
        let lineage = self.lineages.get(&class).copied().unwrap_or_else(|| {
            let lineage = self.keep(|this| this.find_lineage(class));
            self.lineages.insert(class, lineage);
            lineage
        });
        self.recall(lineage)
    }

    fn find_lineage(&mut self, class: At<'a, ClassId>) -> &'a [Ty<'a>] {
        let itself = self.instance(class, &[]);
        self.lineages.insert(class, Kept::meanwhile(self.slice(&[itself])));
        let mut order = vec![itself];
        let mut has_one_line = false;
        if !matches!(class.get().kind, ClassKind::Anonymous | ClassKind::Patch) {
            let bases = self.bases(class);
            let lines: Vec<Tys> = bases
                .iter()
                .take(MAX_ANCESTORS)
                .map(|&base| self.step(Tys::from_slice(&[Ty::Unknown]), |this| this.ancestors(base)))
                .collect();
            has_one_line = lines.len() == 1;
            match self.semantics.ancestry {
                Ancestry::Linearized => order.extend(lines.iter().flatten()),
                Ancestry::BreadthFirst => {
                    let longest = lines.iter().map(SmallVec::len).max().unwrap_or(0);
                    order.extend((0..longest).flat_map(|depth| lines.iter().filter_map(move |line| line.get(depth))));
                }
            }
        }
        let keeps_last = self.semantics.ancestry == Ancestry::Linearized;
        let is_repeat = |position: usize| {
            let others = if keeps_last { &order[position + 1..] } else { &order[..position] };
            position > 0
                && (order[position].has_head_of(itself)
                    || (!has_one_line && others.iter().any(|other| other.has_head_of(order[position]))))
        };
        let mut distinct: Tys =
            (0..order.len()).filter(|&position| !is_repeat(position)).map(|position| order[position]).collect();
        if distinct.len() > MAX_ANCESTORS {
            distinct.truncate(MAX_ANCESTORS - 1);
            distinct.push(Ty::Unknown);
        }
        self.slice(&distinct)
    }

    /// Each is an instance, an outside type or unknown.
    pub(crate) fn bases(&mut self, class: At<'a, ClassId>) -> Tys<'a> {
        let mut pending = self.eval_all(class.unit, class.get().bases);
        pending.reverse();
        let mut bases = Tys::new();
        while let Some(base) = pending.pop() {
            match base {
                Ty::Union(parts) | Ty::Intersection(parts) => pending.extend(parts.iter().rev().copied()),
                Ty::Instance(_) | Ty::Outside(_) => bases.push(base),
                Ty::Var(_) if class.get().kind == ClassKind::Patch => {
                    pending.extend(self.upper_bound(base).filter(|bound| !matches!(bound, Ty::Var(_))))
                }
                Ty::Nothing | Ty::Plain | Ty::Function(_) => {}
                _ => bases.push(Ty::Unknown),
            }
        }
        bases
    }

    /// A type and its ancestors, with its arguments put in.
    pub(crate) fn ancestors(&mut self, ty: Ty<'a>) -> Tys<'a> {
        let Ty::Instance(instance) = ty else { return Tys::from_slice(&[ty]) };
        let inherited =
            self.lineage(instance.class)[1..].iter().map(|&ancestor| self.substitute(ancestor, instance.env));
        std::iter::once(ty).chain(inherited).collect()
    }
}
