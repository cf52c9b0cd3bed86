//! The threads that do the work.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    ThreadPoolBuilder::new()
        .stack_size(girder_lang::STACK_BYTES)
        .thread_name(|number| format!("girder-{number}"))
        .build()
        .expect("the system refused to start a thread")
});

/// Runs `f`, and any parallel iterator in it, on threads whose stacks are deep enough for extraction. Queries use
/// them too, since each further thread keeps memory of its own.
///
/// Do not refresh an index from `f`: it could wait for another refresh that needs these threads.
pub fn on_big_stack<T: Send>(f: impl FnOnce() -> T + Send) -> T {
    POOL.install(f)
}

/// A panic fails one call, not every later one. No value behind these locks is ever left half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
