//! Vectors and matrices as text, addresses, names and tokens.

use scotopic_client::normal_url;
use scotopic_protocol::admin::Token;
use scotopic_protocol::api::check_name;
use scotopic_text::{Options, Table, read_labels};

pub fn seeds() -> Vec<Vec<u8>> {
    let token = "0123456789abcdef".repeat(4);
    let texts = [
        "3,-4,12\n",
        "[[1, 2], [\"3\", 4.0e0]]",
        "\u{feff}3\t1\t5\r\n1\t1\t-2\r\n",
        "Title\n,y,x\n,cm,cm\na,\"1,5\",2\n# b,3,4\n",
        "https://[::1]:8443/a/",
        &token,
    ];
    texts.map(Vec::from).into()
}

pub fn check(bytes: &[u8]) -> bool {
    let integers = |bytes: &[u8]| Table::read(bytes, &Options::default(), 1 << 16, |number| number.to_i64());
    let rows = integers(bytes).inspect(|table| {
        let again = integers(serde_json::to_string(&Vec::from_iter(table.rows())).unwrap().as_bytes()).unwrap();
        assert_eq!((again.shape, &again.values), (table.shape, &table.values));
    });
    let names = ["x".into(), "y".into()];
    let reals = [None, Some("first")].map(|label| {
        let table = Table::read(bytes, &Options { label, names: &names, ..Options::default() }, 1 << 16, |number| {
            number.to_f64()
        });
        table.inspect(|table| assert_eq!(table.shape[0] * table.shape[1], table.values.len())).is_ok()
    });
    let text = String::from_utf8_lossy(bytes);
    let url = normal_url(&text).inspect(|url| assert_eq!(&normal_url(url).unwrap(), url));
    let name = check_name(&text).inspect(|()| assert_eq!(text.escape_default().to_string(), text));
    let token = text.parse::<Token>().inspect(|token| assert_eq!(token.as_str().len(), Token::DIGITS));
    let lists = reals.contains(&true) | read_labels(bytes, &Options::default(), 2).is_ok();
    rows.is_ok() || lists || url.is_ok() || name.is_ok() || token.is_ok()
}
