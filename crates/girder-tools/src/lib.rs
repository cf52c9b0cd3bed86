//! Girder's tools: their arguments, what they do, and their answers as text and as JSON.
//!
//! [`catalog`] describes the tools and a [`Session`] runs them, for any transport.
//!
//! # Invariants
//!
//! - Every call refreshes the index first, and is answered from one snapshot.
//! - A list states its true total, and whatever is cut says how to get it.
//! - An empty answer names what could have hidden a result.
//! - An error says what to send instead. A panic fails one call.
//! - Whatever names a node in an answer is accepted back as an argument.

mod arguments;
mod call;
mod catalog;
mod commands;
mod error;
mod exchange;
mod export;
mod host;
mod languages;
mod meaning;
mod memory;
mod question;
mod record;
mod reply;
mod session;
mod sets;
mod status;
mod tools;
mod usage;
mod views;
mod workspaces;

pub use arguments::{Argument, ArgumentKind};
pub use catalog::{INSTRUCTIONS, Tool, catalog};
pub use commands::{ChosenTests, shell_line};
pub use error::{ErrorCode, ToolError};
pub use exchange::{Drawing, analyze_extract, describe_extract};
pub use girder_embed::{DEFAULT_KEY_VARIABLE, DEFAULT_MODEL};
pub use girder_export::{Request as ExtractRequest, Scope as ExtractScope};
pub use girder_index::{Control, create_private_folder, write_whole};
pub use girder_lang::TestCommand;
pub use girder_memory::{Choices as MemoryChoices, Persona, Voice};
pub use girder_record::{Request as RecordRequest, runners};
pub use host::{Host, Request};
pub use languages::languages;
pub use meaning::{EmbeddingsRequest, embeddings};
pub use reply::{Reply, envelope};
pub use session::{Session, find_root};
pub use sets::{ToolSet, all_tools, find_tool, tools_with};
