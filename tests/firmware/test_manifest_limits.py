# SPDX-License-Identifier: BSD-3-Clause
"""`cna` and EL3's own check, built for the host, hold a key to the same limits."""

import bisect
import ctypes
import subprocess

import pytest

from build.paths import CHECKOUT
from cna import config
from cna.config import certificates, manifest, schema, slot

SOURCES = sorted(CHECKOUT.glob("services/base/cna_manifest*.c"))
# With room for each rate at either of its limits.
BASE = config.load().derive({"timer.min_hz": 10, "timer.max_hz": 20000})
PROPERTIES = manifest.properties(BASE) | {"update.enabled": 1}
FIXED_BY_THE_BUILD = ("memory.secure_mib", "memory.queue_kib")
A_VALUE_OF_EACH = 30
CELLS = range(1 << 32)


def python_takes(key, value):
    try:
        schema.KEYS[key].parse(value)
    except ValueError:
        return False
    return True


NUMBERS = [
    key
    for key, value in PROPERTIES.items()
    if type(value) is int
    and key in schema.KEYS
    and key not in FIXED_BY_THE_BUILD
    and not key.endswith((".ip", ".gateway"))
]
SWITCHES = [
    key for key, value in manifest.properties(BASE).items() if type(value) is bool
]


@pytest.fixture(scope="module")
def el3_error(request, tmp_path_factory):
    """What EL3 says of a manifest with these properties changed, or None."""
    # "another" is neither echo nor the agent, so it may have any settings.
    service = getattr(request, "param", "another")
    file = tmp_path_factory.mktemp("check") / "check.so"
    subprocess.run(
        [
            *("gcc", "-shared", "-fPIC", "-o", file, f"-I{CHECKOUT}/services/include"),
            f"-DCNA_SECURE_MIB={BASE.memory.secure_mib}",
            f"-DCNA_QUEUE_KIB={BASE.memory.queue_kib}",
            f"-DCNA_SERVICE_KIND={slot.SERVICES.index(service)}",
            *(*SOURCES, "-xc", "-", "-lfdt"),
        ],
        input=f"_Alignas(8) char cna_manifest[{slot.SIZE}];".encode(),
        check=True,
    )
    library = ctypes.CDLL(str(file))
    library.cna_manifest_check.restype = ctypes.c_char_p
    place = (ctypes.c_char * slot.SIZE).in_dll(library, "cna_manifest")

    def check(changes):
        place.raw = manifest.pack(PROPERTIES | changes).ljust(slot.CAPACITY, b"\0")
        key = ctypes.c_char_p()
        error = library.cna_manifest_check(ctypes.byref(key))
        return error and f"{error.decode()}: {key.value.decode()}"

    return check


def limits(takes):
    """The ends of the range around A_VALUE_OF_EACH."""
    assert takes(A_VALUE_OF_EACH)
    least = bisect.bisect(CELLS, False, hi=A_VALUE_OF_EACH, key=takes)
    beyond = bisect.bisect(CELLS, False, lo=A_VALUE_OF_EACH, key=lambda n: not takes(n))
    return least, beyond - 1


@pytest.mark.parametrize("key", NUMBERS)
def test_a_number_has_the_same_limits(el3_error, key):
    least, most = limits(lambda value: python_takes(key, value))
    if schema.KEYS[key].default is None:
        # The manifest has 0 for a key that is left out.
        least = 0
    assert limits(lambda value: el3_error({key: value}) is None) == (least, most)
    assert el3_error({key: most + 1}) == f"RANGE: {key}"


@pytest.mark.parametrize("key", SWITCHES)
def test_a_switch_has_two_values(el3_error, key):
    assert el3_error({key: 2}) == f"RANGE: {key}"


@pytest.mark.parametrize(
    "settings",
    [
        {"trusted.ip": "1.0.0.0", "agent.gateway": "1.0.0.1"},
        {"trusted.ip": "223.255.255.255", "agent.gateway": "223.255.255.254"},
        {"trusted.mac": "fe:ff:ff:ff:ff:ff", "linux.mac": "00:00:00:00:00:01"},
        {"trusted.addressing": "shared"},
        {"trusted.mac": "device"},
        {"linux.mac": "device"},
        {"trusted.mac": "device", "linux.mac": "device", "agent.store": True},
        {"linux.mac": "device", "trusted.addressing": "shared"},
        {"agent.dhcp": True},
        {"agent.development_key": True},
        {"service.on_failure": "pass", "firewall.quarantine_at_boot": True},
        {"linux.allow_link_control": True, "echo.benchmark": True},
        {"timer.min_hz": 1000, "timer.max_hz": 1000},
    ],
    ids=lambda settings: str(next(iter(settings.items()))),
)
def test_what_cna_takes_boots(el3_error, settings):
    assert el3_error(manifest.properties(BASE.derive(settings))) is None


@pytest.mark.parametrize(
    ("key", "settings"),
    [
        ("timer.min_hz", {"timer.min_hz": 1000, "timer.max_hz": 999}),
        ("update.lease_seconds", {"update.lease_seconds": 1}),
    ],
)
def test_both_refuse_numbers_that_conflict(el3_error, key, settings):
    with pytest.raises(config.ConfigError, match=key):
        BASE.derive(settings)
    assert el3_error({"update.enabled": 0, **settings}) == f"CONFLICT: {key}"


@pytest.mark.parametrize(
    ("key", "count"),
    [("agent.operator_ca", certificates.MAX_AUTHORITIES), ("agent.certificate", 1)],
)
def test_certificates_have_the_same_room(el3_error, key, count):
    room = count * certificates.MAX_DER_BYTES
    assert el3_error({key: bytes(room)}) is None
    assert el3_error({key: bytes(room + 1)}) == f"RANGE: {key}"


def test_the_largest_manifest_fits_its_slot(el3_error):
    certificate = bytes(certificates.MAX_DER_BYTES)
    largest = manifest.properties(BASE.derive({"agent.development_key": True})) | {
        "agent.operator_ca": certificate * certificates.MAX_AUTHORITIES,
        "agent.certificate": certificate,
    }
    assert el3_error(largest) is None


@pytest.mark.parametrize(
    ("el3_error", "error"),
    [("echo", "CONFLICT: trusted.ip"), ("agent", None)],
    indirect=["el3_error"],
)
def test_echo_cannot_leave_its_address_to_dhcp(el3_error, error):
    assert el3_error({"trusted.ip": 0, "agent.dhcp": 1}) == error
