# SPDX-License-Identifier: BSD-3-Clause
"""Debian on the emulated board, with examples/verified-root, ssh and RAUC."""

import http.client
import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from build import debian_system, releases
from build.debian.kernel import kernel
from build.image import LAB_USER_AREA, layout
from build.image.fit import linux_fit
from build.paths import CHECKOUT
from build.step import build_environment
from build.system import load_config
from lab.board import Board
from lab.bundle_server import BundleServer
from lab.segment import Segment
from lab.tcp_host import TcpHost

pytestmark = pytest.mark.long

PATIENCE = 1800
SSH, HTTP = 22, 80
PLANTED = "/etc/intruder"
HALVES = {"A": 0, "B": debian_system.SLOT_MIB * layout.MIB}
SYSTEMD_STARTS = "systemd[1]"
REFUSED = "verified-root: no bundle was installed"


class Site(TcpHost):
    """A network with DHCP, the bundles' server, and an operator who has ssh."""

    def __init__(self, board, server):
        served = {HTTP: server.port}
        super().__init__(board.wire, board.segment, [SSH, HTTP], served, dhcp=True)

    def ssh_command(self, command):
        ip, port = self.address(SSH)
        options = ["-F", "none", "-i", str(debian_system.ssh_key()), "-p", str(port)]
        options += ["-oBatchMode=yes", "-oIdentitiesOnly=yes", "-oLogLevel=error"]
        options += ["-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null"]
        return ["ssh", *options, "-oConnectTimeout=60", f"root@{ip}", command]

    def ssh(self, command, stdin=b""):
        return run(self.ssh_command(command), stdin)


def run(command, stdin=b""):
    done = subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        env=build_environment(),
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.decode().strip()


@pytest.fixture(scope="module")
def config():
    return load_config()


@pytest.fixture
def server():
    with BundleServer() as server:
        yield server


@pytest.fixture
def url(config):
    return f"http://{Segment.of(config).service_ip()}"


@pytest.fixture(scope="module")
def other(config):
    """A whole release of its own, which would boot if it were let."""
    return debian_system.system(config, files={PLANTED: b"another root\n"})


@contextmanager
def powered(linux, rootfs, server, cores=1, **arguments):
    """With more cores than the host has free, the emulator is several times slower."""
    with Board(
        system=linux, rootfs=rootfs, cores=cores, wait=False, **arguments
    ) as board:
        try:
            with closing(Site(board, server)) as site:
                yield board, site
        finally:
            print(board.console.text(), board.stderr())
        assert not board.kernel_warnings()


def root_hash(system):
    return system.bundle.stem


def assert_runs(system, board, site, since=0):
    ending = r"lab: shell ready|verified-root: stopped|(?s:Starting kernel.*BL31)"
    seen = board.console.expect(ending, PATIENCE, since)[0]
    assert seen == "lab: shell ready", board.get_switch("/machine", "last-reset")
    state = board.run("systemctl is-system-running --wait", PATIENCE, check=False)
    assert state.output == "running\n", board.run("systemctl --failed").output
    board.peer.ping(board.linux, timeout=PATIENCE)
    assert site.ssh("findmnt -no SOURCE,FSTYPE /") == "/dev/mapper/root ext4"
    uuid = site.ssh("cat /sys/dev/block/$(mountpoint -d /)/dm/uuid")
    assert uuid.startswith("CRYPT-VERITY-")
    assert f"has the root {root_hash(system)}" in board.console.text(since)
    assert PLANTED.removeprefix("/etc/") not in site.ssh("ls /etc").split()


def planted_in(board, half):
    """What the host's debugfs finds on the eMMC."""
    offset = LAB_USER_AREA + layout.ROOT.offset + HALVES[half]
    return run(["debugfs", "-R", f"cat {PLANTED}", f"{board.emmc}?offset={offset}"])


def holds(board, half, system):
    image = system.rootfs.read_bytes()
    with board.emmc.open("rb") as emmc:
        emmc.seek(LAB_USER_AREA + layout.ROOT.offset + HALVES[half])
        return emmc.read(len(image)) == image


def forged_partition_table(board, folder):
    """No boot slots, and the intruder's file systems as `root` and as /srv."""
    disk = folder / "disk"
    with disk.open("wb") as file:
        file.truncate(board.emmc.stat().st_size - LAB_USER_AREA)
    a, b = ((layout.ROOT.offset + half) // layout.SECTOR for half in HALVES.values())
    table = (
        f"label: gpt\nstart={a}, size={b - a}, name=root, type={layout.ROOT.type}\n"
        f"start={b}, type=3b8f8425-20e0-4f3b-907f-1a25a76f98e8\n"
    )
    run(["sfdisk", "--no-reread", "--no-tell-kernel", disk], table.encode())
    with disk.open("rb") as file:
        return file.read(34 * layout.SECTOR)


def test_debian_boots_with_no_failed_unit_and_answers_ssh(config, server, url):
    system = debian_system.system(config, bundle_url=url)
    with powered(system.linux, system.rootfs, server, cores=4) as (board, site):
        assert_runs(system, board, site)
        assert site.ssh("uname -r") == kernel().release
        assert site.ssh("cat /proc/cmdline") == "console=ttymxc0,115200"
        assert site.ssh(". /etc/os-release; echo $VERSION_CODENAME") == "trixie"
        driver = site.ssh("readlink -f /sys/class/net/eth0/device/driver/module")
        assert driver == "/sys/module/cna"
        # So it was udev that loaded the driver, and not the initramfs.
        assert "fetching" not in board.console.text()
        # This firmware has no store.
        assert site.ssh("systemctl show -P ConditionResult cna-store") == "no"
        assert board.run("touch /etc/new", check=False).status != 0
        assert board.start("echo a job").wait().output == "a job\n"
        with closing(http.client.HTTPConnection(*site.address(HTTP))) as browser:
            browser.request("GET", "/")
            assert b"Debian under CNA" in browser.getresponse().read()
        board.assert_trusted_answers()


def test_a_recovery_ends_with_a_root_that_lacks_the_planted_file(
    config, server, url, tmp_path
):
    system = debian_system.system(config, bundle_url=url, dhcp=True)
    server.offer(system.bundle)
    image = tmp_path / "new.fit"
    image.write_bytes(linux_fit(system.linux, releases.release(security_version=2)))
    arguments = {"service": "agent", "updates": True}
    arguments["settings"] = {"update.trial_seconds": PATIENCE}
    with powered(system.linux, system.rootfs, server, **arguments) as (board, site):
        if board.agent.wait(PATIENCE)["quarantine"]["enabled"]:
            board.agent.release()
        assert_runs(system, board, site)
        assert board.agent.release()["stored"], site.ssh("journalctl -u cna-store")

        size = system.rootfs.stat().st_size
        # In both halves, so that the update finds the file whichever it takes.
        site.ssh(
            f"""set -e
            dd of=/dev/mmcblk0 conv=fsync
            head -c {size} /dev/mapper/slot-A >/dev/mapper/slot-B
            mkdir /tmp/half
            for half in B A; do
                mount -o loop /dev/mapper/slot-$half /tmp/half
                echo I am still here >/tmp/half{PLANTED}
                umount /tmp/half
            done
            sync""",
            stdin=forged_partition_table(board, tmp_path),
        )
        assert [planted_in(board, half) for half in HALVES] == ["I am still here"] * 2

        recovered = board.agent.cna("recover")
        assert recovered.returncode == 0, recovered.stderr
        start = board.console.mark()
        check = shlex.join(site.ssh_command("systemctl is-system-running"))
        agent = board.agent
        words = [sys.executable, "-m", "cna", "update", image, agent.url, "--release"]
        words += ["--ca", agent.ca, "--cert", agent.cert, "--key", agent.key]
        words += [f"--check={check}", f"--wait={PATIENCE}s", "--timeout=300"]
        variables = {"PYTHONPATH": CHECKOUT / "tools", "XDG_STATE_HOME": tmp_path}
        subprocess.run(words, env=os.environ | variables, check=True)

        trial = board.console.text(start)
        assert trial.index("slot B fails the check") < trial.index(SYSTEMD_STARTS)
        confirmed = board.console.expect(
            r"(?s)Starting kernel.*?(Starting kernel)", PATIENCE, start
        )
        since = start + len(confirmed.string[: confirmed.start(1)].encode())
        assert_runs(system, board, site, since)
        assert "fetching" not in board.console.text(since)
        update = board.agent.call("GET", "/v1/update")
        assert (update["state"], update["running_slot"]) == ("running", "b")
        assert update["minimum_version"] == 2
        assert planted_in(board, "B") == ""
        assert holds(board, "B", system)
        mounted = json.loads(site.ssh("findmnt --json --list --real"))["filesystems"]
        assert [each["target"] for each in mounted] == ["/"]


def test_only_the_images_own_bundle_is_installed(config, server, url, other, tmp_path):
    system = debian_system.system(config, bundle_url=url)
    altered = bytearray(system.bundle.read_bytes())
    # The signature ends the bundle, but for its length.
    altered[-16] ^= 1
    (tmp_path / "bad-signature").write_bytes(altered)
    altered[-16] ^= 1
    altered[len(altered) // 2] ^= 1
    (tmp_path / "bad-content").write_bytes(altered)

    with powered(system.linux, other.rootfs, server) as (board, site):
        # U-Boot has read the partition table, and Linux is to find none.
        board.console.expect("Starting kernel", PATIENCE)
        with board.emmc.open("r+b") as emmc:
            for place in (LAB_USER_AREA, board.emmc.stat().st_size - layout.MIB):
                emmc.seek(place)
                emmc.write(bytes(layout.MIB))

        def refuses(bundle, reason):
            server.offer(bundle, system.bundle.name)
            start = board.console.mark()
            board.console.expect(f"(?s){reason}.*{REFUSED}", PATIENCE, start)

        board.console.expect(REFUSED, PATIENCE)
        assert "mmcblk0: p1" not in board.console.text()
        refuses(other.bundle, "verification failed: Verify error: self-signed")
        refuses(tmp_path / "bad-signature", "verification failed: (?!Verify error)")
        assert holds(board, "A", other)
        refuses(tmp_path / "bad-content", "verity: .* is corrupted")
        # Only the attempt that wrote to the eMMC makes the next one wait longer.
        board.console.expect("trying again in 20 s", PATIENCE)
        assert board.console.text().count("trying again in 10 s") >= 3
        assert SYSTEMD_STARTS not in board.console.text()

        server.offer(system.bundle)
        assert_runs(system, board, site)
        assert board.console.text().count("Starting kernel") == 1
        assert holds(board, "A", system)


def test_a_well_signed_bundle_of_the_wrong_root_is_never_run(
    config, server, url, other, tmp_path
):
    """As for a fleet that signs all its bundles with one key."""
    system = debian_system.system(config, bundle_url=url)
    shutil.copy(system.release / "root.conf", tmp_path)
    shutil.copy(other.release / "keyring.pem", tmp_path)
    server.offer(other.bundle, system.bundle.name)
    linux = debian_system.linux_for(tmp_path, config, url)

    with powered(linux, None, server) as (board, _):
        board.console.expect("verified-root: stopped|lab: shell ready", PATIENCE)
        assert holds(board, "A", other)
        assert "slot A still fails the check" in board.console.text()
        assert SYSTEMD_STARTS not in board.console.text()
        board.assert_trusted_answers()
