//! The bytes of a save, kept in pages so that growing never holds two copies of them.

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD as BASE64;
use std::{fmt, io};

/// A multiple of three, so that each page's Base64 joins the next without padding.
const PAGE: usize = 3 << 16;

#[derive(Default)]
pub(super) struct Pages {
    full: Vec<Vec<u8>>,
    last: Vec<u8>,
}

impl Pages {
    fn all(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.full.iter().chain([&self.last])
    }

    pub(super) fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        self.all().for_each(|page| hasher.update(page));
        hasher.finalize()
    }
}

impl io::Write for Pages {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.last.len() == PAGE {
            (self.full).push(std::mem::replace(&mut self.last, Vec::with_capacity(PAGE)));
        }
        let taken = bytes.len().min(PAGE - self.last.len());
        self.last.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// In Base64.
impl fmt::Display for Pages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.all()
            .try_for_each(|page| Base64Display::new(page, &BASE64).fmt(f))
    }
}
