//! Writing files: whole or not at all, and never over an input or a file of another kind.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind, InputFile, Result, Rules, Zip, decode_text};

/// Starts the name of a file or folder that is still being written.
pub const DRAFT_PREFIX: &str = ".clinit-";

/// The first line of a preload list that clinit has written.
pub const PRELOAD_LIST_TITLE: &str = "# For `clinit zygote --preload`: the classes that a run initialised.";

/// The entry that makes an archive a patch bundle.
pub const PATCH_INDEX: &str = "META-INF/clinit-patch";

/// How much of an existing file is read to tell its kind.
const HEAD_LENGTH: usize = 4096;

/// How a report of leaks in text starts.
pub const LEAK_REPORT_TITLE: &str = "Class loaders that were still reachable at exit";

/// How the page of a run starts.
pub const PAGE_START: &str = r#"<!doctype html><html lang="en"><meta name="generator" content="clinit">"#;

/// What clinit writes to a path that the user has named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Baseline,
    Dex,
    /// The jar of the hot-fix installer.
    Installer,
    LeakReport,
    ManPage,
    /// The page of `--report`.
    Page,
    /// A dex file, an archive of one, or a bundle.
    Patch,
    PreloadList,
    Trace,
}

impl OutputKind {
    /// Fails if to write this kind of file at `output` would lose something: one of the `inputs`, by whatever path, or
    /// a file that is neither empty nor of this kind.
    pub fn require_replaceable(self, output: &Path, inputs: &[PathBuf]) -> Result<()> {
        let refuse = |kind| Err(Error::new(output.display(), kind));
        let Ok(metadata) = fs::metadata(output) else { return Ok(()) };
        if metadata.is_dir() {
            return refuse(ErrorKind::Io(io::ErrorKind::IsADirectory.into()));
        }
        // A pipe or a terminal is written to, and not replaced.
        if !metadata.is_file() {
            return Ok(());
        }
        let target = final_path(output);
        if inputs.iter().flat_map(fs::canonicalize).any(|input| input == target) {
            return refuse(ErrorKind::OutputIsInput);
        }
        if metadata.len() > 0 && !self.is_kind_of(InputFile::open(output)?)? {
            return refuse(ErrorKind::OutputIsOtherKind(self.name()));
        }
        Ok(())
    }

    fn name(self) -> &'static str {
        match self {
            OutputKind::Baseline => "baseline",
            OutputKind::Dex => "dex file",
            OutputKind::Installer => "jar of the installer",
            OutputKind::LeakReport => "report of leaks",
            OutputKind::ManPage => "man page of clinit",
            OutputKind::Page => "report that clinit wrote",
            OutputKind::Patch => "patch",
            OutputKind::PreloadList => "preload list that clinit wrote",
            OutputKind::Trace => "trace",
        }
    }

    /// Only the start of a file counts, so that one with a merge conflict in it, or one cut short, can be written anew.
    fn is_kind_of(self, file: InputFile) -> Result<bool> {
        let head = file.head(HEAD_LENGTH)?;
        let (text, _) = decode_text(&head);
        let without_spaces: String = text.split_whitespace().collect();
        Ok(match self {
            OutputKind::Baseline => {
                let version = without_spaces.strip_prefix(r#"{"baseline":"#);
                version.is_some_and(|version| version.starts_with(|first: char| first.is_ascii_digit()))
            }
            OutputKind::Dex => head.starts_with(b"dex\n"),
            OutputKind::Installer => holds_only(file, |name| name.starts_with("clinit/hotfix/")),
            OutputKind::LeakReport => {
                text.starts_with(LEAK_REPORT_TITLE) || without_spaces.starts_with(r#"{"schema":1,"loaders":"#)
            }
            OutputKind::ManPage => text.lines().any(|line| line.starts_with(".TH clinit")),
            OutputKind::Patch => {
                head.starts_with(b"dex\n") || is_bundle(file.clone()) || holds_only(file, |name| name == "classes.dex")
            }
            OutputKind::Page => text.starts_with(PAGE_START),
            OutputKind::PreloadList => text.lines().any(|line| line.trim() == PRELOAD_LIST_TITLE),
            OutputKind::Trace => without_spaces.starts_with(r#"{"schema":1,"traceEvents":"#),
        })
    }
}

/// The archive may have been signed since it was written.
fn holds_only(archive: InputFile, is_expected: fn(&str) -> bool) -> bool {
    let Ok(zip) = Zip::of(archive, Rules::Java) else { return false };
    let mut names = zip.entries().map(|entry| entry.name()).filter(|name| !name.starts_with("META-INF/")).peekable();
    names.peek().is_some() && names.all(is_expected)
}

fn is_bundle(file: InputFile) -> bool {
    Zip::of(file, Rules::Java).is_ok_and(|zip| zip.find(PATCH_INDEX).is_some())
}

/// The absolute path of the file that a write to `path` would make or replace, with links followed.
pub fn final_path(path: &Path) -> PathBuf {
    if let Ok(existing) = fs::canonicalize(path) {
        return existing;
    }
    let dangling_target = fs::read_link(path).map(|target| folder_of(path).join(target));
    let path = dangling_target.as_deref().unwrap_or(path);
    match (fs::canonicalize(folder_of(path)), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => path.to_owned(),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Writes `path` whole or not at all: a reader sees the old file or the new one, even if we are killed. A file that is
/// replaced keeps its mode.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole_with(path, |file| file.write_all(bytes))
}

/// As [`write_whole`], with the content written by `fill`.
pub fn write_whole_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let write = || {
        // A rename would replace a device or a pipe, such as `/dev/stdout`, instead of writing to it.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return fill(&mut File::create(path)?);
        }
        let target = final_path(path);
        let mut draft =
            tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder_of(&target), |name| File::create_new(name))?;
        inherit_mode(draft.path(), &target)?;
        fill(draft.as_file_mut())?;
        draft.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| Error::io(path, error))
}

/// Gives a draft the mode, owner and group of the file or folder that it will replace, if there is one.
pub fn inherit_mode(draft: &Path, replaced: &Path) -> io::Result<()> {
    let Ok(old) = fs::metadata(replaced) else { return Ok(()) };
    let new = fs::metadata(draft)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};

        // Only root may give a file away, and only a member may give it to a group. Otherwise it stays the writer's.
        if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
            let _ = chown(draft, Some(old.uid()), Some(old.gid())).or_else(|_| chown(draft, None, Some(old.gid())));
        }
    }
    if old.permissions() == new.permissions() { Ok(()) } else { fs::set_permissions(draft, old.permissions()) }
}
