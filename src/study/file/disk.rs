//! Replacing a file in one step, one writer at a time.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The sole right to replace a file, which need not exist yet. It ends when this is dropped.
pub(super) struct Locked {
    path: PathBuf,
    _lock: File,
}

impl Locked {
    /// Waits for any other writer. If `path` is a link, the file is the one that it leads to.
    pub fn acquire(path: &Path) -> io::Result<Self> {
        let path = follow_links(path)?;
        if path.file_name().is_none() || fs::metadata(&path).is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        // A lock on the file itself would stay with the copy that is replaced.
        let mut name = path.clone().into_os_string();
        name.push(".lock");
        // Reading is enough to lock one that another user made.
        let lock = (File::options().append(true).read(true).create(true))
            .open(&name)
            .or_else(|error| File::open(&name).map_err(|_| error))?;
        where_supported(lock.lock())?;
        Ok(Self { path, _lock: lock })
    }

    /// The contents, which are empty if there is no file.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            other => other,
        }
    }

    /// A crash leaves the old contents or the new, and an error leaves the old.
    pub fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        // The lock allows one name for all drafts, so those that crashes leave do not pile up.
        let mut draft = tempfile::Builder::new()
            .prefix(self.path.file_name().unwrap_or_default())
            .rand_bytes(0)
            .suffix(".partial")
            .make_in(self.folder(), |draft| File::create(draft))?;
        if let Ok(old) = fs::metadata(&self.path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        Ok(())
    }

    /// Makes a replacement outlast a power cut. Only Unix can open a folder to do so.
    pub fn sync_folder(&self) -> io::Result<()> {
        if cfg!(unix) {
            where_supported(File::open(self.folder())?.sync_all())?;
        }
        Ok(())
    }

    fn folder(&self) -> &Path {
        let parent = self.path.parent().filter(|path| *path != Path::new(""));
        parent.unwrap_or(Path::new("."))
    }
}

/// Unlike `fs::canonicalize`, this follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MOST_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        let target = fs::read_link(&path)?;
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links never reach a file"))
}

/// Some file systems cannot lock, or sync a folder. A checkpoint there is better than none.
fn where_supported(result: io::Result<()>) -> io::Result<()> {
    match result.as_ref().map_err(io::Error::kind) {
        Err(ErrorKind::Unsupported | ErrorKind::InvalidInput) => Ok(()),
        _ => result,
    }
}
