//! Running one workload in every way, in turns, so that a slow moment of the machine falls on all alike.

use std::env;
use std::path::Path;
use std::process::Command;

use clinit_testkit::{Server, jdk};

use crate::measure::{Figures, measure};
use crate::workloads::Workload;

const ARCHIVE: &str = "classes.jsa";
const SOCKET: &str = "zygote.sock";
const PRELOAD: &str = "preload.txt";

#[derive(Clone, Copy)]
pub enum Runner {
    Java,
    JavaInterpreted,
    JavaWithArchive,
    Cold,
    Snapshot,
    Zygote,
}

impl Runner {
    pub const ALL: [Runner; 6] = [
        Runner::Java,
        Runner::JavaInterpreted,
        Runner::JavaWithArchive,
        Runner::Cold,
        Runner::Snapshot,
        Runner::Zygote,
    ];

    pub fn heading(self) -> &'static str {
        match self {
            Runner::Java => "`java`",
            Runner::JavaInterpreted => "`java -Xint`",
            Runner::JavaWithArchive => "`java`, AppCDS",
            Runner::Cold => "`run --no-cache`",
            Runner::Snapshot => "`run`",
            Runner::Zygote => "`run --zygote`",
        }
    }
}

struct Track<'a> {
    workload: &'a Workload,
    folder: &'a Path,
}

impl Track<'_> {
    fn command(&self, runner: Runner) -> Command {
        match runner {
            Runner::Java => self.java(&[]),
            Runner::JavaInterpreted => self.java(&["-Xint"]),
            Runner::JavaWithArchive => self.java(&[&format!("-XX:SharedArchiveFile={ARCHIVE}")]),
            Runner::Cold => self.with_program(self.clinit(&["run", "--no-cache"])),
            Runner::Snapshot => self.with_program(self.clinit(&["run"])),
            Runner::Zygote => {
                let mut command = self.clinit(&["run", "--zygote", SOCKET]);
                command.args(&self.workload.words);
                command
            }
        }
    }

    fn java(&self, options: &[&str]) -> Command {
        let mut command = Command::new(jdk().tool("java"));
        command.current_dir(self.folder).args(options);
        self.with_program(command)
    }

    fn clinit(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clinit"));
        command.current_dir(self.folder).env("XDG_CACHE_HOME", self.folder).env("JAVA_HOME", &jdk().home).args(words);
        command
    }

    fn with_class_path(&self, mut command: Command) -> Command {
        command.arg("-cp").arg(env::join_paths(&self.workload.class_path).unwrap());
        command
    }

    fn with_program(&self, command: Command) -> Command {
        let mut command = self.with_class_path(command);
        command.args(&self.workload.words);
        command
    }

    /// Makes the AppCDS archive and the preload list, each by a run of the workload, and starts a zygote.
    fn prepare(&self) -> Server {
        measure(&mut self.java(&[&format!("-XX:ArchiveClassesAtExit={ARCHIVE}")]));
        measure(&mut self.with_program(self.clinit(&["run", "--write-preload", PRELOAD])));
        let mut serve = self.with_class_path(self.clinit(&["zygote", "--socket", SOCKET, "--preload", PRELOAD]));
        Server::start(&mut serve, &self.folder.join(SOCKET))
    }
}

/// The median time and the peak memory of each runner.
pub fn run(workload: &Workload) -> [Figures; Runner::ALL.len()] {
    let folder = tempfile::tempdir().unwrap();
    let track = Track { workload, folder: folder.path() };
    let _zygote = track.prepare();
    let (expected, _) = measure(&mut track.command(Runner::Java));
    let mut samples = Runner::ALL.map(|_| Vec::new());
    for _ in 0..workload.rounds {
        for (runner, samples) in Runner::ALL.into_iter().zip(&mut samples) {
            let (output, mut figures) = measure(&mut track.command(runner));
            assert_eq!(output, expected, "{} under {}", workload.name, runner.heading());
            // What could be measured is the client's memory, not that of the child that does the work.
            figures.megabytes.take_if(|_| matches!(runner, Runner::Zygote));
            samples.push(figures);
        }
    }
    samples.map(Figures::summary)
}
