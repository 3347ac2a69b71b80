//! The mirrors, servers and proxies of the user's `~/.m2/settings.xml`.

use std::env;

use anyhow::Context;
use clinit_container::read_text;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    mirrors: List<Mirror>,
    servers: List<Server>,
    proxies: List<Proxy>,
}

#[derive(Deserialize)]
struct List<T> {
    #[serde(rename = "$value", default = "Vec::new")]
    items: Vec<T>,
}

impl<T> Default for List<T> {
    fn default() -> List<T> {
        List { items: Vec::new() }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Mirror {
    pub id: String,
    pub url: String,
    mirror_of: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Server {
    id: String,
    username: String,
    password: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Proxy {
    active: String,
    host: String,
    port: Option<String>,
    username: String,
    password: String,
    non_proxy_hosts: String,
}

pub struct Credentials<'a> {
    pub username: &'a str,
    pub password: &'a str,
}

impl Settings {
    pub fn of_user() -> anyhow::Result<Settings> {
        let file = env::home_dir().map(|home| home.join(".m2/settings.xml")).filter(|file| file.exists());
        let Some(file) = file else { return Ok(Settings::default()) };
        let text = with_variables(&read_text(&file)?);
        quick_xml::de::from_str(&text).with_context(|| file.display().to_string())
    }

    /// As in Maven, a mirror that names the repository wins over one that has a pattern.
    pub fn mirror_of_central(&self) -> Option<&Mirror> {
        let has = |mirror: &Mirror, word: &str| mirror.mirror_of.split(',').any(|part| part.trim() == word);
        let covers = |mirror: &&Mirror| {
            ["central", "*", "external:*"].iter().any(|word| has(mirror, word)) && !has(mirror, "!central")
        };
        let mirrors = || self.mirrors.items.iter();
        mirrors().find(|mirror| mirror.mirror_of == "central").or_else(|| mirrors().find(covers))
    }

    pub fn credentials_for(&self, id: &str) -> Option<Credentials<'_>> {
        let server = self.servers.items.iter().find(|server| server.id == id && !server.username.is_empty())?;
        Some(Credentials { username: &server.username, password: &server.password })
    }

    /// The address of the proxy through which to reach `host`.
    pub fn proxy_for(&self, host: &str) -> Option<String> {
        let is_exempt = |pattern: &str| match pattern.trim().split_once('*') {
            Some((start, end)) => host.starts_with(start) && host.ends_with(end),
            None => host == pattern.trim(),
        };
        let mut active = self.proxies.items.iter().filter(|proxy| proxy.active != "false");
        let proxy = active.find(|proxy| !proxy.non_proxy_hosts.split(['|', ',']).any(is_exempt))?;
        let [username, password] =
            [&proxy.username, &proxy.password].map(|text| utf8_percent_encode(text, NON_ALPHANUMERIC));
        let user = if proxy.username.is_empty() { String::new() } else { format!("{username}:{password}@") };
        Some(format!("http://{user}{}:{}", proxy.host, proxy.port.as_deref().unwrap_or("8080")))
    }
}

/// Fills in each `${env.NAME}`, which is how builds usually give Maven a password.
fn with_variables(text: &str) -> String {
    let mut parts = text.split("${env.");
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}').unwrap_or(("", part));
        filled += &quick_xml::escape::escape(env::var(name).unwrap_or_default());
        filled += rest;
    }
    filled
}
