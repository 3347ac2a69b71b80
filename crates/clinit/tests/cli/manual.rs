//! `--version`, `completions` and `man`.

use crate::clinit;

#[test]
fn the_binary_describes_itself() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    assert_eq!(clinit(folder, &["--version"]).stdout, concat!("clinit ", env!("CARGO_PKG_VERSION"), "\n"));
    assert!(clinit(folder, &["completions", "bash"]).stdout.contains("complete -F _clinit"));
    assert!(clinit(folder, &["man"]).stdout.contains(".TH clinit 1"));
    assert_eq!(clinit(folder, &["man", "-o", "man1"]).status, Some(0));
    assert!(folder.join("man1/clinit-completions.1").is_file());
}
