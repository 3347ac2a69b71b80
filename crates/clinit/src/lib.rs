//! A class-loading runtime and link checker for Java and Android.
//!
//! Describe the loaders in a [`Graph`] and open it. Then [check](Program::check) the [`Program`], or ask it
//! [which](Program::which) copy of a class wins. On Linux, `Call` runs one method.
//!
//! ```
//! use clinit::{Graph, Loader, Severity};
//! # use clinit_testkit::{copy_folder, javac};
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # let plugin = ("Plugin.java", "public class Plugin { public void run() { Json.parse(); } }");
//! # copy_folder(&javac(&[plugin, ("Json.java", "public class Json { public static void parse() {} }")]), "plugin".as_ref());
//! # copy_folder(&javac(&[("Json.java", "public class Json {}")]), "host".as_ref());
//!
//! // The host has a shrunken copy of a library that the plugin has in full.
//! let program = Graph::of(["host"]).loader(Loader::new("plugin", ["plugin"]).parent("app")).open()?;
//!
//! let report = program.check();
//! let error = report.findings().find(|finding| finding.severity() == Severity::Error).unwrap();
//! assert_eq!(error.error(), "java.lang.NoSuchMethodError");
//! assert_eq!(error.symbol(), "LJson;->parse()V");
//!
//! assert_eq!(program.which("Json", "plugin")?.location(), Some("host"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Only this crate has a stable API. The `clinit-*` crates beneath it are internal, and change without notice.

#[cfg(target_os = "linux")]
mod call;
#[doc(hidden)]
pub mod cli;
mod graph;
mod known;
mod program;
mod report;

#[cfg(target_os = "linux")]
pub use call::{Call, CallError};
pub use graph::{Graph, Loader};
pub use known::{Baseline, Mapping};
pub use program::{Error, Program, Resolution};
pub use report::{Finding, Report, Severity, Use};
