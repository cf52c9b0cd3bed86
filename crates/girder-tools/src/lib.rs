//! The catalog of Girder's tools: arguments, dispatch, text and JSON.
