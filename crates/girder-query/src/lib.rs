//! Answers questions about one snapshot: what a name means, who uses it, what a change reaches.
//!
//! A [`Graph`] wraps a snapshot and expands its links as they are asked for, so a one-shot process reads only the
//! files that bear on its question and a server works nothing out twice.
//!
//! # Invariants
//!
//! - Answers are data. Wording belongs to the caller.
//! - Order depends on paths and positions alone, never on file ids, threads or the order of edits.
//! - A site that could mean a definition is among its uses, with the certainty that it has.
//! - A name that fits several definitions, or none, is an [`Error`] and never a guess.

mod centrality;
mod compare;
mod dependents;
mod documents;
mod error;
mod graph;
mod hierarchy;
mod idioms;
mod impact;
mod leftovers;
mod likeliest;
mod lookup;
mod memo;
mod mentions;
mod misfits;
mod modules;
mod namesakes;
mod other_languages;
mod overriding;
mod pairing;
mod paths;
mod patterns;
mod reach;
mod relations;
mod reverse;
mod review;
mod roles;
mod runners;
mod search;
mod selection;
mod settled;
mod signature;
mod sites;
mod stand_ins;
mod survey;
mod tokens;
mod unseen;
mod unused;

pub use centrality::Central;
pub use compare::{ChangeKind, Difference, Edited, Side, Spot, compare, shared_name};
pub use dependents::{Dependent, ForeignUse, Packages, dependents};
pub use documents::EditedDocument;
pub use error::{Error, Result};
pub use graph::{Graph, Node, NodeId};
pub use leftovers::Leftover;
pub use mentions::{Meaning, Mention, Source};
pub use misfits::Misfit;
pub use namesakes::OutsideClaim;
pub use paths::{folder_of, module_name};
pub use patterns::{Found, Lead};
pub use reach::Reached;
pub use relations::{Basis, Related, Relatives};
pub use review::{Change, Former, Review};
pub use roles::Role;
pub use search::{Filter, Hit, Pattern, Ranking, TextHit, WordMatch};
pub use selection::{Selection, Widening, WideningCause};
pub use settled::{SettledFile, SettledSite, Settlements};
pub use signature::{Fit, SignatureChange, called_header};
pub use sites::{Site, SiteId, Use};
pub use survey::{Area, Package, Survey};
pub use tokens::word_offsets;
pub use unused::Doubt;
