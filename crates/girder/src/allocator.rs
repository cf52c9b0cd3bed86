//! The allocator.

use libmimalloc_sys::{
    mi_option_generic_collect, mi_option_page_full_retain, mi_option_purge_delay, mi_option_set_default,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For a process that stays, before it starts a thread. What speeds a short command up would nearly double its size.
pub(crate) fn keep_small() {
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(true).ok();
    let options = [
        (mi_option_purge_delay, 0),
        // One thread frees the generation that all of them filled, so none may sit on its full pages.
        (mi_option_page_full_retain, 0),
        (mi_option_generic_collect, 100),
    ];
    for (option, value) in options {
        // SAFETY: no other thread can be reading the option yet.
        unsafe { mi_option_set_default(option, value) };
    }
}
