//! The few X.509 fields that expiry and chain building need. Nothing is verified here.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use der::asn1::{AnyRef, GeneralizedTime, UtcTime};
use der::{Decode as _, Reader as _, SliceReader, Tagged as _};

use crate::hash;

const SUBJECT_KEY_ID: &[u8] = &[0x55, 0x1d, 0x0e];
const SUBJECT_ALT_NAME: &[u8] = &[0x55, 0x1d, 0x11];
const AUTHORITY_KEY_ID: &[u8] = &[0x55, 0x1d, 0x23];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Certificate {
    /// Unix seconds.
    pub not_before: u64,
    /// Unix seconds.
    pub not_after: u64,
    // The rest are hashes, because they are only ever compared.
    subject: u64,
    issuer: u64,
    key: u64,
    key_id: Option<u64>,
    issuer_key_id: Option<u64>,
    /// The low 64 bits of the serial number.
    serial: Option<u64>,
    first_alt_name: Option<u64>,
    /// The SPIFFE trust domain that a root vouches for; 0 in a plain bundle.
    pub(crate) trust_domain: u64,
}

impl Certificate {
    /// A certificate of which only the dates are known, as in admin's `/certs`.
    pub fn valid_between(not_before: u64, not_after: u64) -> Self {
        Self { not_before, not_after, ..Self::default() }
    }

    /// The same, with the serial number in hexadecimal and the first alternative name.
    pub fn listed(not_before: u64, not_after: u64, serial: &str, alt_name: &str) -> Self {
        let low_digits = serial.get(serial.len().saturating_sub(16)..).unwrap_or_default();
        Self {
            serial: u64::from_str_radix(low_digits, 16).ok(),
            first_alt_name: (!alt_name.is_empty()).then(|| hash::stable(alt_name.as_bytes())),
            ..Self::valid_between(not_before, not_after)
        }
    }

    /// Whether both describe one certificate, though one may come from `/certs`.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.not_before, self.not_after) == (other.not_before, other.not_after)
            && self.serial.zip(other.serial).is_none_or(|(a, b)| a == b)
    }

    /// A number that differs between certificates.
    pub(crate) fn identity(&self) -> u64 {
        self.key ^ self.serial.unwrap_or_default() ^ self.not_after
    }

    /// Whether both are for one host or workload, as a renewed certificate and its forerunner are.
    pub fn has_name_of(&self, other: &Self) -> bool {
        self.first_alt_name == other.first_alt_name
    }

    /// Names a CA by its subject and key, which stay when it is signed again for a longer life.
    pub fn fingerprint(&self) -> String {
        fingerprint(self.subject, self.key_id.unwrap_or(self.key))
    }

    /// The issuer's fingerprint, where this certificate says enough about its issuer.
    pub fn issuer_fingerprint(&self) -> Option<String> {
        let own_key = self.is_self_issued().then_some(self.key_id.unwrap_or(self.key));
        Some(fingerprint(self.issuer, self.issuer_key_id.or(own_key)?))
    }

    /// Every certificate in a PEM bundle, or `None` if there is none or one does not parse.
    pub fn parse_pem(pem: &str) -> Option<Vec<Self>> {
        let blocks = pem.split("-----BEGIN CERTIFICATE-----").skip(1);
        let certificates: Option<Vec<Self>> =
            blocks.map(|block| Self::parse_base64(block.split_once("-----END")?.0)).collect();
        certificates.filter(|certificates| !certificates.is_empty())
    }

    pub(crate) fn parse_base64(text: &str) -> Option<Self> {
        let mut unbroken = text.as_bytes().to_vec();
        unbroken.retain(|byte| !byte.is_ascii_whitespace());
        Self::parse_der(&STANDARD.decode(unbroken).ok()?)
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
        // The version comes first, where there is one.
        let serial = fields.find(|field| !field.tag().is_context_specific())?.value();
        let is_negative = *serial.first()? >= 0x80;
        let (issuer, validity, subject) = (fields.nth(1)?, fields.next()?, fields.next()?);
        let validity = children(validity)?;
        let mut certificate = Self {
            // The library reads no date before 1970, and some issuers start their roots there.
            not_before: unix_seconds(*validity.first()?).unwrap_or(0),
            not_after: unix_seconds(*validity.get(1)?)?,
            subject: hash::stable(subject.value()),
            issuer: hash::stable(issuer.value()),
            key: hash::stable(fields.next()?.value()),
            // Envoy prints a negative serial number by its magnitude, so that is not compared.
            serial: (!is_negative).then(|| {
                serial.iter().fold(0_u64, |low, byte| low.wrapping_shl(8) | u64::from(*byte))
            }),
            ..Self::default()
        };
        let extensions = fields.last().and_then(|tagged| children(*children(tagged)?.first()?));
        for extension in extensions.into_iter().flatten() {
            certificate.read_extension(extension);
        }
        Some(certificate)
    }

    fn read_extension(&mut self, extension: AnyRef<'_>) -> Option<()> {
        let parts = children(extension)?;
        let value = AnyRef::from_der(parts.last()?.value()).ok()?;
        match parts.first()?.value() {
            SUBJECT_KEY_ID => self.key_id = Some(hash::stable(value.value())),
            SUBJECT_ALT_NAME => {
                // Tags 2 and 6 are a DNS name and a URI. `/certs` lists DNS names first.
                let names = children(value)?;
                let first = |tag| names.iter().find(|name| name.tag().number().value() == tag);
                self.first_alt_name = Some(hash::stable(first(2).or(first(6))?.value()));
            }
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
    let (mut reader, mut children) = (SliceReader::new(parent.value()).ok()?, Vec::new());
    while !reader.is_finished() {
        children.push(reader.decode().ok()?);
    }
    Some(children)
}

fn unix_seconds(time: AnyRef<'_>) -> Option<u64> {
    let since_1970 = match time.decode_as::<UtcTime>() {
        Ok(time) => time.to_unix_duration(),
        Err(_) => time.decode_as::<GeneralizedTime>().ok()?.to_unix_duration(),
    };
    Some(since_1970.as_secs())
}

fn fingerprint(subject: u64, key: u64) -> String {
    let hash = hash::stable([subject.to_le_bytes(), key.to_le_bytes()].as_flattened());
    format!("{hash:016x}")
}
