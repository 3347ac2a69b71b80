//! Android's security providers, and its names for ciphers, on the JDK's security classes.

use clinit_reflect::mirror::optional_string;
use clinit_vm::{Field, Natives, Obj, Result, Thread};

use crate::callers::original;
use crate::state::running;

const PROVIDERS: &str = "sun/security/jca/Providers";
const LIST: &str = "sun/security/jca/ProviderList";
const ENTRY: &str = "sun/security/jca/ProviderConfig";
const ENTRIES: Field<Obj> = Field::new(LIST, "configs");
/// Null until the provider is loaded.
const PROVIDER_OF_ENTRY: Field<Option<Obj>> = Field::new(ENTRY, "provider");
/// The provider that `ActivityThread` installs in every app.
const NETWORK_SECURITY: &str = "android/security/net/config/NetworkSecurityConfigProvider";

pub fn register(natives: &mut Natives) {
    natives
        .class("javax/crypto/Cipher", |class| {
            class.replace("tokenizeTransformation", "(Ljava/lang/String;)[Ljava/lang/String;", read_transformation);
        })
        .class(LIST, |class| {
            class.replace("fromSecurityProperties", "()Lsun/security/jca/ProviderList;", list_providers);
        })
        .class("java/security/Security", |class| {
            class.replace("insertProviderAt", "(Ljava/security/Provider;I)I", insert_provider);
        });
}

/// Puts Android's security providers before the JDK's, which do their work.
fn list_providers(t: &mut Thread) -> Result<Obj> {
    let list: Obj = original(t, ())?;
    let Some(_) = running(t) else { return Ok(list) };
    let providers = t.call_static("clinit/crypto/AndroidProvider", "all", "()[Ljava/security/Provider;", ())?;
    let providers = t.object_elements(providers);
    prepend(t, providers, list)
}

fn insert_provider(t: &mut Thread, provider: Option<Obj>, position: i32) -> Result<i32> {
    let is_of_framework = |t: &Thread, provider: Option<Obj>| {
        provider.is_some_and(|provider| t.class_of(provider).name() == NETWORK_SECURITY)
    };
    if position != 1 || !is_of_framework(t, provider) {
        return original(t, (provider, position));
    }
    let list = t.call_static(PROVIDERS, "getProviderList", "()Lsun/security/jca/ProviderList;", ())?;
    for entry in entries_of(t, list)?.into_iter().flatten() {
        let listed = t.get(entry, PROVIDER_OF_ENTRY)?;
        if is_of_framework(t, listed) {
            return original(t, (provider, position));
        }
    }
    let list = prepend(t, vec![provider], list)?;
    t.call_static::<()>(PROVIDERS, "setProviderList", "(Lsun/security/jca/ProviderList;)V", (list,))?;
    Ok(position)
}

/// A list that has `providers` first. The JDK's own way loads every provider to compare names, which would be a quarter
/// of an app's start.
fn prepend(t: &mut Thread, providers: Vec<Option<Obj>>, list: Obj) -> Result<Obj> {
    let mut entries = Vec::new();
    for provider in providers {
        entries.push(Some(t.construct(ENTRY, "(Ljava/security/Provider;)V", (provider,))?));
    }
    entries.extend(entries_of(t, list)?);
    let entry_class = t.boot_class(ENTRY)?;
    let entries = t.object_array_from(entry_class, entries, |_, entry| Ok(entry))?;
    let are_all_loaded = false;
    t.construct(LIST, "([Lsun/security/jca/ProviderConfig;Z)V", (entries, are_all_loaded))
}

fn entries_of(t: &mut Thread, list: Obj) -> Result<Vec<Option<Obj>>> {
    let entries = t.get(list, ENTRIES)?;
    Ok(t.object_elements(entries))
}

/// Android's providers have other names for a mode and a padding that the JDK's have too.
fn read_transformation(t: &mut Thread, text: Option<Obj>) -> Result<Obj> {
    const SYNONYMS: [(&str, &str); 2] = [("None", "ECB"), ("PKCS7Padding", "PKCS5Padding")];
    let translate =
        |part| SYNONYMS.iter().find(|(name, _)| name.eq_ignore_ascii_case(part)).map_or(part, |&(_, jdks)| jdks);
    let text = text.map(|text| t.string(text));
    let translated = text.as_deref().map(|text| text.split('/').map(translate).collect::<Vec<_>>().join("/"));
    let translated = optional_string(t, translated)?;
    original(t, (translated,))
}
