//! Caches whose values may fail to compute. No lock is held meanwhile, so one value can ask for another.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::Result;

pub(crate) struct Memo<K, T>(RwLock<FxHashMap<K, Arc<[T]>>>);

impl<K, T> Default for Memo<K, T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, T> Memo<K, T> {
    pub(crate) fn get<Q>(&self, key: &Q, compute: impl FnOnce() -> Result<Vec<T>>) -> Result<Arc<[T]>>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(key) {
            return Ok(known.clone());
        }
        // Most are empty, and those need no allocation.
        let values = Some(compute()?).filter(|values| !values.is_empty()).map_or_else(Arc::default, Arc::<[T]>::from);
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key.to_owned(), values.clone());
        Ok(values)
    }
}

pub(crate) fn once<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => compute().map(|value| cell.get_or_init(|| value)),
    }
}
