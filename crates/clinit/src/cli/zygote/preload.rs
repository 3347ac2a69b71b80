//! The preload list: reading one, acting on it, and writing the one that a run needed.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Context;
use clinit_container::{PRELOAD_LIST_TITLE, read_text, steers_terminal, write_whole};
use clinit_linker::Lookup;
use clinit_model::descriptor::internal_name;
use clinit_vm::{Class, LoaderId, Result, Thread};

use super::loader;
use crate::cli::terminal::{self, Safe};

/// This one keeps whether the streams are a terminal, which only a child can know.
const NEVER_WRITTEN: &str = "java/io/Console";

#[derive(Default)]
pub struct PreloadList(Vec<String>);

impl PreloadList {
    pub fn read(path: &Path) -> anyhow::Result<PreloadList> {
        let text = read_text(path)?;
        let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        Ok(PreloadList(lines.map(String::from).collect()))
    }

    /// Initialises each class, in order. The messages, and which failures are passed over, are `ZygoteInit`'s.
    pub fn load(&self, t: &mut Thread, has_class_path: bool) -> Result<()> {
        // Otherwise the system loader is for a child to fill.
        let system = loader::system(t)?;
        let loader = if has_class_path { Some(system) } else { loader::parent(t, system)? };
        let (loader, start, mut count) = (t.loader_id(loader), Instant::now(), 0);
        for name in &self.0 {
            match t.scope(|t| initialize(t, loader, name)) {
                Ok(true) => count += 1,
                Ok(false) => terminal::warning(format_args!("Class not found for preloading: {}", Safe(name))),
                Err(thrown) if t.is_exception(thrown, "java/lang/UnsatisfiedLinkError") => {
                    terminal::warning(format_args!("Problem preloading {name}: {}", clinit_jdk::describe(t, thrown)));
                }
                Err(thrown) => {
                    terminal::note(format_args!("Error preloading {name}. Take it off the list."));
                    return Err(thrown);
                }
            }
        }
        if !self.0.is_empty() {
            terminal::note(format_args!("preloaded {count} classes in {} ms", start.elapsed().as_millis()));
        }
        Ok(())
    }
}

/// Whether there is such a class.
fn initialize(t: &mut Thread, loader: LoaderId, name: &str) -> Result<bool> {
    match t.find_class(loader, &internal_name(name)) {
        Lookup::Found(class) => t.initialize(class.id).map(|()| true),
        Lookup::Missing(_) | Lookup::Unknown => Ok(false),
        Lookup::Failed(thrown) => Err(thrown),
    }
}

/// When the VM halts, lists the classes that were initialised, in that order. The main class's initialiser is part of
/// the program, so it is left for each child to run.
pub fn write_at_halt(t: &mut Thread, path: PathBuf, main_class: Option<String>) -> Result<()> {
    let system = loader::system(t)?;
    let mut loaders = vec![LoaderId::BOOT];
    let mut next = Some(system);
    while let Some(current) = next {
        loaders.push(t.loader_id(Some(current)));
        next = loader::parent(t, current)?;
    }
    clinit_jdk::at_halt(t, move |t, _| {
        let is_listed = |class: &&Class| {
            let is_left_out = class.name() == NEVER_WRITTEN || Some(class.name()) == main_class.as_deref();
            // A line break in a name would make two lines of it.
            let fits_a_line = !class.name().contains(steers_terminal);
            class.is_initialized()
                && loaders.contains(&class.loader())
                && has_file(class)
                && fits_a_line
                && !is_left_out
        };
        let mut classes: Vec<_> = t.all_classes().map(|class| &**class).filter(is_listed).collect();
        classes.sort_by_key(|class| class.initialization_rank());
        let lines: String = classes.iter().map(|class| class.binary_name() + "\n").collect();
        let text = format!("{PRELOAD_LIST_TITLE}\n{lines}");
        if let Err(error) = write_whole(&path, text.as_bytes()).context("cannot write the preload list") {
            terminal::error(format_args!("{error:#}"));
        }
    });
    Ok(())
}

/// Whether a class was read from a file, and not made as the program ran, as proxies and lambdas are.
pub fn has_file(class: &Class) -> bool {
    let has_own_name = class.def().is_some_and(|def| def.name() == class.name());
    has_own_name && class.linked().location.contains(['/', '.'])
}
