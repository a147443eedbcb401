//! Vectors and matrices as text, addresses, names and tokens.

use scotopic_client::normal_url;
use scotopic_protocol::admin::Token;
use scotopic_protocol::api::check_name;
use scotopic_text::{read_rows, read_square, read_triples, read_vector};

pub fn seeds() -> Vec<Vec<u8>> {
    let token = "0123456789abcdef".repeat(4);
    let texts =
        ["3,-4,12\n", "[[1, 2], [\"3\", 4.0e0]]", "\u{feff}0 1 5\r\n1\t1\t-2\r\n", "https://[::1]:8443/a/", &token];
    texts.map(Vec::from).into()
}

pub fn check(bytes: &[u8]) -> bool {
    let rows = read_rows(bytes).inspect(|rows| {
        assert_eq!(&read_rows(serde_json::to_string(rows).unwrap().as_bytes()).unwrap(), rows);
    });
    let square = read_square(bytes);
    let text = String::from_utf8_lossy(bytes);
    let url = normal_url(&text).inspect(|url| assert_eq!(&normal_url(url).unwrap(), url));
    let name = check_name(&text).inspect(|()| assert_eq!(text.escape_default().to_string(), text));
    let token = text.parse::<Token>().inspect(|token| assert_eq!(token.as_str().len(), Token::DIGITS));
    let lists = read_vector(bytes).is_ok() | read_triples(bytes).is_ok();
    rows.is_ok() || square.is_ok() || lists || url.is_ok() || name.is_ok() || token.is_ok()
}
