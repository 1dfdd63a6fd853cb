"""Check a server's certificate, with the remedies that one crawl asks for, and say what failed."""

from __future__ import annotations

import ssl
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from cryptography import x509
from OpenSSL import SSL, crypto
from scrapy.core.downloader.contextfactory import _get_creator_context
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.abstract import isIPAddress, isIPv6Address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.python.failure import Failure
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.crawl.tls_errors import (
    UNKNOWN_ISSUER,
    TlsError,
    chain_error,
    wrong_name_error,
)

_LEGACY_SERVER_CONNECT = 0x4  # OpenSSL's option for servers that lack RFC 5746
SystemTrust = Callable[[list[bytes], str], bool]  # is given a chain in DER, and the host's name


def read_ca_file(path: Path) -> list[x509.Certificate]:
    """Read certificates in PEM, or one in DER, which is how issuers publish theirs."""
    try:
        data = path.read_bytes()
        if b"-----BEGIN" in data:
            return x509.load_pem_x509_certificates(data)
        return [x509.load_der_x509_certificate(data)]
    except OSError as error:
        raise UsageError(f"ca_file={path}: {error.strerror}. Check the path.") from None
    except ValueError:
        raise UsageError(
            f"ca_file={path} holds no certificate. Save it as PEM or DER (.pem, .crt, .cer)."
        ) from None


def _trusted_by_system(chain: list[bytes], host: str) -> bool:
    # truststore's public class wraps Python's sockets, which Twisted does not use.
    from truststore._api import _verify_peercerts_impl

    try:
        _verify_peercerts_impl(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), chain, host)
    except OSError:
        return False
    return True


# Elsewhere OpenSSL reads the system's store itself, and truststore's check passes anything.
SYSTEM_TRUST = _trusted_by_system if sys.platform in ("win32", "darwin") else None


@implementer(IPolicyForHTTPS)
class TlsPolicy:
    """Scrapy's TLS settings, with more trusted certificates and legacy renegotiation if asked."""

    def __init__(
        self, scrapys: Any, trusted: Sequence[x509.Certificate], *, legacy_renegotiation: bool
    ) -> None:
        self._scrapys, self._trusted, self._legacy = scrapys, trusted, legacy_renegotiation
        self._creators: dict[bytes, _Creator] = {}  # loading a store of certificates is slow

    def creatorForNetloc(self, hostname: bytes, port: int) -> _Creator:
        if hostname not in self._creators:
            creator = self._scrapys.creatorForNetloc(hostname, port)
            context = _get_creator_context(creator)
            if self._legacy:
                context.set_options(_LEGACY_SERVER_CONNECT)
            if self._trusted and (store := context.get_cert_store()):
                store.set_flags(crypto.X509StoreFlags.PARTIAL_CHAIN)  # an intermediate will do
                for certificate in self._trusted:
                    store.add_cert(crypto.X509.from_cryptography(certificate))
            self._creators[hostname] = _Creator(creator, hostname.decode())
        return self._creators[hostname]


@implementer(IOpenSSLClientConnectionCreator)
class _Creator:
    """Makes one host's connections. Twisted's own check would not tell why a chain fails."""

    def __init__(self, twisteds: Any, host: str) -> None:
        self._twisteds, self._host = twisteds, host

    def clientConnectionForTLS(self, protocol: Any) -> SSL.Connection:
        connection = self._twisteds.clientConnectionForTLS(protocol)
        connection.set_verify(SSL.VERIFY_PEER, partial(self._verify, protocol))
        return connection

    def _verify(
        self,
        protocol: Any,
        connection: SSL.Connection,
        found: crypto.X509,
        code: int,
        depth: int,
        is_sound: int,
    ) -> bool:
        """OpenSSL calls this for each fault of the chain, and for each certificate that passes."""
        try:
            certificate = found.to_cryptography()
            if not is_sound and not (code in UNKNOWN_ISSUER and self._system_trusts(connection)):
                raise chain_error(code, depth, certificate)
            if depth == 0:
                self._check_name(certificate)
        except (TlsError, ValueError) as error:
            if not isinstance(error, TlsError):
                error = TlsError(f"its TLS certificate is not valid: it is malformed ({error})")
            protocol.failVerification(Failure(error))
            return False
        return True

    def _system_trusts(self, connection: SSL.Connection) -> bool:
        sent = connection.get_peer_cert_chain() or []
        chain = [crypto.dump_certificate(crypto.FILETYPE_ASN1, each) for each in sent]
        return bool(chain and SYSTEM_TRUST and SYSTEM_TRUST(chain, self._host))

    def _check_name(self, certificate: x509.Certificate) -> None:
        try:
            if isIPAddress(self._host) or isIPv6Address(self._host):
                verify_certificate_ip_address(certificate, self._host)
            else:
                verify_certificate_hostname(certificate, self._host)
        except (VerificationError, CertificateError):
            raise wrong_name_error(self._host, certificate) from None
