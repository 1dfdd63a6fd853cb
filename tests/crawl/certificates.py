"""A private certificate authority, for HTTPS servers on loopback."""

import datetime
import ipaddress
import ssl
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

HERE = x509.IPAddress(ipaddress.ip_address("127.0.0.1"))
ISSUER_URL = "http://ca.example/issuer.crt"


class Issued(NamedTuple):
    key: object
    certificate: x509.Certificate

    def save(self, path, encoding=Encoding.PEM):
        path.write_bytes(self.certificate.public_bytes(encoding))
        return path


def issue(title, issuer=None, host=None, days=(-1, 1)):
    """Make a certificate for *host*, or else an authority's. By default it signs itself."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, title)])
    signer = issuer.certificate.subject if issuer else name
    period = [now + datetime.timedelta(day) for day in days]
    builder = x509.CertificateBuilder(signer, name, key.public_key(), 1, *period)
    builder = builder.add_extension(x509.BasicConstraints(not host, None), critical=True)
    if host:
        where = x509.AccessDescription(
            x509.AuthorityInformationAccessOID.CA_ISSUERS,
            x509.UniformResourceIdentifier(ISSUER_URL),
        )
        for extension in (
            x509.SubjectAlternativeName([host]),
            x509.AuthorityInformationAccess([where]),
        ):
            builder = builder.add_extension(extension, critical=False)
    return Issued(key, builder.sign(issuer.key if issuer else key, hashes.SHA256()))


def serving(folder, *chain):
    """Return the TLS context of a server that sends this chain."""
    key = chain[0].key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    sent = b"".join(each.certificate.public_bytes(Encoding.PEM) for each in chain)
    (folder / "server.pem").write_bytes(key + sent)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem")
    return context
