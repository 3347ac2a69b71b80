//! Fetching a framework's jar from Maven Central, or from the user's mirror of it.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use clinit_device::Release;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::maven_settings::{Credentials, Settings};

const CENTRAL: &str = "https://repo.maven.apache.org/maven2";
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
const BODY_TIMEOUT: Duration = Duration::from_secs(3600);

/// The jar's content, which has yet to be checked, and its address.
pub fn open(release: Release) -> anyhow::Result<(Box<dyn Read>, String)> {
    let settings = Settings::of_user()?;
    let mirror = settings.mirror_of_central();
    let repository = mirror.map_or(CENTRAL, |mirror| &mirror.url);
    let address = format!("{}/{}", repository.trim_end_matches('/'), release.repository_path());
    let shown = without_password(&address);
    let offline = || format!("{shown}: cannot download it; with a copy of the file, pass --from FILE");
    if let Some(path) = address.strip_prefix("file://") {
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        return Ok((Box::new(File::open(&*path).with_context(offline)?), shown));
    }
    let uri: Uri = address.parse().with_context(offline)?;
    let mut request = agent(&settings, &uri)?.get(uri);
    if let Some(Credentials { username, password }) = mirror.and_then(|mirror| settings.credentials_for(&mirror.id)) {
        request = request
            .header("Authorization", format!("Basic {}", BASE64_STANDARD.encode(format!("{username}:{password}"))));
    }
    Ok((Box::new(request.call().with_context(offline)?.into_body().into_reader()), shown))
}

/// It trusts the system's certificates. Maven's proxy wins over that of `HTTPS_PROXY` and its kin.
fn agent(settings: &Settings, uri: &Uri) -> anyhow::Result<Agent> {
    let proxy = settings.proxy_for(uri.host().unwrap_or_default()).map(|address| Proxy::new(&address));
    let proxy = proxy.transpose().context("the proxy in Maven's settings is not valid")?;
    #[allow(deprecated, reason = "the other provider takes minutes to build, and the jar is public and has a checksum")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(crypto);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy.or_else(Proxy::try_from_env))
        .timeout_connect(Some(ANSWER_TIMEOUT))
        .timeout_recv_response(Some(ANSWER_TIMEOUT))
        .timeout_recv_body(Some(BODY_TIMEOUT));
    Ok(config.build().into())
}

fn without_password(address: &str) -> String {
    match address.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1))) {
        Some((scheme, rest)) => format!("{scheme}://{rest}"),
        None => address.to_owned(),
    }
}
