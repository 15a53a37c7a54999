# SPDX-License-Identifier: BSD-3-Clause
"""BL31's secrets, compiled for this host, with boot loaders that misbehave."""

import ctypes
import itertools
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
import secrets_spec as spec
from monitor_calls import Result
from secrets_spec import (
    CLOSE,
    COUNT,
    NOTHING,
    ROOT,
    RPMB_KEY,
    VERSION,
    Obstacle,
    secrets_of,
)

from build import pins
from build.paths import CHECKOUT
from build.sources import source_tree
from cna.device_key import DEVELOPMENT_SECRET
from cna.fuses import fuse_words, u_boot_commands

STUBS = Path(__file__).with_name("secrets_host")
FOR_UPDATES = (
    *(f"cna_loader_{call}" for call in ("report", "hold", "poll", "fetch")),
    *("cna_update_init", "mx8_recall_update", "mx8_watchdog_is_ours"),
)
CARD = (0x1122_3344_5566_7788, 0x99AA_BBCC_DDEE_FF00)
FUSED = fuse_words(ROOT)
CAAM_KEY = bytes(range(1, 33))
UNREADABLE = dict.fromkeys(FUSED, 0xBADA_BADA)
# CNA_PROTECT_*, from cna/smc.h.
PROTECTIONS = {
    name: 1 << bit
    for bit, name in enumerate(
        (
            *("memory", "enet", "dma", "controllers", "domains", "tick", "secrets"),
            *("clocks", "pads", "watchdog"),
        )
    )
}


def compile_secrets(sources, folder, development):
    platform = sources / "tf-a-plat/common"
    mbedtls = source_tree(pins.MBED_TLS)
    listed = ", ".join(map(str, DEVELOPMENT_SECRET))
    (folder / "stubs.c").write_text(
        "#include <string.h>\n"
        "#include <cna/manifest.h>\n"
        "#include <mx8_secrets.h>\n"
        "uint32_t mx8_caam_key[8], entropy[16], caam_says;\n"
        "enum cna_obstacle mx8_caam_derive_key(void) { return caam_says; }\n"
        "_Bool mx8_caam_read_entropy(uint32_t *to) {\n"
        "memcpy(to, entropy, sizeof(entropy)); return entropy[0]; }\n"
        "_Bool mx8_pads_are_locked(void) { return 0; }\n"
        "_Bool mx8_watchdog_is_locked(void) { return 0; }\n"
        "struct cna_endpoint cna_get_endpoint(void) {\n"
        "return (struct cna_endpoint){ 0 }; }\n"
        "uint32_t cna_manifest_number(const char *name) {\n"
        'return strcmp(name, "agent.store") == 0; }\n'
        "const uint8_t *cna_manifest_bytes(const char *name, size_t *size) {\n"
        f"static const uint8_t secret[] = {{ {listed} }};\n"
        f"*size = {development:d} * sizeof(secret); return secret; }}"
    )
    ours = [platform / "include", platform / "secrets", sources / "services/include"]
    command = [
        *("cc", "-shared", "-fPIC", "-o", folder / "secrets.so"),
        *(f"-I{include}" for include in (STUBS, *ours, mbedtls / "include")),
        "-DCNA_SERVICE_KIND=1",
        # Updates are off, so nothing calls these.
        *(f"-Wl,--defsym={name}=0" for name in FOR_UPDATES),
        "-DMBEDTLS_CONFIG_FILE=<mx8_mbedtls_config.h>",
        folder / "stubs.c",
        platform / "mx8_boot.c",
        *(platform / f"secrets/mx8_{name}.c" for name in ("secrets", "hmac")),
        *(mbedtls / f"library/{name}.c" for name in ("md", "platform_util", "sha256")),
    ]
    subprocess.run(command, check=True)
    return folder / "secrets.so"


class Monitor:
    def __init__(self, library, fuses, missing, caam, caam_key, entropy):
        self._code = ctypes.CDLL(library)
        registers = (ctypes.c_uint32 * 0x800).in_dll(self._code, "ocotp")
        for word, value in fuses.items():
            registers[(0x400 + 0x10 * word) // 4] = value
        ctypes.c_uint32.in_dll(self._code, "caam_says").value = caam
        self.caam_key = self._memory("mx8_caam_key", 32)
        self.caam_key.raw = caam_key
        self._memory("entropy", 64).raw = entropy
        if caam != Obstacle.CAAM_OFF:
            self._code.mx8_secrets_ask_caam()
        self._code.mx8_secrets_setup(missing)

    def _memory(self, name, size):
        return (ctypes.c_char * size).in_dll(self._code, name)

    def device(self):
        told = ctypes.create_string_buffer(spec.DEVICE.size)
        self._code.mx8_secrets_describe(told)
        return spec.Device(*spec.DEVICE.unpack(told))

    def may_have_store(self):
        self._code.mx8_may_have_store.restype = ctypes.c_bool
        return self._code.mx8_may_have_store()

    def mac(self, frame):
        """The frame with its MAC, or None if that is refused."""
        buffer = ctypes.create_string_buffer(frame, len(frame))
        result = self._code.cna_rpmb_mac(buffer)
        assert result == Result.OK or (result, buffer.raw) == (Result.DENIED, frame)
        return None if result else buffer.raw

    def call(self, function, x1=0, x2=0, x3=0):
        """The bytes of x1 to x4, or None if the call is refused."""
        results = (ctypes.c_uint64 * 4)()
        arguments = (ctypes.c_uint64 * 4)(x1, x2, x3)
        if self._code.mx8_boot_call(ctypes.c_uint32(function), arguments, results) == 0:
            return bytes(results)
        assert not any(results)
        return None

    def hand_over(self, count, card=CARD):
        return self.call(RPMB_KEY) and self.call(COUNT, count, *card)

    def version(self):
        return struct.unpack_from("<2Q", self.call(VERSION))

    def canary(self):
        self._code.cna_port_sandbox_canary.restype = ctypes.c_int64
        return self._code.cna_port_sandbox_canary()

    def secrets(self):
        answer = ctypes.create_string_buffer(b"\xff" * spec.SECRETS.size)
        result = self._code.cna_get_secrets(answer)
        return result, spec.Secrets(*spec.SECRETS.unpack_from(answer))


@pytest.fixture(scope="module")
def boot(pytestconfig, tmp_path_factory):
    sources = pytestconfig.getoption("firmware_root") or CHECKOUT
    libraries = [
        compile_secrets(sources, tmp_path_factory.mktemp("secrets"), development)
        for development in (False, True)
    ]
    boots = itertools.count()

    def start(
        fuses=FUSED,
        development=False,
        missing=0,
        caam_key=b"",
        entropy=b"",
        caam=Obstacle.OPEN_PART,
    ):
        # Another file is loaded afresh, with its own memory.
        library = libraries[development]
        copy = shutil.copy(library, library.with_name(f"boot-{next(boots)}.so"))
        return Monitor(
            str(copy),
            fuses,
            missing,
            Obstacle.NONE if caam_key else caam,
            caam_key,
            entropy,
        )

    return start


def test_key_and_seed_are_derived_as_documented(boot):
    monitor = boot()
    assert monitor.version() == (1, spec.FUSED)
    assert monitor.call(RPMB_KEY) == spec.rpmb_key(ROOT)
    assert monitor.call(COUNT, 7, *CARD)
    assert monitor.call(CLOSE)
    assert monitor.secrets() == (Result.OK, secrets_of(ROOT, 7, 1, CARD))


def test_seed_differs_by_call_by_count_and_by_card(boot):
    seeds = set()
    for count, card in [(1, (0, 0)), (2, (0, 0)), (1, (1, 0)), (1, (0, 1))]:
        monitor = boot()
        assert monitor.hand_over(count, card)
        seeds |= {monitor.secrets()[1].seed for _ in range(3)}
    assert len(seeds) == 12


def test_each_canary_is_new_and_uses_no_seed_up(boot):
    monitor = boot()
    assert monitor.canary() == Result.AGAIN
    assert monitor.hand_over(7)
    for serial in (1, 2):
        assert monitor.canary() == spec.canary_of(ROOT, 7, serial, CARD)
        assert monitor.secrets() == (Result.OK, secrets_of(ROOT, 7, serial, CARD))


def test_there_is_no_seed_until_there_is_a_count(boot):
    monitor = boot()
    assert monitor.secrets() == (Result.AGAIN, NOTHING)
    assert monitor.call(RPMB_KEY)
    assert monitor.secrets() == (Result.AGAIN, NOTHING)
    assert monitor.call(CLOSE)
    assert monitor.secrets() == (Result.DENIED, NOTHING)


def test_rpmb_key_is_given_once(boot):
    monitor = boot()
    assert monitor.call(RPMB_KEY)
    assert not monitor.call(RPMB_KEY)
    assert monitor.call(COUNT, 1)
    assert not monitor.call(RPMB_KEY)


def test_count_is_taken_once_and_only_after_the_key(boot):
    monitor = boot()
    assert not monitor.call(COUNT, 4)
    assert monitor.hand_over(5)
    assert not monitor.call(COUNT, 6)
    assert monitor.secrets()[1].boot_count == 5


@pytest.mark.parametrize("before", [[], [RPMB_KEY], [RPMB_KEY, COUNT]], ids=len)
def test_close_is_final_at_every_stage(boot, before):
    monitor = boot()
    assert all(monitor.call(function) for function in (*before, CLOSE))
    assert not any(monitor.call(function) for function in spec.BOOT_CALLS)


def assert_has_no_secret(monitor):
    assert monitor.version() == (1, spec.NO_SECRET)
    assert not monitor.call(RPMB_KEY)
    assert not monitor.call(COUNT, 1)
    assert monitor.secrets() == (Result.DENIED, NOTHING)
    assert monitor.canary() == Result.DENIED


def test_blank_fuses_are_no_secret(boot):
    assert_has_no_secret(boot({}))


def test_a_missing_protection_withholds_the_fused_secret(boot):
    for name in ("memory", "enet", "dma", "controllers", "domains", "secrets"):
        assert_has_no_secret(boot(missing=PROTECTIONS[name]))


def test_the_fused_secret_does_not_rest_on_what_only_keeps_the_service_up(boot):
    missing = sum(PROTECTIONS[name] for name in ("tick", "clocks", "pads", "watchdog"))
    assert boot(missing=missing).call(RPMB_KEY) == spec.rpmb_key(ROOT)


def test_the_development_secret_needs_no_protection(boot):
    monitor = boot(development=True, missing=sum(PROTECTIONS.values()))
    assert monitor.call(COUNT, 1, *CARD)
    assert monitor.secrets()[0] == Result.OK


@pytest.mark.parametrize("fuses", [{}, FUSED], ids=["blank", "fused"])
def test_development_secret_says_so_and_has_no_rpmb_key(boot, fuses):
    monitor = boot(fuses, development=True)
    assert monitor.version() == (1, spec.DEVELOPMENT)
    assert not monitor.call(RPMB_KEY)
    assert monitor.secrets() == (Result.AGAIN, NOTHING)
    assert monitor.call(COUNT, 1, *CARD)
    expected = secrets_of(DEVELOPMENT_SECRET, 1, 1, CARD, development=True)
    assert monitor.secrets() == (Result.OK, expected)


def test_damaged_fuses_are_no_secret(boot):
    one_missing = [{**FUSED, word: 0} for word in FUSED]
    one_burnt = [{word: value} for word, value in FUSED.items()]
    for fuses in (UNREADABLE, *one_missing, *one_burnt):
        assert_has_no_secret(boot(fuses))


def test_u_boots_commands_burn_the_words_that_bl31_reads(boot):
    fuses = {}
    for command in u_boot_commands(ROOT):
        bank, word, value = command.removeprefix("fuse prog -y ").split()
        fuses[4 * int(bank) + int(word)] = int(value, 16)
    assert boot(fuses).call(RPMB_KEY) == spec.rpmb_key(ROOT)


def test_the_boot_loader_hears_that_an_agent_will_answer(boot):
    assert struct.unpack_from("<3Q", boot().call(VERSION))[2] & 0x100


def test_a_closed_part_with_blank_fuses_has_caams_key(boot, capfd):
    monitor = boot({}, caam_key=CAAM_KEY)
    assert capfd.readouterr().out == "CNA: the secret is from CAAM\n"
    assert monitor.version() == (1, spec.FUSED)
    assert monitor.call(RPMB_KEY) == spec.rpmb_key(CAAM_KEY)
    assert monitor.call(COUNT, 1, *CARD)
    assert monitor.secrets() == (Result.OK, secrets_of(CAAM_KEY, 1, 1, CARD))
    assert monitor.device().origin == spec.Origin.CAAM


@pytest.mark.parametrize("caam_key", [b"", CAAM_KEY], ids=["open", "closed"])
def test_a_whole_fused_secret_comes_before_caams(boot, caam_key):
    monitor = boot(caam_key=caam_key)
    assert monitor.call(RPMB_KEY) == spec.rpmb_key(ROOT)
    device = monitor.device()
    assert (device.origin, device.obstacle) == (spec.Origin.FUSES, Obstacle.NONE)


def test_other_fuses_are_reported_and_leave_caams_key(boot, capfd):
    half_burnt = dict(itertools.islice(FUSED.items(), 4))
    for fuses in (UNREADABLE, half_burnt):
        assert boot(fuses, caam_key=CAAM_KEY).call(RPMB_KEY) == spec.rpmb_key(CAAM_KEY)
        assert "neither blank nor a whole secret" in capfd.readouterr().out


def test_misread_fuses_do_not_shed_the_stored_policy(boot):
    for fuses in (UNREADABLE, {**FUSED, min(FUSED): 0}):
        monitor = boot(fuses, caam=Obstacle.CAAM_OFF)
        assert_has_no_secret(monitor)
        assert monitor.device().obstacle == Obstacle.FUSES_DAMAGED
        assert monitor.may_have_store()


def test_only_a_part_that_cannot_have_had_a_secret_has_no_store(boot):
    assert not boot(development=True).may_have_store()
    assert not boot({}, caam=Obstacle.CAAM_OFF).may_have_store()
    # A new part's words may be locked, and it must reach the factory's wire.
    for fuses in ({}, UNREADABLE):
        assert not boot(fuses, caam=Obstacle.OPEN_PART).may_have_store()
    for caam in (Obstacle.CAAM_OFF, Obstacle.OPEN_PART):
        assert boot(caam=caam).may_have_store()
        assert boot({}, caam=caam, missing=PROTECTIONS["dma"]).may_have_store()
    for caam in (Obstacle.CAAM_FAILED, max(Obstacle) + 1):
        assert boot({}, caam=caam).may_have_store()


@pytest.mark.parametrize(
    "caam", [Obstacle.CAAM_FAILED, Obstacle.OPEN_PART, Obstacle.CAAM_OFF]
)
def test_having_no_secret_is_an_error(boot, capfd, caam):
    assert boot({}, caam=caam).device().obstacle == caam
    assert capfd.readouterr().out.startswith("ERROR: CNA: no secret is fused")


def test_a_missing_protection_withholds_and_wipes_caams_key(boot):
    monitor = boot({}, caam_key=CAAM_KEY, missing=PROTECTIONS["secrets"])
    assert_has_no_secret(monitor)
    assert monitor.device().obstacle == Obstacle.LOCKDOWN
    assert monitor.caam_key.raw == bytes(32)


def test_entropy_joins_the_count_in_each_seed_and_leaves_the_key(boot):
    for entropy in (b"\1" * 64, b"\1" * 63 + b"\2"):
        monitor = boot(entropy=entropy)
        assert monitor.hand_over(7)
        expected = secrets_of(ROOT, 7, 1, CARD, entropy=entropy)
        assert monitor.secrets() == (Result.OK, expected)
        assert monitor.device().has_entropy


def test_the_service_gets_the_mac_of_its_own_writes_and_of_answers(boot):
    monitor = boot()
    writes = [spec.rpmb_frame(spec.WRITE, block) for block in (64, 255, 256, 363)]
    answers = [
        spec.rpmb_frame(kind, block, blocks=0)
        for kind in (spec.WRITE_ANSWER, spec.READ_ANSWER)
        for block in (64, 363)
    ]
    for frame in (*writes, *answers, spec.rpmb_frame(spec.COUNTER_ANSWER, 0, 0)):
        assert monitor.mac(frame) == spec.with_mac(ROOT, frame)


def test_no_answer_about_another_block_gets_a_mac(boot):
    monitor = boot()
    for kind in (spec.WRITE_ANSWER, spec.READ_ANSWER):
        for block in (0, 1, 63, 364, 64 << 8, 0xFFFF):
            assert not monitor.mac(spec.rpmb_frame(kind, block))
    for kind in (0, 0x0100, 0x0500, 0x0600, 0x0700):
        assert not monitor.mac(spec.rpmb_frame(kind, 64))


def test_no_other_request_gets_a_mac(boot):
    monitor = boot()
    for block in (0, 1, 2, 63, 364, 64 << 8, 0xFFFF):
        assert not monitor.mac(spec.rpmb_frame(spec.WRITE, block))
    for blocks in (0, 2, 256, 257):
        assert not monitor.mac(spec.rpmb_frame(spec.WRITE, 363, blocks))
    # The sixth configures the card's write protection.
    for kind in (1, 2, 4, 5, 6, 7, 0x0103, 0x0303):
        assert not monitor.mac(spec.rpmb_frame(kind, 64))


def test_only_a_secret_of_the_devices_own_gives_a_mac(boot):
    frame = spec.rpmb_frame(spec.WRITE, 64)
    assert boot({}, caam_key=CAAM_KEY).mac(frame) == spec.with_mac(CAAM_KEY, frame)
    for monitor in (boot({}), boot(development=True), boot(missing=1)):
        assert not monitor.mac(frame)
