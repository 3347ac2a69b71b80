//! What R8 knows: the level that brought each class and member, and the methods that D8 backports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bytes::Buf;
use clinit_container::{Jdk, Rules, Zip};
use clinit_model::descriptor::class_name_of;

use super::{Member, Names};

#[derive(Default)]
pub struct FirstLevels {
    pub class: u32,
    /// Inherited members too, but not `Object`'s. Members that were later removed stay.
    pub members: BTreeMap<Member, u32>,
}

/// The database is a count, three tables of spans (strings, string buckets, API buckets), and their payload.
const SPAN: usize = 6;
const STRING_BUCKETS: usize = 1 << 17;
const API_BUCKETS: usize = 1 << 18;

pub fn first_levels(jar: &Path, names: &mut Names) -> Result<BTreeMap<&'static str, FirstLevels>> {
    let mut data = Zip::open(jar, Rules::Java)?.read("resources/new_api_database.ser")?.context("no API database")?;
    let string_count = data.get_u32() as usize;
    let strings = data.split_to(string_count * SPAN);
    data.advance(STRING_BUCKETS * SPAN);
    let buckets = data.split_to(API_BUCKETS * SPAN);
    let payload = |mut span: &[u8]| match (span.get_u32() as usize, span.get_u16() as usize) {
        (_, 0) => &[][..],
        (offset, length) => &data[offset..offset + length],
    };
    let strings: Vec<&str> = (strings.chunks(SPAN))
        .map(|span| Ok(names.keep(str::from_utf8(payload(span))?.trim_end_matches('\0'))))
        .collect::<Result<_>>()?;

    let mut classes: BTreeMap<_, FirstLevels> = BTreeMap::new();
    for mut bucket in buckets.chunks(SPAN).map(payload) {
        while bucket.has_remaining() {
            let length = bucket.get_u16() as usize;
            let (kind, key, level) = (bucket[0], &bucket[1..length], bucket[length].into());
            let string = |at: usize| strings[(&key[at..]).get_u16() as usize];
            let class = classes.entry(class_name_of(string(0))).or_default();
            match kind {
                0 => class.class = level,
                1 => _ = class.members.insert((string(2), string(4)), level),
                _ => {
                    let parameters: String = (4..key.len() - 2).step_by(2).map(string).collect();
                    let descriptor = names.keep(&format!("({parameters}){}", string(key.len() - 2)));
                    class.members.insert((string(2), descriptor), level);
                }
            }
            bucket.advance(length + 1);
        }
    }
    Ok(classes)
}

/// D8 lists a method only for the minimum levels that have its class, so it is asked about several.
const MINIMUM_LEVELS: [u32; 4] = [14, 21, 24, 26];

/// D8 rewrites these for `try` with resources, but does not list them.
const UNLISTED: &str = "\
java/lang/Throwable#addSuppressed(Ljava/lang/Throwable;)V
java/lang/Throwable#getSuppressed()[Ljava/lang/Throwable;
";

pub fn backports(jar: &Path, jdk: &Jdk, names: &mut Names) -> Result<BTreeSet<(&'static str, Member)>> {
    let mut list = UNLISTED.to_owned();
    for level in MINIMUM_LEVELS {
        let output = Command::new(jdk.home().join("bin/java"))
            .arg("-cp")
            .arg(jar)
            .args(["com.android.tools.r8.BackportedMethodList", "--min-api", &level.to_string()])
            .output()?;
        ensure!(output.status.success(), "D8 did not list its backports");
        list += str::from_utf8(&output.stdout)?;
    }
    let methods = list.lines().filter_map(|line| {
        let (class, method) = line.split_once('#')?;
        let (name, descriptor) = method.split_at(method.find('(')?);
        Some((names.keep(class), (names.keep(name), names.keep(descriptor))))
    });
    Ok(methods.collect())
}
