"""Put a failure of TLS into words: its true cause, and the narrowest remedy."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cryptography import x509
from OpenSSL import SSL

from warehouse_crawler.core.text import shorten

_CODES = SSL.X509VerificationCodes
_NO_ISSUER = (
    _CODES.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY,
    _CODES.ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE,
)
_SELF_SIGNED = (_CODES.ERR_DEPTH_ZERO_SELF_SIGNED_CERT, _CODES.ERR_SELF_SIGNED_CERT_IN_CHAIN)
UNKNOWN_ISSUER = (*_NO_ISSUER, *_SELF_SIGNED, _CODES.ERR_UNABLE_TO_GET_ISSUER_CERT)
NAMES_SHOWN = 3  # of those that a certificate is for
_INVALID = "its TLS certificate is not valid"
_UNCHECKED = "-s DOWNLOAD_VERIFY_CERTIFICATES=False turns all checks off for one run"
_TOO_OLD = "Tell the publisher; `warehouse add` takes a file that you got by hand"
# By OpenSSL's reason for ending a handshake. These stay so, however often we try.
_HANDSHAKES = {
    ("unsafe legacy renegotiation",): (
        "the server needs legacy TLS renegotiation. Allow it for this site with "
        "--legacy-renegotiation"
    ),
    ("wrong version number", "packet length too long"): (
        "the server does not speak TLS on that port. Try the address with http://"
    ),
    ("unsupported protocol", "alert protocol version"): (
        f"the server has no version of TLS that is allowed here. {_TOO_OLD}"
    ),
    ("key too small",): f"the server's TLS key is too weak to be safe. {_TOO_OLD}",
    ("certificate required",): "the server asks for a client certificate, and we have none",
    ("unrecognized name",): "the server has no TLS certificate for that name. Check the address",
    ("alert handshake failure",): (
        "the server refused the TLS handshake: it shares no cipher with us, or wants a client "
        "certificate. DOWNLOADER_CLIENT_TLS_CIPHERS sets the ciphers"
    ),
}


class TlsError(Exception):
    """A connection was not made, for a reason that trying again will not change."""


def chain_error(code: int, depth: int, certificate: x509.Certificate) -> TlsError:
    """Explain OpenSSL's fault *code* of the certificate that is *depth* steps above the site's."""
    issuer = _name(certificate.issuer)
    which = f'"{_name(certificate.subject)}" in its chain' if depth else "it"
    remedy = "If you trust the issuer, give its certificate with --ca-file FILE"
    if code in _SELF_SIGNED:
        cause = f'its issuer "{issuer}" is not trusted here' if depth else "it is self-signed"
    elif code in UNKNOWN_ISSUER:
        cause = f'the chain is incomplete: the issuer "{issuer}" is neither sent nor trusted here'
        if address := next(_issuer_addresses(certificate), None):
            remedy += f"; the server says that it is at {shorten(address, 200)}"
    elif code == _CODES.ERR_CERT_HAS_EXPIRED:
        cause = f"{which} expired on {certificate.not_valid_after_utc:%Y-%m-%d}"
        remedy = f"Check this machine's clock, and tell the publisher; {_UNCHECKED}"
    elif code == _CODES.ERR_CERT_NOT_YET_VALID:
        cause = f"{which} holds only from {certificate.not_valid_before_utc:%Y-%m-%d}"
        remedy = "Check this machine's clock"
    else:
        names = (name for name, value in vars(_CODES).items() if value == code)
        fault = next(names, f"error {code}").removeprefix("ERR_").replace("_", " ").lower()
        cause, remedy = f"{which} fails a check ({fault})", f"Tell the publisher; {_UNCHECKED}"
    return TlsError(f"{_INVALID}: {cause}. {remedy}")


def wrong_name_error(host: str, certificate: x509.Certificate) -> TlsError:
    names = [str(name.value) for name in _extension(certificate, x509.SubjectAlternativeName)]
    if not names:
        return TlsError(f"{_INVALID}: it lists no host name. Tell the publisher; {_UNCHECKED}")
    shown = shorten(", ".join(names[:NAMES_SHOWN]), 200)
    return TlsError(
        f"{_INVALID}: it is for {shown}, and not for {host}. If that is the same site, use its name"
    )


def lasting_cause(error: BaseException) -> str | None:
    """Return what is wrong with TLS, if that is why Scrapy's download failed and it will stay."""
    for failure in getattr(error.__cause__, "reasons", ()):
        if isinstance(failure.value, TlsError):
            return str(failure.value)
        for reasons, words in _HANDSHAKES.items():
            if isinstance(failure.value, SSL.Error) and any(
                r in str(failure.value) for r in reasons
            ):
                return words
    return None


def _name(name: x509.Name) -> str:
    common = name.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    return shorten(str(common[0].value) if common else name.rfc4514_string(), 100)


def _issuer_addresses(certificate: x509.Certificate) -> Iterator[str]:
    for each in _extension(certificate, x509.AuthorityInformationAccess):
        if each.access_method == x509.AuthorityInformationAccessOID.CA_ISSUERS:
            yield str(each.access_location.value)


def _extension(certificate: x509.Certificate, kind: type[x509.ExtensionType]) -> Any:
    return next((each.value for each in certificate.extensions if isinstance(each.value, kind)), ())
