# SPDX-License-Identifier: BSD-3-Clause
"""Why a device did not do as asked."""

import ssl
from enum import StrEnum

from cna.fleet.devices import Device
from cna.output import printable


class Kind(StrEnum):
    """Part of the JSON report."""

    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    WRONG_CA = "wrong_ca"
    NAME_MISMATCH = "name_mismatch"
    BAD_CERTIFICATE = "bad_certificate"
    CERTIFICATE_REFUSED = "certificate_refused"
    CLOSED = "closed"
    TLS = "tls"
    REJECTED = "rejected"
    BAD_ANSWER = "bad_answer"
    NOT_TRIED = "not_tried"
    INTERRUPTED = "interrupted"
    WRONG_STATE = "wrong_state"
    IMAGE_REFUSED = "image_refused"
    UNHEALTHY = "unhealthy"
    FELL_BACK = "fell_back"
    GAVE_UP = "gave_up"
    NOT_STORED = "not_stored"
    CLAIMED = "claimed"
    REVOKED = "revoked"
    BAD_CRL = "bad_crl"


class Failure(Exception):
    def __init__(self, kind: Kind, message: str, http_status: int | None = None):
        self.kind = kind
        self.message = printable(message, limit=600)
        self.http_status = http_status
        # The request was sent, and the device has not said that it refused it.
        self.may_have_acted = False
        super().__init__(self.message)


# OpenSSL's X509_V_ERR_*: no issuer, a bad signature, and self-signed.
UNTRUSTED_CODES = {2, 7, 18, 19, 20, 21}
MISMATCH_CODES = {62, 64}
EXPIRED_CODE, SELF_SIGNED_CODE, REVOKED_CODE = 10, 18, 23
CRL_PROBLEMS = {
    3: "--crl has no CRL from its CA. It needs one from each, even if that is empty",
    8: "its CA has not signed the CRL in --crl",
    11: "its CA's CRL in --crl is not valid yet. Check your clock",
    12: "its CA's CRL in --crl has expired. Get a newer one",
    35: "its CA's key usage does not allow the CRL in --crl",
}
# The alerts of RFC 8446, 6.2, that a server sends about a client's certificate.
REFUSAL_ALERTS = ("CERTIFICATE", "UNKNOWN_CA", "ACCESS_DENIED", "DECRYPT_ERROR")
HINTS = {
    "UNKNOWN_CA": ". It must come from a CA that the device trusts, "
    "at first one in its agent.operator_ca",
    "ACCESS_DENIED": ". It must have one role that the device knows, or none",
}
CLOSINGS = (ConnectionError, ssl.SSLEOFError, ssl.SSLZeroReturnError)


def explain(error: OSError, device: Device) -> Failure:
    """An error on a connection that was open."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return _unverified(error, device)
    if isinstance(error, TimeoutError):
        return Failure(Kind.TIMEOUT, "connected, but did not answer within --timeout")
    if isinstance(error, CLOSINGS):
        return Failure(
            Kind.CLOSED,
            "closed the connection without an answer. An agent does that when it is "
            "full. Behind a port forward, it can also mean that none is listening",
        )
    if not isinstance(error, ssl.SSLError):
        return Failure(Kind.UNREACHABLE, f"lost the connection: {error.strerror}")
    reason = getattr(error, "reason", None) or str(error)
    words = reason.lower().replace("_", " ")
    if "ALERT" in reason and any(alert in reason for alert in REFUSAL_ALERTS):
        hint = next((HINTS[alert] for alert in HINTS if alert in reason), "")
        return Failure(
            Kind.CERTIFICATE_REFUSED, f"refused your certificate ({words}){hint}"
        )
    return Failure(Kind.TLS, f"TLS failed ({words}). Is {device.endpoint} an agent?")


def revoked() -> Failure:
    return Failure(Kind.REVOKED, "its certificate is revoked in --crl")


def _unverified(error: ssl.SSLCertVerificationError, device: Device) -> Failure:
    if error.verify_code in MISMATCH_CODES:
        hint = (
            "To verify it by the name that it has, write NAME=ADDRESS"
            if device.name == device.host
            else f"Another device may have the address {device.host}"
        )
        return Failure(
            Kind.NAME_MISMATCH, f"its certificate is not for {device.name}. {hint}"
        )
    if error.verify_code == REVOKED_CODE:
        return revoked()
    if error.verify_code in CRL_PROBLEMS:
        return Failure(Kind.BAD_CRL, CRL_PROBLEMS[error.verify_code])
    if error.verify_code in UNTRUSTED_CODES:
        message = "its certificate is not from the CA in --ca"
        if error.verify_code == SELF_SIGNED_CODE:
            message += ". It is self-signed, as on a new device: see `cna enroll`"
        return Failure(Kind.WRONG_CA, message)
    return Failure(
        Kind.BAD_CERTIFICATE, f"its certificate is not valid: {error.verify_message}"
    )
