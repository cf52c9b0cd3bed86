//! One store of notes for all of a user's agents, and the persona that they share.
//!
//! [`Memory`] is a folder of Markdown in a git repository. A page can be pinned to definitions, and [`Pins`] is what
//! the hooks and `orient` know of that.
//!
//! # Invariants
//!
//! - The pages are the truth. The search index and the list of pins are made from them, and may be deleted.
//! - No page is deleted, and one is replaced only once its earlier text is committed.
//! - Only the store's own layout is written or committed. Reading writes nothing in the store.
//! - One process writes at a time, and what a killed one left is cleared by the next.

mod catalog;
mod error;
mod locator;
mod page;
mod persona;
mod pins;
mod privacy;
mod repository;
mod search;
mod settings;
mod store;
mod upkeep;
mod writing;

pub use error::{Error, Result};
pub use locator::Locator;
pub use page::Page;
pub use persona::{Core, Persona, Voice};
pub use pins::{Pin, PinState, PinnedNote, Pins};
pub use search::{Hit, SearchMode};
pub use settings::{Choices, Settings, migrate};
pub use store::Memory;
pub use upkeep::{Flag, Upkeep};
pub use writing::Note;
