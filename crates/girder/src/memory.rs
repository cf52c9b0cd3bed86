//! The allocator.

use libmimalloc_sys::{mi_option_purge_delay, mi_option_set};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For a process that stays, before it starts a thread. What speeds a short command up would nearly double its size.
pub(crate) fn keep_small() {
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(true).ok();
    // SAFETY: no other thread can be reading the option yet.
    unsafe { mi_option_set(mi_option_purge_delay, 0) };
}
