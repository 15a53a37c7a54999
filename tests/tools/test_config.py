# SPDX-License-Identifier: BSD-3-Clause

import codecs
import re
import subprocess
from pathlib import Path

import pytest

from cna import __version__, config
from cna.cli import main
from cna.config.device_macs import device_macs
from cna.config.schema import KEYS

CHECKOUT = Path(__file__).parents[2]
MINIMAL = """\
version = 1
[trusted]
mac = "02:00:00:00:ab:02"  # Gr\u00fc\u00dfe
ip = "10.1.2.3"
[linux]
mac = "02:00:00:00:ab:01"
"""


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "site.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return config.load(path)

    return load


@pytest.fixture
def minimal(load):
    return load(MINIMAL)


def test_defaults_are_the_values_in_the_shipped_file(minimal):
    # A file without the store means what it did before there was one.
    shipped = config.load().derive({"agent.store": False})
    for section in (
        "timer",
        "transmit",
        "memory",
        "echo",
        "service",
        "firewall",
        "agent",
        "update",
    ):
        assert getattr(minimal, section) == getattr(shipped, section)
    assert minimal.trusted.echo_port == shipped.trusted.echo_port
    assert not shipped.echo.benchmark
    assert not minimal.linux.allow_link_control
    assert not minimal.linux.strict_host
    assert not any(vars(minimal.lockdown).values())
    lockdown = shipped.lockdown
    assert (
        lockdown.peers
        and lockdown.pads
        and lockdown.power
        and lockdown.watchdog_seconds
    )
    shipped.check_lab()


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + MINIMAL.encode(),
        MINIMAL.encode("utf-16"),
        MINIMAL.encode("utf-16-le"),
        MINIMAL.encode("utf-16-be"),
        MINIMAL.encode("cp1252"),
        MINIMAL.replace("\n", "\r\n"),
        MINIMAL.replace("\n", "\r"),
        MINIMAL.replace(" = ", "\N{NO-BREAK SPACE}= "),
        MINIMAL.replace("02:00:00:00:ab:02", "02-00-00-00-AB-02"),
        MINIMAL.replace("02:00:00:00:ab:02", "0200.0000.ab02"),
        MINIMAL.replace("02:00:00:00:ab:02", " 02000000AB02 "),
        MINIMAL + "[timer]\n",
    ],
    ids=lambda _: "",
)
def test_other_spellings_mean_the_same(load, minimal, content):
    assert load(content) == minimal


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("version", 2, "reads version 1"),
        ("version", True, "reads version 1"),
        ("version", "1", "without quotes"),
        ("trusted.addressing", "both", '"own" or "shared"'),
        ("trusted.mac", "01:00:5e:00:00:01", "multicast"),
        ("trusted.mac", "ff:ff:ff:ff:ff:ff", "multicast"),
        ("trusted.mac", "00:00:00:00:00:00", "zeros"),
        ("trusted.mac", "02:00:00:00:01", "not a MAC"),
        ("trusted.mac", "02:00:00:00:00:01:02", "not a MAC"),
        ("trusted.mac", "02-00-00-00-AB-01", "differ from linux.mac"),
        ("trusted.mac", 5, "text in quotes"),
        ("trusted.ip", "10.1.2.256", "not an IPv4"),
        ("trusted.ip", "10.1.2.010", "Leading zeros"),
        ("trusted.ip", "2001:db8::1", "not an IPv4"),
        ("trusted.ip", "10.1.2.3/24", "without a prefix"),
        ("trusted.ip", "0.0.0.0", "cannot be a host"),
        ("trusted.ip", "127.0.0.1", "cannot be a host"),
        ("trusted.ip", "224.0.0.1", "cannot be a host"),
        ("trusted.ip", "255.255.255.255", "cannot be a host"),
        ("trusted.echo_port", 68, "DHCP"),
        ("trusted.echo_port", "7", "without quotes"),
        ("timer.min_hz", 100.5, "whole number"),
        ("timer.min_hz", True, "whole number"),
        ("timer.max_hz", 99, "below timer.min_hz"),
        ("memory.secure_mib", 6, "such as 4 or 8"),
        ("memory.queue_kib", 32, "from 64"),
        ("memory.queue_kib", 2048, "Raise memory.secure_mib"),
        ("echo.benchmark", "false", "true or false"),
        ("echo.benchmark", 0, "true or false"),
        ("service.on_failure", "open", '"hold" or "pass"'),
        ("agent.gateway", "10.1.3.1", "not another host in 10.1.2.0/24"),
        ("agent.gateway", "10.1.2.3", "not another host"),
        ("agent.gateway", "10.1.2.255", "not another host"),
        ("agent.operator_ca", "", "a file's name"),
        ("agent.operator_ca", "a\0b", "a file's name"),
        ("agent.operator_ca", ["a.pem"], "text in quotes"),
        ("agent.certificate", "absent.pem", "absent.pem cannot be read"),
        ("update.public_key", "absent.pub", "absent.pub cannot be read"),
        ("update.board", 'a"b', "up to 31 letters"),
        ("update.board", "b" * 32, "up to 31 letters"),
        ("update.board", 8, "text in quotes"),
        ("update.lease_seconds", 3600, "needs update.public_key"),
        ("timer.maxhz", 500, "Did you mean timer.max_hz?"),
        ("Timer.max_hz", 500, "Did you mean timer.max_hz?"),
        ("linux.echo_port", 7, "Did you mean trusted.echo_port?"),
        ("mac", "02:00:00:00:00:09", "Did you mean trusted.mac or linux.mac?"),
        ("weather.today", "fine", "lists the keys"),
    ],
)
def test_a_bad_value_names_file_key_and_reason(minimal, key, value, reason):
    with pytest.raises(config.ConfigError) as error:
        minimal.derive({key: value})
    assert str(error.value).startswith(f"{minimal.file}: {key}: ")
    assert reason in str(error.value)


@pytest.mark.parametrize(
    ("key", "lowest", "highest"),
    [
        ("trusted.echo_port", 1, 65535),
        ("timer.min_hz", 10, 1000),
        ("timer.max_hz", 100, 20000),
        ("transmit.trusted_share_percent", 5, 95),
        ("memory.secure_mib", 4, 256),
        ("memory.queue_kib", 64, 1024),
        ("service.cpu_percent", 5, 90),
        ("agent.prefix_length", 1, 30),
        ("agent.vlan", 1, 4094),
        ("agent.https_port", 1, 65535),
        ("update.trial_seconds", 1, 86400),
        ("lockdown.watchdog_seconds", 0, 128),
    ],
)
def test_limits_are_inclusive(minimal, key, lowest, highest):
    section, name = key.split(".")
    for value in (lowest, highest):
        assert getattr(getattr(minimal.derive({key: value}), section), name) == value
    for value in (lowest - 1, highest + 1):
        with pytest.raises(config.ConfigError, match=key):
            minimal.derive({key: value})


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "version: is missing"),
        ("version = 1", "trusted.mac: is missing"),
        (MINIMAL + 'ip = "10.1.2.3"', "must differ from linux.ip"),
        (MINIMAL + "ip = 10.1.2.4", r"line 7.*put the value in quotes"),
        (MINIMAL + "ip = \u201c10.1.2.4\u201d", "straight quotes"),
        (MINIMAL + '[agent]\ncertificate = "C:\\x.pem"\n', "write a path with /"),
        (MINIMAL + "strict_host = true", "linux.ip: is missing, and linux.strict"),
        (MINIMAL + "ip = {}", "linux.ip: must be text"),
        (MINIMAL + 'mac = "02:00:00:00:00:03"\n', "not valid TOML"),
        ('"trusted.ip" = "10.0.0.1"\n' + MINIMAL, "trusted.ip: is set twice"),
        (MINIMAL + "[timer]\nmin_hz = 1\nmax_hz = 1", "(?s)min_hz.*max_hz"),
        ("a = " + "[" * 5000, "not valid TOML"),
        (bytes(range(256)), "not valid TOML"),
        ("#" * (2 << 20), "too large"),
    ],
    ids=lambda _: "",
)
def test_a_bad_file_is_explained(load, content, reason):
    with pytest.raises(config.ConfigError, match=reason):
        load(content)


def test_linux_is_the_gateway_only_while_it_may_speak_as_a_peer(minimal):
    routing = minimal.derive({"linux.ip": "10.1.2.1", "agent.gateway": "10.1.2.1"})
    with pytest.raises(config.ConfigError, match=r"agent\.gateway: is linux\.ip"):
        routing.derive({"lockdown.peers": True})


def test_shared_addressing_takes_linuxs_addresses(minimal):
    with pytest.raises(config.ConfigError, match=r"linux\.ip: is missing"):
        minimal.derive({"trusted.addressing": "shared"})
    shared = minimal.derive({"trusted.addressing": "shared", "linux.ip": "10.9.9.9"})
    assert (shared.trusted.mac, shared.trusted.ip) == ("02:00:00:00:ab:01", "10.9.9.9")
    assert shared.derive({"trusted.addressing": "own"}).trusted == minimal.trusted


DEVICE_MACS = {"trusted.mac": "device", "linux.mac": "device"}


def agent_lacks(chosen):
    with pytest.raises(config.ConfigError) as error:
        chosen.derive({"memory.secure_mib": 8}).check_agent()
    return {problem.partition(":")[0] for problem in error.value.problems}


def test_a_file_without_the_store_means_what_it_did(minimal):
    assert not (minimal.agent.store or minimal.lockdown.caam)
    assert minimal.derive({"agent.store": True}).lockdown.caam
    kept_open = minimal.derive({"agent.store": True, "lockdown.caam": False})
    assert not kept_open.lockdown.caam


def test_only_a_device_that_can_be_enrolled_needs_no_certificate(minimal):
    assert "agent.certificate" in agent_lacks(minimal)
    stored = minimal.derive({"agent.store": True})
    assert agent_lacks(stored) == {"agent.operator_ca"}
    public = stored.derive({"agent.development_key": True})
    assert "agent.certificate" in agent_lacks(public)


def test_a_fleet_cannot_share_one_ip_address(minimal):
    fleet = minimal.derive({"agent.store": True, **DEVICE_MACS})
    assert "agent.dhcp" in agent_lacks(fleet)
    assert agent_lacks(fleet.derive({"agent.dhcp": True})) == {"agent.operator_ca"}


def test_the_chips_of_a_lot_get_distinct_local_addresses(minimal):
    fleet = minimal.derive(DEVICE_MACS)
    # A lot's IDs differ in a few small fields: the wafer, and the place on it.
    ids = [
        0xDAB40000 | wafer << 43 | x << 48 | y << 56
        for wafer in range(25)
        for x in range(40)
        for y in range(40)
    ]
    macs = {mac for each in ids for mac in device_macs(fleet, each)}
    assert len(macs) == 2 * len(ids)
    assert {mac[1] for mac in macs} == {"2"}


def test_a_usable_fused_address_is_linuxs(minimal):
    chosen = minimal.derive({"linux.mac": "device"})
    assert device_macs(chosen, 7, 0x0019B8010203).linux == "00:19:b8:01:02:03"
    for unusable in (0x0119B8010203, 0x02000000AB02):
        assert device_macs(chosen, 7, unusable) == device_macs(chosen, 7)
    assert device_macs(minimal, 7, 0x0019B8010203).linux == minimal.linux.mac


def test_a_service_cannot_compile_in_an_address_that_only_the_chip_knows(minimal):
    def compiled(source):
        text = config.c_header(minimal.derive(DEVICE_MACS)) + source
        command = ["gcc", "-fsyntax-only", "-xc", "-"]
        return subprocess.run(command, input=text, text=True, capture_output=True)

    assert compiled("int port = CNA_CFG_ECHO_PORT;").returncode == 0
    refused = compiled("char mac[6] = CNA_CFG_TRUSTED_MAC;")
    assert refused.returncode != 0
    assert "each device has its own MAC address" in refused.stderr


def test_the_lab_finds_free_addresses_beside_the_trusted_one(minimal):
    chosen = minimal.derive({"trusted.ip": "10.1.2.1"})
    assert (chosen.linux.ip, chosen.lab.host_ip) == ("10.1.2.2", "10.1.2.3")
    chosen.check_lab()


@pytest.mark.parametrize("host_ip", ["192.0.2.100", "10.1.2.255", "10.1.2.3"])
def test_a_bad_lab_address_stops_only_the_lab(minimal, host_ip):
    loaded = minimal.derive({"lab.host_ip": host_ip})
    with pytest.raises(config.ConfigError, match=r"lab\.host_ip"):
        loaded.check_lab()


def test_the_preprocessor_reads_each_setting_from_the_header(minimal):
    chosen = minimal.derive(
        {
            "trusted.echo_port": 7007,
            "linux.allow_link_control": True,
            "timer.min_hz": 20,
            "timer.max_hz": 3000,
            "transmit.trusted_share_percent": 25,
            "memory.secure_mib": 16,
            "memory.queue_kib": 8192,
            "service.cpu_percent": 40,
            "service.on_failure": "pass",
            "firewall.quarantine_at_boot": True,
            "agent.prefix_length": 16,
            "agent.gateway": "10.1.0.1",
            "agent.vlan": 100,
            "agent.https_port": 8443,
            "update.board": "Gateway-2",
            "update.trial_seconds": 90,
        }
    )
    macros = subprocess.check_output(
        ["cpp", "-dM"], input=config.c_header(chosen), text=True
    )
    assert dict(re.findall(r"#define CNA_CFG_(\w+) (.*)", macros)) == {
        "TRUSTED_MAC": "{ 0x02, 0x00, 0x00, 0x00, 0xab, 0x02 }",
        "LINUX_MAC": "{ 0x02, 0x00, 0x00, 0x00, 0xab, 0x01 }",
        "TRUSTED_IP": "0x0a010203U",
        "SHARED_ADDRESS": "0",
        "ECHO_PORT": "7007",
        "ALLOW_LINK_CONTROL": "1",
        "MIN_HZ": "20",
        "MAX_HZ": "3000",
        "TRUSTED_SHARE": "25",
        "QUEUE_SLOTS": "4096",
        "SECURE_BASE": "0xbf000000",
        "SECURE_SIZE": "0x1000000",
        "ECHO_BENCHMARK": "0",
        "VERSION": f'"{__version__}"',
        "SERVICE_CPU_PERCENT": "40",
        "PASS_ON_FAILURE": "1",
        "QUARANTINE_AT_BOOT": "1",
        "AGENT_DHCP": "0",
        "AGENT_PREFIX_LENGTH": "16",
        "AGENT_GATEWAY": "0x0a010001U",
        "AGENT_VLAN": "100",
        "AGENT_HTTPS_PORT": "8443",
        "AGENT_OPERATOR_CA": "{ 0 }",
        "AGENT_OPERATOR_CA_SIZE": "0",
        "AGENT_CERTIFICATE": "{ 0 }",
        "AGENT_CERTIFICATE_SIZE": "0",
        "HAS_DEVELOPMENT_SECRET": "0",
        "DEVELOPMENT_SECRET": "{ 0 }",
        "UPDATES": "0",
        "BOARD": '"Gateway-2"',
        "TRIAL_SECONDS": "90",
        "LEASE_SECONDS": "0",
    }


def test_dhcp_needs_no_address_and_starts_without_one(load, minimal):
    leased = load(MINIMAL.replace('ip = "10.1.2.3"', "") + "[agent]\ndhcp = true")
    for chosen in (leased, minimal.derive({"agent.dhcp": True})):
        assert "CNA_CFG_TRUSTED_IP 0x00000000U" in config.c_header(chosen)
        assert "CNA_CFG_AGENT_DHCP 1" in config.c_header(chosen)
        chosen.check_lab()
        with pytest.raises(config.ConfigError, match="echo service has no DHCP"):
            chosen.check_echo()
    minimal.check_echo()
    with pytest.raises(config.ConfigError, match="comes from the DHCP server"):
        leased.derive({"agent.gateway": "10.1.2.1"})
    with pytest.raises(config.ConfigError, match=r"agent\.dhcp: needs"):
        leased.derive({"trusted.addressing": "shared", "linux.ip": "10.1.2.4"})


def test_the_manual_lists_every_key():
    manual = (CHECKOUT / "docs/reference/configuration.md").read_text()
    assert set(re.findall(r"^\| `(\w+\.\w+)`", manual, re.MULTILINE)) == set(KEYS)


def test_command_checks_a_file(minimal, tmp_path, capsys):
    assert main(["config", "check", minimal.file]) == 0
    assert "0xbfc00000 to 0xbfffffff" in capsys.readouterr().out
    for unreadable in (tmp_path / "absent.toml", tmp_path):
        assert main(["config", "check", str(unreadable)]) == 1
        assert f"{unreadable}: cannot be read" in capsys.readouterr().err


def test_command_prints_its_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"cna {__version__}\n"
