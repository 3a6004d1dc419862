//! The module's own small readers, held against the crates that they stand in for.

use std::io::Read;

use proptest::prelude::*;
use serde_json::{Value, json};
use xdscope_core::admin::dump;
use xdscope_core::wire::json::{Reader, Result, Token};
use xdscope_core::wire::number;

use crate::{check, for_all};

fn any_text() -> impl Strategy<Value = String> {
    let awkward = prop::sample::select(vec!['"', '\\', '{', ']', '\n', '\u{1}', '/']);
    prop::collection::vec(prop_oneof![awkward, any::<char>()], 0..8).prop_map(String::from_iter)
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(|hundredths| json!(f64::from(hundredths) / 100.0)),
        any_text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::btree_map(any_text(), inner, 0..5).prop_map(Value::from_iter),
        ]
    })
}

/// Gives one byte at a time, so that every token straddles the reader's chunks.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, into: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(&mut into[..1])
    }
}

fn read_value(reader: &mut Reader<'_>) -> Result<Value> {
    Ok(match reader.value()? {
        Token::Text(text) => text.into(),
        Token::Number(number) => number.into(),
        Token::Flag(flag) => flag.into(),
        Token::Null => Value::Null,
        Token::Array => {
            let mut items = Vec::new();
            while reader.has_item()? {
                items.push(read_value(reader)?);
            }
            items.into()
        }
        Token::Object => {
            let mut object = json!({});
            while let Some(key) = reader.next_key()?.map(str::to_owned) {
                object[key] = read_value(reader)?;
            }
            object
        }
    })
}

fn read_whole(source: &mut dyn Read) -> Result<Value> {
    let mut reader = Reader::new(source);
    let value = read_value(&mut reader)?;
    reader.end().map(|()| value)
}

#[check]
fn json_reads_back_as_it_was_written_however_it_arrives() {
    for_all(any_json(), |value| {
        assert_eq!(read_whole(&mut value.to_string().as_bytes()), Ok(value.clone()));
        assert_eq!(read_whole(&mut Trickle(format!("{value:#}\r\n").as_bytes())), Ok(value));
    });
    let escaped = br#""\u00e9\ud83d\ude00\/\b\f""#;
    assert_eq!(read_whole(&mut &escaped[..]), Ok(json!("é😀/\u{8}\u{c}")));
}

#[check]
fn skipping_a_json_value_ends_where_it_does() {
    for_all(any_json(), |value| {
        let text = format!("{:#}", json!([value, "next"]));
        let mut source = Trickle(text.as_bytes());
        let mut reader = Reader::new(&mut source);
        assert_eq!(reader.value(), Ok(Token::Array));
        assert_eq!(reader.has_item(), Ok(true));
        assert_eq!(reader.skip_value(), Ok(()));
        assert_eq!(reader.has_item(), Ok(true));
        assert_eq!(reader.value(), Ok(Token::Text("next")));
    });
}

#[check]
fn malformed_json_is_an_error() {
    let texts = r#"|{|[1,]|[,1]|[1 2]|[1}|{"a"}|{"a":}|{"a":1,}|{a:1}|"a|"\x"|"\ud83d"|"\u12"|tru|1.|-|1e|{}{}"#;
    for text in texts.split('|').map(str::as_bytes).chain([b"\"\xff\"".as_slice()]) {
        assert!(serde_json::from_slice::<Value>(text).is_err());
        assert!(read_whole(&mut &text[..]).is_err(), "{}", text.escape_ascii());
    }
}

#[check]
fn deep_nesting_is_skipped_or_refused_and_never_overflows_the_stack() {
    let nest = |key: &str| format!(r#"{{"{key}":"#).repeat(50_000) + "1" + &"}".repeat(50_000);
    let clusters = |config: String| {
        let socket = format!(r#"{{"transport_socket": {{"typed_config": {config}}}}}"#);
        dump::clusters(format!(r#"{{"configs": [{socket}]}}"#).as_bytes())
    };
    assert_eq!(clusters(nest("unknown")).unwrap().len(), 1);
    assert!(clusters(nest("value")).unwrap_err().to_string().contains("nested too deeply"));
}

#[check]
fn numbers_of_everyday_size_are_exact() {
    for_all((any::<i32>(), 0..100_000_u32, -12..12), |(whole, fraction, exponent)| {
        for text in [format!("{whole}"), format!("{whole}.{fraction}e{exponent:+}")] {
            assert_eq!(number::parse(&text), text.parse().ok(), "{text}");
        }
    });
    for text in ["", "NaN", "inf", "1e999", "0x10", "1 ", ".5", "1e+-2"] {
        assert_eq!(number::parse(text), None, "{text}");
    }
}
