//! One module for each tool.

pub(crate) mod ask;
pub(crate) mod definition;
pub(crate) mod edit;
pub(crate) mod impacted;
mod intent;
mod observed;
pub(crate) mod orient;
pub(crate) mod patterns;
mod ranking;
pub(crate) mod rename;
pub(crate) mod review;
pub(crate) mod search;
pub(crate) mod source;
