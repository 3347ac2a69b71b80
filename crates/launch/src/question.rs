//! What `patch --prove` asks of an app that has started.

use clinit_android::{origin_of, stage_patch, why_unpatched};
use clinit_vm::{Result, Thread};
use serde::{Deserialize, Serialize};

/// The name that the installer gives to its copy of a bundle.
const STAGED_BUNDLE: &str = "/patch.zip";

#[derive(Serialize, Deserialize)]
pub enum Question {
    /// Does its installer stage this bundle?
    Stages { bundle: String, public_key: String },
    /// Has it applied a patch, and do these classes come from it?
    RunsPatched { classes: Vec<String> },
}

impl Question {
    /// What is wrong, one fault a line.
    pub(crate) fn ask(&self, t: &mut Thread) -> Result<Vec<String>> {
        let classes = match self {
            Question::Stages { bundle, public_key } => return Ok(Vec::from_iter(stage_patch(t, bundle, public_key)?)),
            Question::RunsPatched { classes } => classes,
        };
        if let Some(reason) = why_unpatched(t)? {
            return Ok(vec![reason]);
        }
        let mut faults = Vec::new();
        for class in classes {
            // One whose supertype this level lacks is for the link check to judge.
            let origin = origin_of(t, class)?.filter(|origin| !origin.ends_with(STAGED_BUNDLE));
            faults.extend(origin.map(|_| format!("{class} does not come from the patch")));
        }
        Ok(faults)
    }
}
