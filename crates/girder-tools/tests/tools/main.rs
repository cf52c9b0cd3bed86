//! The tools, driven through a session over real git repositories.

mod arguments;
mod changes;
mod naming;
mod project;
mod reading;
mod relations;
