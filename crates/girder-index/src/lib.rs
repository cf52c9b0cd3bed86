//! Finds a checkout's files and keeps their index fresh.
