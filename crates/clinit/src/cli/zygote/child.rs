//! What a fork of the zygote does with its client's command line.

use std::ffi::OsString;
use std::mem;

use anyhow::bail;
use clinit_jdk::{RunOptions, prepare_run};
use clinit_launch::Startup;
use clinit_linker::Platform;

use super::{Zygote, absolute, expanded, in_vm, inherit, loader};
use crate::cli::run::Invocation;
use crate::cli::{self, Command, launch, terminal};

impl Zygote {
    pub(super) fn run_child(self, arguments: Vec<OsString>) -> u8 {
        self.run(arguments).unwrap_or_else(cli::fail)
    }

    fn run(mut self, arguments: Vec<OsString>) -> anyhow::Result<u8> {
        let command = cli::parse(&arguments, &cli::variables_for(&arguments))?;
        let Command::Run(args) = command else { bail!("a zygote serves only `clinit run`") };
        let outdated = self.catch_up();
        let program = args.program(&self.path)?;
        let options = inherit::merge(&self.options, args.vm)?;
        let has_own_path = self.path.is_empty() || absolute(&program.path)? != self.path;
        let is_alike = options.jdk.jdk == self.options.jdk.jdk && options.device == self.options.device;
        let mut startup = program.complete(match is_alike && !has_own_path && outdated.is_none() {
            true => options.startup_on(self.startup.jdk.clone(), self.startup.machine.clone(), &program.path)?,
            false => options.startup(&program.path)?,
        })?;

        // The zygote's dex files are installed on its own device.
        let is_misplaced = startup.machine.is_some() && !is_alike && !has_own_path;
        let difference = self.difference_from(&startup).or(is_misplaced.then_some("another device"));
        if let Some(what) = outdated.as_deref().or(difference) {
            terminal::warning(format_args!("the zygote has {what}, so this run starts a VM of its own"));
            // To free the zygote's would only copy the pages that it shares.
            mem::forget(self.t);
            if has_own_path && !self.path.is_empty() {
                startup = program.complete(options.startup(&[&program.path[..], &self.path].concat())?)?;
            }
            return launch::execute_here(&startup, |t| program.run(t));
        }
        if has_own_path {
            self.add_loader(startup.clone(), &program)?;
        } else {
            keep_class_path(&mut startup.run_options);
            in_vm(&mut self.t, |t| prepare_run(t, &startup.run_options))?;
        }
        Ok(launch::run_to_exit(&mut self.t, &startup, |t| program.run(t)))
    }

    /// Expands the class path's wildcards anew. Says what the zygote has that is out of date, if it has any such thing.
    fn catch_up(&mut self) -> Option<String> {
        let earlier = mem::replace(&mut self.path, expanded(&self.path_patterns));
        match self.stamps.first_changed() {
            Some(file) => Some(format!("an older build of {} until it is restarted", file.display())),
            None => (earlier != self.path).then(|| "an older list of jars until it is restarted".to_owned()),
        }
    }

    /// What a fork cannot change.
    fn difference_from(&self, wanted: &Startup) -> Option<&'static str> {
        let level = |startup: &Startup| startup.machine.as_ref().map(|machine| machine.device().api);
        let differences = [
            (wanted.jdk != self.startup.jdk, "another JDK"),
            (level(wanted) != level(&self.startup), "another platform or API level"),
            (wanted.boot_options.encoding != self.startup.boot_options.encoding, "a locale with another encoding"),
            (wanted.boot_options != self.startup.boot_options, "other boot options"),
        ];
        differences.into_iter().find_map(|(differs, what)| differs.then_some(what))
    }

    fn add_loader(&mut self, mut startup: Startup, program: &Invocation) -> anyhow::Result<()> {
        let t = &mut self.t;
        if let Some(machine) = &startup.machine {
            // The target SDK may be that of the child's APK.
            t.platform = Platform::Android(machine.device());
        }
        if self.path.is_empty() {
            return Ok(startup.prepare(t)?);
        }
        keep_class_path(&mut startup.run_options);
        startup.prepare(t)?;
        let own_path = absolute(&program.path)?;
        let is_superset = self.path.iter().all(|entry| own_path.contains(entry));
        in_vm(t, |t| {
            // Android has made a new loader already.
            if !t.platform.is_android() {
                loader::replace_system(t, &own_path)?;
            }
            loader::delegate_to(t, self.loader, program.main_class().filter(|_| !is_superset).as_deref())
        })
    }
}

/// Names the class path in its property, but leaves the JDK's loader as it is.
fn keep_class_path(options: &mut RunOptions) {
    options.properties.extend(options.class_path.take().map(|path| ("java.class.path".into(), path)));
}
