# SPDX-License-Identifier: BSD-3-Clause
"""Services and a Linux that were made for the release, on today's firmware."""

import hashlib
import itertools
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from device_state import write_slot_a
from scapy.layers.l2 import Ether
from tiny_system import PRINTS, tiny_image

from build import kernels, linux
from build.image.devicetree import cna_dtb
from lab import releases
from lab.board import Board
from lab.frames import udp_to
from lab.peer import udp_payload

TIMEOUT = 120
# One for each question, so that a late answer is not taken for the next.
PORTS = itertools.count(4000)
PRINT_HEADER = "import sys, cna.config as c; print(c.c_header(c.load(sys.argv[1])))"


def ask(board, question):
    port = next(PORTS)
    request = board.peer.udp(board.trusted, board.echo_port, question, port)
    answer = board.peer.ask(request, udp_to(port), timeout=TIMEOUT)
    return udp_payload(Ether(answer)).decode()


def released_driver(release, monkeypatch):
    series = kernels.chosen().series
    patch = release.root / series.patch.name
    kernel = kernels.Kernel(replace(series, patch=patch))
    with monkeypatch.context() as patched:
        patched.setattr(kernels, "chosen", lambda: kernel)
        return linux.fec_module(patched=True)


@pytest.mark.parametrize(
    "series", ["5.10", pytest.param("6.12", marks=pytest.mark.long)]
)
def test_the_example_counts_the_frames_of_the_released_driver(
    release, site, series, tmp_path, monkeypatch
):
    monkeypatch.setenv("CNA_LINUX", series)
    service = tmp_path / "hello"
    service.mkdir()
    (service / "hello.c").write_text(release.example("writing-a-service.md", "c"))
    with Board(
        config=release.root / "cna.toml",
        service=service,
        files={"/lib/modules/lab/fec.ko": released_driver(release, monkeypatch)},
        qemu_args=["-S"],
        wait=False,
    ) as board:
        system = board.system
        dtb = cna_dtb(release.root / "boot/dts/imx8mq-nitrogen-cna.dts")
        release.cna(
            *("image", "build", f"--kernel={system.kernel}", f"--dtb={dtb}"),
            *(f"--initramfs={system.initramfs}", f"--bootargs={system.bootargs}"),
            *("--key", site / "signing.key", "--security-version=1"),
            *("-o", tmp_path / "linux.fit"),
        )
        write_slot_a(board, tmp_path / "linux.fit")
        board.qmp("cont")
        board.wait_shell()

        for _ in range(3):
            board.peer.ping(board.linux, size=1400, timeout=TIMEOUT)
        answer = ask(board, b"linux")
        counts = re.fullmatch(
            r"Answer \d+: Linux has sent (\d+) frames and received (\d+)", answer
        )
        assert min(map(int, counts.groups())) >= 3
        assert board.run("cat /sys/class/net/eth0/speed").output.strip() == "1000"
        assert board.kernel_warnings() == []


def expectations(header):
    """C that compares each of today's cna_config.h macros with the release's."""
    for name, value in re.findall(r"^#define (CNA_CFG_\w+) (.+)", header, re.MULTILINE):
        if name == "CNA_CFG_VERSION":
            yield f'_Static_assert(sizeof("" {name}) > 1, "{name}");'
        elif value[0] in '{"':
            yield f"SAME_BYTES({name}, {value});"
        else:
            yield f"#if {name} != {value}\n#error {name}\n#endif"


def c_array(name, data):
    return f"static const uint8_t {name}[] = {{ {', '.join(map(str, data))} }};\n"


@pytest.fixture(scope="module")
def manager(release, site, tmp_path_factory):
    """A board's arguments, for a service with a makefile that uses every call."""
    folder = shutil.copytree(site, tmp_path_factory.mktemp("manager") / "site")
    config = folder / "gw-1.toml"
    config.write_text(
        config.read_text()
        .replace("echo_port = 7", "echo_port = 7777")
        .replace("lease_seconds = 0", "lease_seconds = 86400")
        .replace("development_key = false", "development_key = true")
        .replace("gw-1.pem", "public.pem")
    )
    release.cna("ca", "device", "public", "--development-key", cwd=folder)
    header = release.python("-c", PRINT_HEADER, config).stdout
    image = tiny_image(release, folder, 5, releases.private_key_file()).read_bytes()

    service = folder / "manager"
    sources = service / "sub"
    sources.mkdir(parents=True)
    for file in Path(__file__).with_name("manager").glob("*.in"):
        shutil.copy(file, sources / file.stem)
    (sources / "expectations.h").write_text("\n".join(expectations(header)) + "\n")
    (sources / "image.h").write_text(
        "#define IMAGE_VERSION 5\n"
        + c_array("image", image)
        + c_array("digest", hashlib.sha256(image).digest())
    )
    (service / "service.mk").write_text(
        "SERVICE_SOURCES += $(SERVICE_DIR)/sub/manager.c\n"
        "SERVICE_CFLAGS += -I$(SERVICE_DIR)/sub -isystem $(MBEDTLS_DIR)/include\n"
        "SERVICE_STACK_KIB := 128\n"
    )
    return {"config": config, "service": service, "updates": True}


@pytest.mark.parametrize("way", ["f", "r"], ids=["functions", "raw calls"])
def test_a_service_manages_the_device(manager, way):
    def check(*steps):
        for step in steps:
            assert ask(board, f"{way}{step}".encode()) == "ok"

    def start(step):
        """Once, since the service does not live to answer."""
        question = f"{way}{step}".encode()
        board.wire.send(board.peer.udp(board.trusted, board.echo_port, question))

    with Board(cores=1, wait=False, **manager) as board:
        board.wait_shell()
        board.peer.ping(board.linux, timeout=TIMEOUT)
        check("settings", "bad_calls", "set_rules")
        for port in (4999, 5000, 5001, 5002, 6000):
            board.wire.send(board.peer.udp(board.linux, port, bytes(58)))
        board.peer.ping(board.linux, timeout=TIMEOUT)
        check("bad_calls_counted", "rules_counted", "quarantine", "running")

        start("hold")
        check("upload_zeros", "refused", "lost_rules", "upload_part")
        start("fault")
        check("upload_rest", "installed")
        start("leave")
        check("trial")
        board.console.expect(PRINTS.format(5), TIMEOUT)
        start("confirm")
        check("confirmed")
