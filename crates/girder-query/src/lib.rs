//! Navigation, impact, review and search over one snapshot.
