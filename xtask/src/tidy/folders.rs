//! No folder of a crate's `src/` is part of an import cycle.
//!
//! Files that lie side by side may refer to each other, in `src/` as in any folder. But if a folder imports a file or
//! another folder, no chain of imports may lead back to it. A name that the root re-exports counts as an import of the
//! module that it comes from.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use anyhow::Context;

use super::imports;

/// For each top-level module, the others that it imports, each with one import as an example.
type Graph = BTreeMap<String, BTreeMap<String, String>>;

/// Describes a shortest cycle through each folder that is part of one. `files` are names within `src/`, with texts.
pub fn cycles(files: &[(String, String)]) -> anyhow::Result<Vec<String>> {
    let graph = import_graph(files)?;
    let folders: BTreeSet<_> = files.iter().filter_map(|(name, _)| Some(name.split_once('/')?.0)).collect();
    let describe = |folder: &str| {
        let examples = shortest_cycle(&graph, folder)?;
        Some(format!("{folder}/ is in an import cycle\n    {}", examples.join("\n    ")))
    };
    Ok(folders.into_iter().filter_map(describe).collect())
}

fn import_graph(files: &[(String, String)]) -> anyhow::Result<Graph> {
    let homes = homes_of_root_names(files)?;
    let mut graph = Graph::new();
    for (file, text) in files {
        let module = module_of(file);
        let Some(importer) = module.first() else { continue };
        for import in imports::of_file(text, &module).context(file.clone())? {
            let home = import.path.first().and_then(|name| homes.get(name));
            if let Some(home) = home.filter(|&home| home != importer) {
                let example = format!("{file} uses crate::{}", import.path.join("::"));
                graph.entry(importer.clone()).or_default().entry(home.clone()).or_insert(example);
            }
        }
    }
    Ok(graph)
}

/// For each name that can follow `crate::`, the top-level module that it is, or is imported from.
fn homes_of_root_names(files: &[(String, String)]) -> anyhow::Result<BTreeMap<String, String>> {
    let modules: BTreeSet<_> = files.iter().filter_map(|(file, _)| module_of(file).into_iter().next()).collect();
    let mut homes: BTreeMap<_, _> = modules.iter().map(|module| (module.clone(), module.clone())).collect();
    for (file, text) in files.iter().filter(|(file, _)| module_of(file).is_empty()) {
        for import in imports::of_file(text, &[]).context(file.clone())? {
            if let Some(home) = import.path.first().filter(|&first| modules.contains(first)) {
                homes.entry(import.name).or_insert(home.clone());
            }
        }
    }
    Ok(homes)
}

/// `a/b.rs` and `a/b/mod.rs` are `a::b`. The root's path is empty.
fn module_of(file: &str) -> Vec<String> {
    match file.trim_end_matches(".rs").trim_end_matches("/mod") {
        "lib" | "main" => Vec::new(),
        path => path.split('/').map(String::from).collect(),
    }
}

/// The examples along a shortest way from `start` back to itself, by a breadth-first search.
fn shortest_cycle<'a>(graph: &'a Graph, start: &'a str) -> Option<Vec<&'a str>> {
    let mut queue = VecDeque::from([(start, Vec::new())]);
    let mut seen = BTreeSet::new();
    while let Some((module, way)) = queue.pop_front() {
        for (imported, example) in graph.get(module).into_iter().flatten() {
            let longer = [&way[..], &[example.as_str()]].concat();
            if imported == start {
                return Some(longer);
            }
            if seen.insert(imported) {
                queue.push_back((imported, longer));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    /// Whether there is a cycle, in a crate where the folder `upper` imports the file `lower.rs`, which has this text.
    fn has_cycle(lower: &str) -> bool {
        let files = [
            ("lib.rs", "mod lower; mod peer; mod upper; pub use upper::{Inner as Exported, work};"),
            ("lower.rs", lower),
            ("peer.rs", "use crate::lower::Thing;"),
            ("upper/mod.rs", "mod inner;"),
            ("upper/inner.rs", "use super::super::lower::Thing;"),
        ];
        !super::cycles(&files.map(|(name, text)| (name.into(), text.into()))).unwrap().is_empty()
    }

    #[test]
    fn a_way_back_is_found_however_it_is_written() {
        assert!(has_cycle("use crate::upper;"));
        assert!(has_cycle("use super::{peer::Other, upper::*};"));
        assert!(has_cycle("use crate::{Exported};"));
        assert!(has_cycle("fn f() { println!(\"{}\", crate::work()); }"));
        assert!(has_cycle("mod inline { use super::super::upper; }"));
    }

    #[test]
    fn comments_tests_and_files_side_by_side_make_no_cycle() {
        assert!(!has_cycle("/// See [`crate::upper`].\npub(crate) const TEXT: &str = \"crate::upper\";"));
        assert!(!has_cycle("#[cfg(test)] mod tests { use crate::upper; }"));
        assert!(!has_cycle("use crate::peer::Other;"));
    }
}
