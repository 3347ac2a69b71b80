//! A zygote's options are the defaults of its children.

use std::{io, path};

use clinit_launch::Startup;

use crate::cli::vm_options::VmOptions;

/// Writes into `options` what they left to be found out, so that they mean the same in any folder and environment.
pub fn settle(mut options: VmOptions, startup: &Startup) -> io::Result<VmOptions> {
    options.jdk.jdk = Some(startup.jdk.home().to_owned());
    options.device.levels.api = startup.machine.as_ref().map(|machine| machine.device().api);
    options.device.storage.device = options.device.storage.device.map(path::absolute).transpose()?;
    Ok(options)
}

pub fn merge(zygote: &VmOptions, mut own: VmOptions) -> io::Result<VmOptions> {
    let VmOptions { jdk, device, java, boot } = zygote.clone();
    own.jdk.jdk = own.jdk.jdk.or(jdk.jdk);

    let (levels, storage) = (&mut own.device.levels, &mut own.device.storage);
    levels.api = levels.api.or(device.levels.api);
    levels.target_sdk = levels.target_sdk.or(device.levels.target_sdk);
    storage.device = storage.device.as_ref().map(path::absolute).transpose()?.or(device.storage.device);
    storage.no_cache |= device.storage.no_cache;
    own.device.boot_path = given_or(own.device.boot_path, device.boot_path);

    own.java.properties.splice(..0, java.properties);
    own.java.assertions.splice(..0, java.assertions);
    own.java.system_assertions = own.java.system_assertions.or(java.system_assertions);
    own.java.max_heap = own.java.max_heap.or(java.max_heap);
    own.java.max_direct_memory = own.java.max_direct_memory.or(java.max_direct_memory);
    own.java.stack_size = own.java.stack_size.or(java.stack_size);
    own.java.compile = own.java.compile.or(java.compile);
    own.java.flags = given_or(own.java.flags, java.flags);
    own.java.no_verify |= java.no_verify;
    own.java.enable_preview |= java.enable_preview;
    own.boot = given_or(own.boot, boot);
    Ok(own)
}

fn given_or<T: Default + PartialEq>(own: T, inherited: T) -> T {
    if own == T::default() { inherited } else { own }
}
