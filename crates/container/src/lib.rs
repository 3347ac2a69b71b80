//! Folders, zips, jimages and manifests.
