//! The tools, driven through a session over real git repositories.

mod arguments;
mod changes;
mod hierarchy;
mod naming;
mod project;
mod reading;
mod relations;
