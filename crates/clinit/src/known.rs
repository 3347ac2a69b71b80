//! The files that a project keeps beside its build, and applies to a report.

use std::path::Path;

use crate::{Error, Report};

/// The errors and warnings that a project has accepted, in the file of `clinit check --baseline`.
#[derive(Clone, Debug)]
pub struct Baseline(pub(crate) clinit_check::Baseline);

impl Baseline {
    /// Accepts all that the report has.
    pub fn of(report: &Report) -> Baseline {
        Baseline(clinit_check::Baseline::of(&report.0))
    }

    /// # Errors
    ///
    /// If the file cannot be read, or is no baseline.
    pub fn read(path: impl AsRef<Path>) -> Result<Baseline, Error> {
        clinit_check::Baseline::read(path.as_ref()).map(Baseline).map_err(Error::new)
    }

    /// Writes the file whole, or not at all.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or holds something other than a baseline.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        clinit_container::OutputKind::Baseline.require_replaceable(path.as_ref(), &[]).map_err(Error::new)?;
        self.0.write(path.as_ref()).map_err(Error::new)
    }
}

/// The mapping file of R8 or ProGuard, by which obfuscated names and lines are restored.
#[derive(Debug)]
pub struct Mapping(pub(crate) clinit_check::Mapping);

impl Mapping {
    /// # Errors
    ///
    /// If the file cannot be read, or is no mapping.
    pub fn read(path: impl AsRef<Path>) -> Result<Mapping, Error> {
        clinit_check::Mapping::read(path.as_ref()).map(Mapping).map_err(Error::new)
    }
}
