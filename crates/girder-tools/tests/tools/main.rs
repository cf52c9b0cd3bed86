//! The tools, driven through a session over real git repositories.

mod arguments;
mod changes;
mod documents;
mod edit;
mod embedded;
mod extract;
mod hierarchy;
mod idioms;
mod languages;
mod naming;
mod orient;
mod panics;
mod patterns;
mod project;
mod reading;
mod relations;
mod rename;
mod review;
mod scip;
mod search;
mod selection;
mod workspaces;
