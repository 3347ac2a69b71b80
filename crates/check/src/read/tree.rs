//! A folder or an archive, or a folder inside either, as a list of named files.

use std::sync::Arc;

use bytes::Bytes;
use clinit_container::{Folder, Rules, Zip};

use crate::Result;

#[derive(Clone)]
pub(super) struct Tree {
    root: Root,
    /// Empty, or a folder's name with its last `/`.
    prefix: &'static str,
    /// The folders within it that are trees of their own.
    excluded: &'static [&'static str],
}

#[derive(Clone)]
enum Root {
    Zip(Zip),
    Folder(Folder, Arc<[String]>),
}

impl Tree {
    pub fn of_zip(zip: Zip) -> Tree {
        Tree { root: Root::Zip(zip), prefix: "", excluded: &[] }
    }

    pub fn of_folder(folder: Folder) -> Result<Tree> {
        let files = folder.files()?.into();
        Ok(Tree { root: Root::Folder(folder, files), prefix: "", excluded: &[] })
    }

    pub fn below(&self, prefix: &'static str) -> Tree {
        Tree { root: self.root.clone(), prefix, excluded: &[] }
    }

    pub fn without(&self, excluded: &'static [&'static str]) -> Tree {
        Tree { excluded, ..self.clone() }
    }

    pub fn is_root(&self) -> bool {
        self.prefix.is_empty()
    }

    /// The archive that holds the tree, if one does.
    pub fn zip(&self) -> Option<&Zip> {
        match &self.root {
            Root::Zip(zip) => Some(zip),
            Root::Folder(..) => None,
        }
    }

    /// The name within this tree of one of the root's files, if it is in the tree.
    pub fn local_name<'a>(&self, file: &'a str) -> Option<&'a str> {
        // Comparing with an empty prefix is slow in glibc, since its address is not mapped.
        let name = if self.is_root() { Some(file) } else { file.strip_prefix(self.prefix) };
        name.filter(|name| !self.excluded.iter().any(|folder| name.starts_with(folder)))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let all: Box<dyn Iterator<Item = &str>> = match &self.root {
            Root::Zip(zip) => Box::new(zip.entries().map(|entry| entry.name())),
            Root::Folder(_, files) => Box::new(files.iter().map(String::as_str)),
        };
        all.filter_map(|file| self.local_name(file))
    }

    /// The names of the files that are directly in `folder`.
    pub fn names_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        let is_child =
            move |name: &&str| name.strip_prefix(folder).is_some_and(|rest| !rest.is_empty() && !rest.contains('/'));
        self.names().filter(is_child)
    }

    pub fn read(&self, name: &str, limit: u64) -> clinit_container::Result<Option<Bytes>> {
        let name = [self.prefix, name].concat();
        match &self.root {
            Root::Zip(zip) => zip.find(&name).map(|entry| entry.read_at_most(limit)).transpose(),
            Root::Folder(folder, _) => folder.read(&name),
        }
    }

    /// The size of a file that the tree has.
    pub fn size_of(&self, name: &str) -> u64 {
        let name = [self.prefix, name].concat();
        match &self.root {
            Root::Zip(zip) => zip.find(&name).map_or(0, |entry| entry.size()),
            Root::Folder(folder, _) => folder.path().join(name).metadata().map_or(0, |file| file.len()),
        }
    }

    /// The jars that are directly in `folder`, in the archive's order.
    pub fn jars_in(&self, folder: &str) -> Result<Vec<Tree>> {
        let names: Vec<_> = self.names_in(folder).filter(|name| has_extension(name, &["jar"])).collect();
        self.jars(&names)
    }

    /// The jars with these names, which the tree has.
    pub fn jars(&self, names: &[&str]) -> Result<Vec<Tree>> {
        let files = names.iter().map(|name| [self.prefix, name].concat());
        let jars = match &self.root {
            Root::Zip(zip) => zip.open_nested(&Vec::from_iter(files.filter_map(|file| zip.find(&file))), Rules::Java),
            Root::Folder(folder, _) => files.map(|file| Zip::open(&folder.path().join(file), Rules::Java)).collect(),
        };
        Ok(jars?.into_iter().map(Tree::of_zip).collect())
    }

    pub fn location(&self) -> String {
        self.location_of("")
    }

    pub fn location_of(&self, name: &str) -> String {
        let inner = [self.prefix, name].concat();
        match (&self.root, inner.trim_end_matches('/')) {
            (Root::Zip(zip), "") => zip.location().to_owned(),
            (Root::Zip(zip), inner) => format!("{}!{inner}", zip.location()),
            (Root::Folder(folder, _), "") => folder.path().display().to_string(),
            (Root::Folder(folder, _), inner) => folder.path().join(inner).display().to_string(),
        }
    }
}

pub(super) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, found)| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}
