//! Android on top of the JDK: the natives of the classes in `java/`, ART's own search of loaders, and start-up.
//!
//! No built-in class is loaded until the JDK has booted, so one snapshot serves every API level. A real framework is
//! preloaded into a snapshot of its own.
//!
//! | To | Call |
//! |---|---|
//! | boot a VM | [`extension()`] |
//! | make it a device's process | [`add_properties`], then [`start()`] |
//! | run a main class | [`run_main`] |
//! | start an installed app | [`launch_app`] |
#![cfg(target_os = "linux")]

mod app;
mod app_image;
mod assets;
mod boot_classes;
mod callers;
mod chain;
mod dex_files;
mod extension;
mod failures;
mod hot_fix;
mod libraries;
mod listings;
mod lookup;
mod members;
mod real;
mod replaced;
mod security;
mod start;
mod state;
mod system;
mod verify;

pub use app::{Components, application_for_calls, launch_app, prepare_main_looper};
pub use app_image::use_app_image;
pub use extension::new as extension;
pub use hot_fix::{origin_of, stage_patch, why_unpatched};
pub use libraries::refuse_native_code;
pub use start::{add_properties, loader_for, run_main, start};
