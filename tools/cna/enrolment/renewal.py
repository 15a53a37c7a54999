# SPDX-License-Identifier: BSD-3-Clause
"""A new certificate for the key, the name and the addresses that a device has."""

import ssl
from datetime import timedelta

from cryptography import x509
from cryptography.x509.oid import NameOID

from cna import pki
from cna.enrolment.contact import Admin
from cna.enrolment.issuers import Issuer, Order, RequestFolder
from cna.fleet.devices import Device
from cna.fleet.failures import EXPIRED_CODE, Failure, Kind
from cna.fleet.outcomes import Outcome
from cna.names import is_host_name, is_ip_address


def renew(admin: Admin, issuer: Issuer, device: Device, by_key: bool) -> Outcome:
    """`by_key`: the inventory vouches for it, whatever became of its certificate."""
    try:
        with admin.contact(device, device.key_sha256, verify=not by_key) as contact:
            old = contact.certificate
            # By its key alone, nobody has vouched for the names that it shows.
            name, addresses = (
                (device.name, [device.name]) if by_key else _names(old, device)
            )
            order = Order(name, addresses, contact.request(name, addresses), _life(old))
            if isinstance(issuer, RequestFolder):
                file, _ = issuer.add(order)
                return Outcome(device, None, {"request": str(file)}, [str(file)])
            chain = issuer.chain_for(order, device.name)
            answer = contact.ask("PUT", "/v1/identity", {"certificate": chain})
        with admin.contact(device, contact.key_sha256) as again:
            shown = again.certificate
            if shown != x509.load_pem_x509_certificate(chain.encode()):
                raise Failure(
                    Kind.BAD_CERTIFICATE, "it still shows another certificate"
                )
    except Failure as failure:
        cause = failure.__cause__
        if (
            not by_key
            and isinstance(cause, ssl.SSLCertVerificationError)
            and cause.verify_code == EXPIRED_CODE
        ):
            hint = "Renew it with --by-key and the inventory"
            return Outcome(device, Failure(failure.kind, f"{failure.message}. {hint}"))
        return Outcome(device, failure)
    end = shown.not_valid_after_utc
    return Outcome(device, None, answer, ["never" if end == pki.NEVER else f"{end:%F}"])


def _names(old: x509.Certificate, device: Device) -> tuple[str, list[str]]:
    common = old.subject.get_attributes_for_oid(NameOID.COMMON_NAME)
    name = str(common[0].value) if common else ""
    if not pki.NAME.fullmatch(name):
        name = device.name
    names = pki.extension(old, x509.SubjectAlternativeName) or ()
    spelled = [*(str(each.value).lower() for each in names), device.name]
    addresses = [
        each
        for each in dict.fromkeys(spelled)
        if is_host_name(each) or is_ip_address(each)
    ]
    return name, addresses


def _life(old: x509.Certificate) -> timedelta | None:
    if old.not_valid_after_utc.year == pki.NEVER.year:
        return None
    life = old.not_valid_after_utc - old.not_valid_before_utc
    return life - pki.CLOCK_SKEW if life > pki.CLOCK_SKEW else life
