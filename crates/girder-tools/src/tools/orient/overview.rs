//! One node's source and surroundings, sharing their room.

use girder_model::Definition;
use girder_query::NodeId;
use serde::Serialize;

use super::Plan;
use super::surroundings::Surroundings;
use crate::call::Call;
use crate::error::Outcome;
use crate::views::{Excerpt, Source, count, tokens};

#[derive(Serialize)]
pub(super) struct Overview {
    #[serde(flatten)]
    pub source: Source,
    /// Of a function or a test.
    complexity: Option<Complexity>,
    #[serde(flatten)]
    surroundings: Surroundings,
}

#[derive(Serialize)]
struct Complexity {
    #[serde(flatten)]
    counts: girder_model::Complexity,
    /// From the line of its name on.
    lines: u32,
}

impl Overview {
    pub(super) fn new(call: &Call, id: NodeId, plan: Plan) -> Outcome<Self> {
        let complexity = call.graph.node(id).definition.and_then(Complexity::of);
        let room = plan.room.saturating_sub(complexity.as_ref().map_or(0, |it| tokens(&it.text())));
        let mut source = Source::new(call, id, if plan.has_body { Excerpt::Usual } else { Excerpt::Header })?;
        let mut surroundings = Surroundings::new(call, id, plan)?;
        // Lists keep a share of the room however long the code is, and the code has what they leave.
        let share = if plan.is_match { 0 } else { room * 2 / 5 };
        let code = tokens(&source.clone().with_short_doc().text());
        surroundings.shrink(call, room.saturating_sub(code).max(share));
        let room = room.saturating_sub(tokens(&surroundings.text()));
        let is_too_long = |source: &Source| tokens(&source.clone().with_short_doc().text()) > room;
        if Source::has_members(call, id)? {
            if plan.has_body && is_too_long(&source) {
                source = Source::new(call, id, Excerpt::Outline)?;
            }
            if !plan.has_body || is_too_long(&source) {
                source = Source::new(call, id, Excerpt::Names)?;
            }
        }
        Ok(Self { source: source.within_tokens(room), complexity, surroundings })
    }

    pub(super) fn is_cut(&self) -> bool {
        self.source.is_cut()
    }

    pub(super) fn text(&self) -> String {
        let complexity = self.complexity.as_ref().map(Complexity::text).unwrap_or_default();
        [self.source.text(), complexity, self.surroundings.text()].concat()
    }
}

impl Complexity {
    fn of(definition: &Definition) -> Option<Self> {
        let lines = definition.end_line - definition.line + 1;
        definition.kind.has_complexity().then_some(Self { counts: definition.complexity, lines })
    }

    /// Empty for code that runs straight through, where the heading and the signature say the rest.
    fn text(&self) -> String {
        let girder_model::Complexity { decisions, loops, nesting, parameters } = self.counts;
        if decisions == 0 && loops == 0 {
            return String::new();
        }
        let counts = [(decisions, "decision"), (loops, "loop"), (parameters.into(), "parameter")];
        let counts = counts.map(|(number, noun)| count(number.into(), noun)).join(", ");
        format!("complexity: {counts}, nesting {nesting}, {}\n", count(self.lines as usize, "line"))
    }
}
