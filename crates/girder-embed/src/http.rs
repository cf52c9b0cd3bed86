//! What the hub and an endpoint share: the client, the key, and errors in words.

use std::env;
use std::error::Error as _;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder};

use crate::{Error, Result};

/// It takes proxies from the environment, and trusts the system's certificates.
pub(crate) fn client() -> Result<&'static Client> {
    static CLIENT: OnceLock<std::result::Result<Client, String>> = OnceLock::new();
    let client = CLIENT.get_or_init(|| {
        // Fails only if a provider is installed already.
        #[expect(deprecated, reason = "the other provider, aws-lc, is a large C build on every platform")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = Client::builder().user_agent(concat!("girder/", env!("CARGO_PKG_VERSION")));
        builder.connect_timeout(Duration::from_secs(10)).timeout(Duration::from_secs(120)).build().map_err(causes)
    });
    client.as_ref().map_err(|cause| Error::Remote(format!("cannot make an HTTP client: {cause}")))
}

/// The key in an environment variable, if there is one.
pub(crate) fn secret(variable: &str) -> Option<String> {
    env::var(variable).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty())
}

pub(crate) fn authorised(request: RequestBuilder, variable: &str) -> RequestBuilder {
    match secret(variable) {
        Some(key) => request.bearer_auth(key),
        None => request,
    }
}

/// The outermost error alone says only that a request failed.
pub(crate) fn causes(error: reqwest::Error) -> String {
    let error = error.without_url();
    let innermost = std::iter::successors(error.source(), |&cause| cause.source()).last();
    innermost.map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}
