//! `/certs`: the certificates that Envoy's TLS contexts really use.

use super::error::Error;
use super::shape::{Each, Input, Shape, shape};
use crate::certificate::Certificate;
use crate::collections::Set;
use crate::hash;
use crate::time::parse_timestamp;

shape! {
    struct TlsContext { cert_chain: Each<Details> }
    struct Details {
        serial_number: String,
        subject_alt_names: Each<AltName>,
        valid_from: String,
        expiration_time: String,
    }
    struct AltName { dns: String, uri: String }
}

impl From<Details> for Certificate {
    fn from(details: Details) -> Self {
        let seconds = |time: &str| parse_timestamp(time).unwrap_or_default() / 1_000;
        let names = &details.subject_alt_names.items;
        let texts = names.iter().map(|name| &name.dns).chain(names.iter().map(|name| &name.uri));
        Self::listed(
            seconds(&details.valid_from),
            seconds(&details.expiration_time),
            &details.serial_number,
            texts.map(String::as_str).find(|text| !text.is_empty()).unwrap_or_default(),
        )
    }
}

/// The document. Each cluster has a context of its own with the same certificate, so repeats are
/// dropped as they are read.
#[derive(Default)]
struct Served {
    is_object: bool,
    has_other_keys: bool,
    context: TlsContext,
    seen: Set<u64>,
    distinct: Vec<Certificate>,
}

impl Shape for Served {
    fn begin_object(&mut self) {
        self.is_object = true;
    }
    fn field(&mut self, key: &str) -> Option<&mut dyn Shape> {
        self.has_other_keys |= key != "certificates";
        (key == "certificates").then_some(self)
    }
    fn item(&mut self) -> Option<&mut dyn Shape> {
        Some(&mut self.context)
    }
    fn end_item(&mut self) {
        for details in std::mem::take(&mut self.context.cert_chain.items) {
            let Details { serial_number, valid_from, expiration_time, .. } = &details;
            if self.seen.insert(hash::of_parts(&[serial_number, valid_from, expiration_time])) {
                self.distinct.push(details.into());
            }
        }
    }
}

/// Reads each leaf certificate that some TLS context presents, once.
pub fn served(input: impl Input) -> Result<Vec<Certificate>, Error> {
    let mut served = Served::default();
    input.fill(&mut served)?;
    if !served.is_object || served.has_other_keys {
        return Err(Error::NotA("the output of /certs"));
    }
    Ok(served.distinct)
}
