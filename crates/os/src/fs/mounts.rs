//! The table of mounted file systems, for `FileStore`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::rc::Rc;

use clinit_vm::{ClassNatives, Field, Obj, Result, Thread};

use crate::error::OrThrow;
use crate::handles::Handles;
use crate::memory::{Address, Name};

/// A file in the format of `fstab`, being read.
pub struct MountTable {
    lines: Vec<Vec<u8>>,
    next: usize,
}

type Tables = Handles<MountTable>;

pub fn mounts(class: &mut ClassNatives, tables: &Rc<Tables>) {
    class
        .add_with("setmntent0", tables, open)
        .add_with("getmntent0", tables, next_entry)
        .add_with("endmntent", tables, Tables::free)
        .add_with("getlinelen", tables, |tables: &Tables, t: &mut Thread, table: i64| {
            Ok(next_line(tables, t, table)?.map_or(-1, |line| line.len() as i32))
        })
        .add_with("rewind", tables, |tables: &Tables, t: &mut Thread, table: i64| {
            tables.with(t, table, |table| table.next = 0)
        });
}

fn open(tables: &Tables, t: &mut Thread, path: Name, _mode: Address) -> Result<i64> {
    let text = std::fs::read(OsStr::from_bytes(path.c_str().to_bytes())).or_unix(t)?;
    let lines = text.split(|&byte| byte == b'\n').filter(|line| line.first().is_some_and(|&first| first != b'#'));
    Ok(tables.insert(MountTable { lines: lines.map(<[u8]>::to_vec).collect(), next: 0 }))
}

fn next_line(tables: &Tables, t: &mut Thread, table: i64) -> Result<Option<Vec<u8>>> {
    tables.with(t, table, |table| {
        table.next += 1;
        table.lines.get(table.next - 1).cloned()
    })
}

fn next_entry(tables: &Tables, t: &mut Thread, table: i64, entry: Obj, _buffer: Address, _length: i32) -> Result<i32> {
    let Some(line) = next_line(tables, t, table)? else { return Ok(-1) };
    let mut columns = line.split(u8::is_ascii_whitespace).filter(|column| !column.is_empty());
    for name in ["name", "dir", "fstype", "opts"] {
        let column = t.byte_array_from(&unescape(columns.next().unwrap_or_default()))?;
        t.set(entry, Field::new("sun/nio/fs/UnixMountEntry", name), column)?;
    }
    Ok(0)
}

/// The kernel writes a space in a column as `\040`.
fn unescape(mut column: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let byte;
        (byte, column) = match column {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', rest @ ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), rest)
            }
            [byte, rest @ ..] => (*byte, rest),
            [] => return bytes,
        };
        bytes.push(byte);
    }
}
