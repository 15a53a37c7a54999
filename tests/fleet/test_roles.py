# SPDX-License-Identifier: BSD-3-Clause
"""What each role may do, and how a certificate states it. On the host."""

import re
import ssl

import pytest
from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID as Use
from operators import ask, intermediate, names, person, reissued, showing, standing
from transport_pki import authority

ROLES = ["viewer", "operator", "admin"]
# Any other route that changes something is an admin's.
OPERATORS = {
    f"/v1/{name}"
    for name in [
        "quarantine",
        "firewall",
        "reset",
        "recover",
        "image",
        "boot",
        "confirm",
        "revert",
        "lease",
        "claim",
    ]
}


def routes_of(device):
    """From its own 404 and 405, so that no route can be left out."""
    session = device.host().https()
    paths = ask(session, "GET", "/none")[1]["error"].partition("known: ")[2].split(", ")
    for path in paths:
        status, answer = ask(session, "DELETE", path)
        assert status == 405, path
        for method in re.findall(r"\b(?:GET|PUT|POST)\b", answer["error"]):
            yield method, path


@pytest.mark.parametrize("role", [*ROLES, None])
def test_every_route_needs_its_role_and_names_it(device, role):
    routes = list(routes_of(device))
    assert {("GET", "/metrics"), ("PUT", "/v1/image"), ("PUT", "/v1/trust")} < {*routes}
    context = showing(person("someone", role))
    for method, path in routes:
        needed = "operator" if path in OPERATORS else "admin"
        needed = "viewer" if method == "GET" else needed
        with device.host() as host:
            session = host.https(context)
            # No command takes this body, so nothing changes.
            status, answer = ask(session, method, path, b"?" * (method != "GET"))
            session.tcp.reset()
        if ROLES.index(role or "admin") >= ROLES.index(needed):
            assert status in ([200, 409] if method == "GET" else [400, 409]), (
                path,
                answer,
            )
        else:
            assert status == 403, (method, path)
            assert f"needs the role {needed}" in answer["error"]


def test_a_viewer_is_refused_a_quarantine(device):
    def quarantine(role):
        context = showing(person("someone", role))
        return device.request("PUT", "/v1/quarantine", {"enabled": True}, context)[0]

    assert (quarantine("viewer"), device.settle().quarantine) == (403, None)
    assert (quarantine("operator"), device.settle().quarantine) == (200, "requested")


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_any_use_is_good_only_with_a_role(device, version):
    uses = [Use.ANY_EXTENDED_KEY_USAGE]
    assert (
        standing(device, person("a", "viewer", uses=uses), version=version) == "viewer"
    )
    for refused in (
        person("a", uses=uses),
        person("a", "viewer", uses=None),
        person("a", "admin", uses=[Use.SERVER_AUTH]),
    ):
        assert standing(device, refused, version=version) == "unsupported certificate"


def test_a_released_certificate_is_an_admins_whatever_else_it_says(device):
    others = names("spiffe://example.org/viewer", "urn:cna:role:viewer")
    assert standing(device, person("viewer", extra=[others])) == "admin"
    assert (
        standing(device, reissued(person("a"), authority(), unit="viewer")) == "admin"
    )


def test_a_role_is_found_among_other_names(device):
    among = names("https://example.org", "cna:role:operator", "mailto:a@example.org")
    assert standing(device, person("a", extra=[among])) == "operator"


UNCLEAR = {
    "unknown": names("cna:role:auditor"),
    "two": names("cna:role:viewer", "cna:role:admin"),
    "capitals": names("CNA:ROLE:VIEWER"),
    "longer": names("cna:role:viewers"),
    "mistyped": names("cna:viewer"),
    "not a URI": x509.SubjectAlternativeName([x509.DNSName("cna:role:viewer")]),
}


@pytest.mark.parametrize("kind", UNCLEAR)
def test_an_unclear_role_is_refused(device, kind):
    assert standing(device, person("a", extra=[UNCLEAR[kind]])) == "access denied"


def test_an_intermediate_grants_no_more_than_its_own_role(device):
    team = intermediate("operator")
    granted = [standing(device, person("a", r, team), team) for r in (*ROLES, None)]
    assert granted == ["viewer", "operator", "operator", "operator"]
