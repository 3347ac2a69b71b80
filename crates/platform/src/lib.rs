//! What a platform has: the classes and members of a JDK, or of each of Android's API levels.
//!
//! `check`, `which`, `patch`, dex verification and `run` all ask here, so they cannot disagree about it.
//!
//! | Question | Answered by |
//! |---|---|
//! | Which class does the platform give for this name? | [`ClassLibrary`] |
//! | Which modules does `java` start with, given its options? | [`BootLayer`] |
//! | Does API level N have this class? | [`Presence`] |
//! | At which levels does it have this member? | [`api::ApiClass`] |
//! | What of the JDK may an app see, when it runs as API level N? | [`Emulation`], [`MemberFilter`] |

mod android;
pub mod api;
mod emulation;
mod error;
mod jdk;
mod levels;
mod library;
mod limits;
mod member_filter;
mod modules;
mod presence;
mod provision;

pub use android::AndroidApi;
pub use emulation::{Emulation, Gap};
pub use error::{Error, Result};
pub use jdk::JdkClasses;
pub use levels::Levels;
pub use library::ClassLibrary;
pub use member_filter::MemberFilter;
pub use modules::{ALL_MODULE_PATH, BootFault, BootLayer, FoundModule, ModuleContent, ModuleDescriptor, ModuleOptions};
pub use presence::{NON_SDK, Presence};
pub use provision::{APP_LOADER, PLATFORM_LOADER, PlatformClass, Provision};
