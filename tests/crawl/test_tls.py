"""Each failure of TLS is named by its cause, and its remedy works."""

import socketserver
import threading
from contextlib import contextmanager
from functools import partial

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from tests.crawl.certificates import HERE, ISSUER_URL, issue, serving
from tests.web import Web, page, table
from warehouse_crawler.core.errors import UsageError
from warehouse_crawler.crawl import tls

ROOT = issue("Test Root")
MIDDLE = issue("Test Issuer", ROOT)
SITE = issue("site", MIDDLE, HERE)
OWN = issue("site", None, HERE)


@contextmanager
def https(folder, *chain):
    with Web(serving(folder, *chain)) as web:
        web.routes |= {"/": page("a.csv"), "/a.csv": table()}
        yield web


def test_an_incomplete_chain_is_named_and_mended_by_its_issuers_file(store, tmp_path):
    system = {"SSL_CERT_FILE": str(ROOT.save(tmp_path / "system.pem"))}
    with https(tmp_path, SITE) as web:
        said = store.crawl(web.url, env=system, status=1).err
        assert all(each in said for each in ("incomplete", "Test Issuer", ISSUER_URL, "--ca-file"))
        assert "VERIFY_CERTIFICATES" not in said
        assert not web.log
        store.crawl(web.url, "--ca-file", MIDDLE.save(tmp_path / "a.crt", Encoding.DER))
    assert store.file_names() == ["a.csv"]


def test_a_ca_file_adds_to_the_systems_store_and_checks_can_be_turned_off(store, tmp_path):
    system = {"SSL_CERT_FILE": str(ROOT.save(tmp_path / "system.pem"))}
    with https(tmp_path, SITE, MIDDLE) as web, https(tmp_path, OWN) as other:
        web.routes["/"] = page(f"{other.url}a.csv")
        assert "self-signed" in store.crawl(web.url, "--no-extract", env=system).err
        assert not other.log
        store.crawl(web.url, "--no-extract", "--ca-file", OWN.save(tmp_path / "a.pem"), env=system)
        assert store.file_names() == ["a.csv"]
        store.crawl(other.url, "--no-extract", "-sDOWNLOAD_VERIFY_CERTIFICATES=False")
        assert other.hits("/")


@pytest.mark.parametrize(
    ("chain", "cause"),
    [
        ([issue("site", ROOT, HERE, days=(-9, -2))], "it expired on"),
        (
            [issue("site", ROOT, x509.DNSName("stats.example"))],
            "for stats.example, and not for",
        ),
        ([issue("site", other := issue("Other"), HERE), other], 'issuer "Other" is not trusted'),
    ],
    ids=["expired", "another name", "another authority"],
)
def test_a_ca_file_excuses_no_other_fault(store, tmp_path, chain, cause):
    with https(tmp_path, *chain) as web:
        done = store.crawl(web.url, "--ca-file", ROOT.save(tmp_path / "root.pem"), status=1)
    assert cause in done.err
    assert not web.log


def system_that_trusts(sent):
    """Stands in for the store of Windows or macOS."""
    tls.SYSTEM_TRUST = lambda chain, host: (chain, host) == (sent, "127.0.0.1")


def test_the_system_is_asked_about_an_unknown_issuer(store, tmp_path):
    sent = [each.certificate.public_bytes(Encoding.DER) for each in (SITE, MIDDLE)]
    with https(tmp_path, SITE, MIDDLE) as web, https(tmp_path, OWN) as other:
        web.routes["/"] = page("a.csv", f"{other.url}a.csv")
        store.crawl(web.url, "--no-extract", prepare=partial(system_that_trusts, sent))
    assert store.file_names() == ["a.csv"]
    assert not other.log


class LegacyHello(socketserver.BaseRequestHandler):
    """Greets in TLS 1.2 without RFC 5746's extension, as no OpenSSL will, and then hangs up."""

    def handle(self):
        self.request.recv(65_536)
        hello = b"\3\3" + bytes(range(32)) + b"\0" + b"\xc0\x2f" + b"\0"  # no session, one cipher
        message = b"\2" + len(hello).to_bytes(3) + hello
        self.request.sendall(b"\x16\3\3" + len(message).to_bytes(2) + message)


def test_legacy_renegotiation_is_named_and_can_be_allowed(store):
    with socketserver.TCPServer(("127.0.0.1", 0), LegacyHello) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        url = f"https://127.0.0.1:{server.server_address[1]}/"
        refused = store.crawl(url, status=1).err
        allowed = store.crawl(url, "--legacy-renegotiation", "-sRETRY_TIMES=0", status=1).err
        server.shutdown()
    assert "--legacy-renegotiation" in refused
    assert "connection was lost" in allowed


@pytest.mark.parametrize("content", [None, b"<html>Not found</html>"])
def test_a_bad_ca_file_is_named(tmp_path, content):
    if content:
        (tmp_path / "issuer.crt").write_bytes(content)
    with pytest.raises(UsageError, match=r"issuer\.crt"):
        tls.read_ca_file(tmp_path / "issuer.crt")
