//! The few X.509 fields that expiry and chain building need. Nothing is verified here.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use der::asn1::{AnyRef, GeneralizedTime, UtcTime};
use der::{Decode as _, Reader as _, SliceReader, Tagged as _};

use crate::hash;

const SUBJECT_KEY_ID: &[u8] = &[0x55, 0x1d, 0x0e];
const AUTHORITY_KEY_ID: &[u8] = &[0x55, 0x1d, 0x23];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Certificate {
    /// Unix seconds.
    pub not_before: u64,
    /// Unix seconds.
    pub not_after: u64,
    subject: u64,
    issuer: u64,
    key_id: Option<u64>,
    issuer_key_id: Option<u64>,
}

impl Certificate {
    /// A certificate of which only the dates are known, as in admin's `/certs`.
    pub fn valid_between(not_before: u64, not_after: u64) -> Self {
        Self { not_before, not_after, ..Self::default() }
    }

    /// Every certificate in a PEM bundle, or `None` if there is none or one does not parse.
    pub fn parse_pem(pem: &str) -> Option<Vec<Self>> {
        let blocks = pem.split("-----BEGIN CERTIFICATE-----").skip(1);
        let certificates: Option<Vec<Self>> = blocks
            .map(|block| {
                let body: String = block.split_once("-----END")?.0.split_whitespace().collect();
                Self::parse_der(&STANDARD.decode(body).ok()?)
            })
            .collect();
        certificates.filter(|certificates| !certificates.is_empty())
    }

    pub fn is_self_issued(&self) -> bool {
        self.subject == self.issuer
    }

    /// Roots keep their name across a rotation, so key ids decide where both sides have one.
    pub fn is_issued_by(&self, root: &Self) -> bool {
        let own_key = self.key_id.filter(|_| self.is_self_issued());
        self.issuer == root.subject
            && self.issuer_key_id.or(own_key).zip(root.key_id).is_none_or(|(a, b)| a == b)
    }

    fn parse_der(der: &[u8]) -> Option<Self> {
        let mut fields = children(*children(AnyRef::from_der(der).ok()?)?.first()?)?.into_iter();
        if fields.next()?.tag().is_context_specific() {
            fields.next()?; // That was the version, so this is the serial number.
        }
        let (issuer, validity, subject) = (fields.nth(1)?, fields.next()?, fields.next()?);
        let validity = children(validity)?;
        let mut certificate = Self {
            not_before: unix_seconds(*validity.first()?)?,
            not_after: unix_seconds(*validity.get(1)?)?,
            subject: hash::stable(subject.value()),
            issuer: hash::stable(issuer.value()),
            ..Self::default()
        };
        let extensions = fields.last().and_then(|tagged| children(*children(tagged)?.first()?));
        for extension in extensions.into_iter().flatten() {
            certificate.read_key_id(extension);
        }
        Some(certificate)
    }

    fn read_key_id(&mut self, extension: AnyRef<'_>) -> Option<()> {
        let parts = children(extension)?;
        let value = AnyRef::from_der(parts.last()?.value()).ok()?;
        match parts.first()?.value() {
            SUBJECT_KEY_ID => self.key_id = Some(hash::stable(value.value())),
            AUTHORITY_KEY_ID => {
                let id = children(value)?.into_iter().find(|id| !id.tag().is_constructed())?;
                self.issuer_key_id = Some(hash::stable(id.value()));
            }
            _ => {}
        }
        Some(())
    }
}

fn children(parent: AnyRef<'_>) -> Option<Vec<AnyRef<'_>>> {
    let mut reader = SliceReader::new(parent.value()).ok()?;
    let mut children = Vec::new();
    while !reader.is_finished() {
        children.push(reader.decode().ok()?);
    }
    Some(children)
}

fn unix_seconds(time: AnyRef<'_>) -> Option<u64> {
    let since_epoch = match time.decode_as::<UtcTime>() {
        Ok(time) => time.to_unix_duration(),
        Err(_) => time.decode_as::<GeneralizedTime>().ok()?.to_unix_duration(),
    };
    Some(since_epoch.as_secs())
}
