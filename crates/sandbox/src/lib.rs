//! Confines this process for good, so that untrusted code can run in it.
//!
//! The kernel does the enforcing, since `Unsafe` lets Java code get round any check in the VM. A seccomp filter on all
//! threads refuses each system call that the policy has no need of, and Landlock says where files may be used.
#![cfg(target_os = "linux")]

mod calls;

use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, RestrictSelfAttr, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

/// What the process may still do. By default it can only read files, compute, and use the descriptors that it has.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// The files and folders that may be changed.
    pub write: Vec<PathBuf>,
    pub network: bool,
    /// Children are confined in the same way. They must map their code, so this allows native code too.
    pub processes: bool,
    pub native_code: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("this kernel cannot limit code to some folders, which takes Landlock (Linux 5.13 or later): {0}")]
    Landlock(#[from] RulesetError),
    #[error("this kernel cannot filter system calls with seccomp: {0}")]
    Seccomp(#[from] seccompiler::Error),
}

/// The newest Landlock whose rights we have considered.
const LANDLOCK: ABI = ABI::V6;

pub fn enter(policy: &Policy) -> Result<(), SandboxError> {
    restrict_files(policy)?;
    Ok(calls::restrict(policy)?)
}

/// For each other thread that exists, before [`enter`]: an older Landlock binds only the thread that asks, and those
/// that it starts later.
pub fn confine_thread(policy: &Policy) -> Result<(), SandboxError> {
    Ok(restrict_files(policy)?)
}

fn restrict_files(policy: &Policy) -> Result<(), RulesetError> {
    // The filter alone can allow all writing or none.
    let names_folders = policy.write.iter().any(|folder| folder != Path::new("/"));
    Ruleset::default()
        .set_compatibility(if names_folders { CompatLevel::HardRequirement } else { CompatLevel::BestEffort })
        .handle_access(AccessFs::from_all(ABI::V1))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(LANDLOCK))?
        .scope(Scope::Signal)?
        .create()?
        .add_rules(path_beneath_rules(["/"], AccessFs::from_read(LANDLOCK)))?
        .add_rules(path_beneath_rules(&policy.write, AccessFs::from_all(LANDLOCK)))?
        .add_rules(path_beneath_rules(["/dev/null"], AccessFs::WriteFile | AccessFs::Truncate))?
        .all_threads(true)?
        .restrict_self()
        .map(drop)
}
