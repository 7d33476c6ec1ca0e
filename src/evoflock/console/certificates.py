"""The host's own certificate for HTTPS.

iOS can only be told to trust an authority, so one is made to sign it. The authority's key is then
thrown away: whoever installs it trusts this host and can be made to trust no other.
"""

import ipaddress
import secrets
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

DAYS = 825  # the longest that Apple's systems accept
PEM = serialization.Encoding.PEM


def make_certificate(address: str, names: Iterable[str]) -> bytes:
    """Return, as PEM, a private key, its certificate and that of its authority."""
    key, signer = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    authority, since = f"Evoflock {secrets.token_hex(4)}", datetime.now(UTC) - timedelta(days=1)

    def certify(name: str, holder: ec.EllipticCurvePrivateKey, *uses: x509.ExtensionType) -> bytes:
        issuer, subject = (x509.Name.from_rfc4514_string(f"CN={one}") for one in (authority, name))
        number, until = x509.random_serial_number(), since + timedelta(days=DAYS)
        draft = x509.CertificateBuilder(issuer, subject, holder.public_key(), number, since, until)
        for use in uses:
            draft = draft.add_extension(use, critical=isinstance(use, x509.BasicConstraints))
        return draft.sign(signer, hashes.SHA256()).public_bytes(PEM)

    known_as: list[x509.GeneralName] = [
        *(x509.DNSName(name) for name in {"localhost", *names} if name.isascii()),
        *(x509.IPAddress(ipaddress.ip_address(one)) for one in {address, "127.0.0.1"}),
    ]
    serves = x509.SubjectAlternativeName(known_as), x509.ExtendedKeyUsage([x509.OID_SERVER_AUTH])
    return (
        key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        + certify("Evoflock host", key, *serves)
        + certify(authority, signer, x509.BasicConstraints(ca=True, path_length=0))
    )


def authority_in(pem: bytes) -> bytes:
    """Return the part that anybody may have."""
    return x509.load_pem_x509_certificates(pem)[-1].public_bytes(PEM)
