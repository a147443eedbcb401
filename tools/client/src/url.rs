//! An appliance's address, as people write it.

use ureq::http::Uri;

use crate::Error;

/// `https://HOST[:PORT]`, with any path under which a reverse proxy serves the appliance.
pub fn normal_url(url: &str) -> Result<String, Error> {
    normalise(url).map_err(|fault| Error::Url { url: url.into(), fault })
}

fn normalise(url: &str) -> Result<String, &'static str> {
    const FORM: &str = "write it as https://HOST:PORT";
    let url = url.trim();
    let rest = match url.split_once("://") {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => rest,
        Some(_) => return Err("an appliance speaks only https://"),
        None => url,
    };
    let url = format!("https://{}", rest.trim_end_matches('/'));
    let uri: Uri = url.parse().map_err(|_| FORM)?;
    let authority = uri.authority().filter(|authority| !authority.host().is_empty()).ok_or(FORM)?;
    if url.contains(['?', '#', '@']) {
        return Err(FORM);
    }
    // The parser takes a port that it cannot read for none at all.
    if authority.as_str() != authority.host() && authority.port_u16().is_none() {
        return Err("its port is not a number up to 65535");
    }
    Ok(url)
}
