//! Whether version 2, the format of release 0.2, is being read.
//!
//! It differs from the next only in the searches of the front doors. A user's own search may hold
//! one at any depth, and derived code passes no version down. So the thread remembers it.

use std::cell::Cell;

thread_local! {
    static READING: Cell<bool> = const { Cell::new(false) };
}

/// Puts back what the thread was doing before, even if a user's code panics.
struct Resume(bool);

impl Drop for Resume {
    fn drop(&mut self) {
        READING.set(self.0);
    }
}

pub(crate) fn is_reading() -> bool {
    READING.get()
}

/// Calls `read` on state that is of version 2, or is not.
pub(super) fn reading<T>(is_version_2: bool, read: impl FnOnce() -> T) -> T {
    let _resume = Resume(READING.replace(is_version_2));
    read()
}
