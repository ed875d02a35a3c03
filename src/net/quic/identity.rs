//! A server's certificate, and how a client knows it.

use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};

use quinn_proto::ServerConfig;
use quinn_proto::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use quinn_proto::rustls::crypto::{self, WebPkiSupportedAlgorithms, ring};
use quinn_proto::rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use quinn_proto::rustls::{self, CertificateError, DigitallySignedStruct, SignatureScheme};

use super::{Error, SERVER_NAME};

/// The ciphers that quinn-proto itself uses with ring.
#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but is far lighter to build than aws-lc"
)]
pub(super) fn provider() -> crypto::CryptoProvider {
    ring::default_provider()
}

/// Bytes from the system's random numbers, as [`Server::new`](crate::net::Server::new) wants.
pub fn random_secret() -> Result<[u8; 32], Error> {
    let mut secret = [0; 32];
    let filled = provider().secure_random.fill(&mut secret);
    filled.map_err(|_| Error::Identity("the system has no random numbers".into()))?;
    Ok(secret)
}

/// A server's certificate, with its private key.
#[derive(Clone)]
pub struct Identity {
    certificate: Vec<u8>,
    key: Vec<u8>,
}

impl Identity {
    /// A new one, signed by itself.
    pub fn generate() -> Result<Self, Error> {
        let made = rcgen::generate_simple_self_signed([SERVER_NAME.to_owned()]);
        let made =
            made.map_err(|error| Error::Identity(format!("cannot make a certificate: {error}")))?;
        Self::from_der(made.cert.der(), &made.signing_key.serialize_der())
    }

    /// One that outlasts the server: an X.509 certificate and its PKCS #8 key, both as DER.
    pub fn from_der(certificate: &[u8], key: &[u8]) -> Result<Self, Error> {
        let identity = Self {
            certificate: certificate.to_vec(),
            key: key.to_vec(),
        };
        identity.server_config().map(|_| identity)
    }

    /// The certificate and the key, as [`from_der`](Self::from_der) takes them. Keep the key secret.
    pub fn to_der(&self) -> (&[u8], &[u8]) {
        (&self.certificate, &self.key)
    }

    /// What clients pin. It is no secret.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.certificate)
    }

    pub(super) fn server_config(&self) -> Result<ServerConfig, Error> {
        let chain = vec![self.certificate.clone().into()];
        let key = PrivatePkcs8KeyDer::from(self.key.clone());
        ServerConfig::with_single_cert(chain, key.into()).map_err(|error| {
            Error::Identity(format!("cannot use the certificate and its key: {error}"))
        })
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Identity({})", self.fingerprint())
    }
}

/// The SHA-256 of a certificate. It displays as 64 hexadecimal digits, and parses from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    fn of(certificate: &[u8]) -> Self {
        let suite = ring::cipher_suite::TLS13_AES_128_GCM_SHA256.tls13();
        let sha256 = suite.expect("it is of TLS 1.3").common.hash_provider;
        let hash = sha256.hash(certificate);
        Self(hash.as_ref().try_into().expect("SHA-256 has 32 bytes"))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let digits: Option<Vec<u32>> = text.chars().map(|digit| digit.to_digit(16)).collect();
        let digits = digits.filter(|digits| digits.len() == 64);
        let digits = digits
            .ok_or_else(|| Error::Identity("a fingerprint has 64 hexadecimal digits".into()))?;
        let byte = |index: usize| (digits[2 * index] * 16 + digits[2 * index + 1]) as u8;
        Ok(Self(std::array::from_fn(byte)))
    }
}

/// Accepts one certificate, from whoever proves to have its key.
#[derive(Debug)]
pub(super) struct Pin {
    fingerprint: Fingerprint,
    algorithms: WebPkiSupportedAlgorithms,
    has_met_another: AtomicBool,
}

impl Pin {
    pub fn new(fingerprint: Fingerprint) -> Self {
        Self {
            fingerprint,
            algorithms: provider().signature_verification_algorithms,
            has_met_another: AtomicBool::new(false),
        }
    }

    pub fn has_met_another(&self) -> bool {
        self.has_met_another.load(Ordering::Relaxed)
    }
}

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if Fingerprint::of(certificate) == self.fingerprint {
            return Ok(ServerCertVerified::assertion());
        }
        self.has_met_another.store(true, Ordering::Relaxed);
        Err(CertificateError::ApplicationVerificationFailure.into())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
