//! What is being imitated: a release of the JVM, or an Android device.

mod rules;

use serde::{Deserialize, Serialize};

pub use self::rules::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Platform {
    /// HotSpot, of this feature release: 8, 17, 21...
    Jvm {
        release: u32,
    },
    Android(Device),
}

/// An Android device, and the SDK that the app on it targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Device {
    pub api: u32,
    /// Without one, no rule that depends on it applies.
    pub target_sdk: Option<u32>,
}

impl Platform {
    #[inline]
    pub fn has(self, rule: Rule) -> bool {
        rule.holds_on(self)
    }

    pub fn device(self) -> Option<Device> {
        match self {
            Platform::Jvm { .. } => None,
            Platform::Android(device) => Some(device),
        }
    }

    pub fn is_android(self) -> bool {
        self.device().is_some()
    }
}

impl Device {
    pub const OLDEST_API: u32 = 14;
    pub const NEWEST_API: u32 = 36;

    pub fn has(self, rule: Rule) -> bool {
        Platform::Android(self).has(rule)
    }

    /// Whether the runtime opens a dex file of this version: 35 for `035`.
    pub fn accepts_dex(self, version: u32) -> bool {
        match version {
            35 => true,
            36 => self.has(Rule::Dalvik),
            37 => self.api >= 24,
            38 => self.api >= 26,
            39 => self.api >= 28,
            40 => self.api >= 30,
            41 => self.api >= 35,
            _ => false,
        }
    }

    /// How many of an archive's dex files the runtime reads.
    pub fn dex_limit(self) -> usize {
        match self.api {
            ..=20 => 1,
            21 | 22 => 99,
            _ => usize::MAX,
        }
    }

    /// What errors call a dex file, given its place among those of `source`.
    pub fn dex_location(self, source: &str, index: usize) -> String {
        let separator = if self.api >= 27 { '!' } else { ':' };
        if index == 0 { source.to_owned() } else { format!("{source}{separator}classes{}.dex", index + 1) }
    }
}
