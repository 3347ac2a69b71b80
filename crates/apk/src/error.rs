//! Why an app could not be read.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: the resource table is damaged, or its names take over 64 MiB", clinit_container::Safe(location))]
    ResourceTable { location: String },
    #[error(transparent)]
    Container(#[from] clinit_container::Error),
    #[error("{}: {fault}", clinit_container::Safe(location))]
    Manifest { location: String, fault: ManifestFault },
    #[error(
        "{}: a set of split APKs needs exactly one base APK, and this has {count}",
        clinit_container::Safe(location)
    )]
    BaseApks { location: String, count: usize },
}

#[derive(Debug, thiserror::Error)]
pub enum ManifestFault {
    #[error("damaged binary manifest: {what} (byte {offset})")]
    Binary { what: &'static str, offset: usize },
    #[error("damaged manifest: {0}")]
    Text(String),
    #[error("larger than the limit of {} MiB", crate::limits::MANIFEST_STRINGS_TOTAL >> 20)]
    TooManyStrings,
}
