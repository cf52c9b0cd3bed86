//! What a record adds to `impacted_tests`, and takes from it.

use std::collections::{BTreeMap, BTreeSet};

use girder_model::Certainty;
use girder_query::{NodeId, Reached};
use girder_record::{Doubt, Reading, Sighting, Subject};

use crate::call::Call;
use crate::error::{Failure, Outcome};
use crate::record::age;
use crate::views::count;
use crate::{ErrorCode, ToolError};

#[derive(Default)]
pub(super) struct Weighed {
    /// Those that were seen come first.
    pub tests: Vec<Reached>,
    pub seen: BTreeMap<NodeId, Sighting>,
    /// How many of the graph's tests the record rules out.
    pub left_out: usize,
    pub notes: Vec<String>,
}

/// Sets the graph's answer, `reached`, against the record. Unless the scope is `observed`, none of it is lost, and a
/// record that cannot be read is only a note.
pub(super) fn weigh(call: &Call, subject: Subject, reached: &[Reached]) -> Outcome<Weighed> {
    let is_narrow = call.arguments.text("scope") == Some("observed");
    let unweighed = |notes| Ok(Weighed { tests: reached.to_vec(), notes, ..Weighed::default() });
    match with_record(call, subject, reached, is_narrow) {
        Ok(Some(weighed)) => Ok(weighed),
        Ok(None) if is_narrow => {
            let message =
                "scope `observed` needs a recorded run; run `girder record` in the project, or leave `scope` out";
            Err(ToolError::new(ErrorCode::NotReady, message).into())
        }
        Ok(None) => unweighed(Vec::new()),
        Err(Failure::Tool(error)) if !is_narrow => unweighed(vec![format!("not used: {error}")]),
        Err(failure) => Err(failure),
    }
}

fn with_record(call: &Call, subject: Subject, reached: &[Reached], is_narrow: bool) -> Outcome<Option<Weighed>> {
    let Some(record) = call.session.shelf.open()? else { return Ok(None) };
    let made = age(&record.summary);
    let mut reading = Reading::new(record, call.graph, call.control);
    let observed = reading.observe(subject)?;
    let known: BTreeSet<NodeId> = reached.iter().map(|test| test.node).collect();
    let only_recorded: BTreeSet<_> = observed.seen.keys().chain(&observed.behind_caches).copied().collect();
    let mut tests = reached.to_vec();
    tests.extend(only_recorded.difference(&known).map(|&test| Reached::start(test, Certainty::Unknown, 0)));
    tests.sort_by_key(|test| observed.seen.get(&test.node).map_or((true, None), |&how| (false, Some(how))));
    let (all, mut notes) = (tests.len(), Vec::new());
    if is_narrow {
        let doubts = reading.doubts(&observed, &known)?;
        tests.retain(|test| observed.seen.contains_key(&test.node) || doubts.contains_key(&test.node));
        notes.extend(kept(&doubts));
        if tests.len() < all {
            let left_out = count(all - tests.len(), "test");
            notes.push(format!("left out: {left_out} that the graph reaches and the record ({made}) rules out"));
        }
    }
    Ok(Some(Weighed { left_out: all - tests.len(), tests, seen: observed.seen, notes }))
}

fn kept(doubts: &BTreeMap<NodeId, Doubt>) -> Option<String> {
    let mut tally = BTreeMap::<Doubt, usize>::new();
    doubts.values().for_each(|&doubt| *tally.entry(doubt).or_default() += 1);
    let reason = |(doubt, tests)| match doubt {
        Doubt::Unmeasured => format!("{tests} for what coverage cannot show"),
        Doubt::Cached => format!("{tests} behind a cache"),
        Doubt::Unrecorded => format!("{tests} new or not recorded"),
        Doubt::Stale => format!("{tests} for changes since the record (`girder record` renews it)"),
    };
    let reasons: Vec<_> = tally.into_iter().map(reason).collect();
    (!reasons.is_empty()).then(|| format!("kept unobserved: {}", reasons.join(", ")))
}
