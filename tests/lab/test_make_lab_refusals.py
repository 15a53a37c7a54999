# SPDX-License-Identifier: BSD-3-Clause
"""What `make lab` cannot obey is refused with the reason, before any long build."""

import os
import shlex

import pytest
from outside import CHECKOUT, cna, write_config

from build import cache
from build.image import LAB_ROOT_SIZE
from build.step import BuildError
from cna import config, pki
from cna.errors import CnaError
from lab import provisioning, serve

REFUSALS = {
    "--system=fedora": "SYSTEM is busybox or debian",
    "--updates=yes": "UPDATES is 0 or 1",
    "--closed=yes": "CLOSED is 0 or 1",
    "--fleet=2": "FLEET is 0 or 1",
    "--serial=4294967296": "SERIAL is from 0 to 4294967295",
    "--fleet=1 --service=echo": "FLEET=1 needs SERVICE=agent",
    "--fleet=1 --ca=ca": "own key, which is public",
    "--closed=1 --ca=ca": "own key, which is public",
    "--cores=5": "CORES is from 1 to 4",
    "--forward=ssh": "'ssh' is none",
    "--forward=22,65536": "'65536' is none",
    "--updates=1 --service=echo": "UPDATES=1 needs a sandboxed SERVICE",
    "--key=site.key --service=echo": "KEY needs a sandboxed SERVICE",
    "--key=site.key --updates=0": "leave out KEY",
    "--key=site.pub": "KEY: .*not a private key",
    "--updates=1 --security-version=-1": "SECURITY_VERSION is from 0",
    "--service=agent --security-version=2": "needs UPDATES=1 or KEY",
    "--config=own.toml --service=agent": "give KEY=FILE.* or FIT=FILE",
    "--config=own.toml --updates=1": "give KEY=FILE.* or FIT=FILE",
    "--config=own.toml --updates=0": "UPDATES=0, but own.toml sets",
    "--config=own.toml --key=other.key": "not one of update.public_key's keys",
    "--spl=yes": "SPL is 0 or 1",
    "--firmware-updates=yes": "FIRMWARE_UPDATES is 0 or 1",
    "--firmware-updates=1 --service=echo": "FIRMWARE_UPDATES=1 needs SERVICE=agent",
    "--firmware-updates=1 --updates=0": "leave out UPDATES=0",
    "--firmware-updates=1 --spl=0": "leave out SPL=0",
    "--firmware-updates=1 --config=dogless.toml": "needs lockdown.watchdog_seconds",
    "--config=both/own.toml --service=agent --spl=0": "SPL=0, but both/own.toml sets",
    "--config=both/own.toml --service=agent --firmware-updates=0": "UPDATES=0, but",
    "--config=both/own.toml": "firmware_key, which needs SERVICE=agent",
    "--ca=ca --service=echo": "CA needs SERVICE=agent",
    "--ca=ca/ca.pem": "not a folder with ca.pem and ca.key",
    "--ca=ca --config=full/own.toml": "has 4 CAs, and no more fit",
    "--system=debian --kernel=text": "leave out KERNEL",
    "--system=debian --rootfs=text": "leave out ROOTFS",
    "--system=busybox --initramfs=text": "leave out INITRAMFS",
    "--fit=text --bootargs=quiet": "leave out BOOTARGS",
    "--fit=text": "FIT: cannot use text",
    "--fit=text --updates=1": "FIT: cannot use text",
    "--kernel=text": "KERNEL needs INITRAMFS or ROOTFS",
    "--kernel=text --initramfs=text": "text is not .*arm64",
    "--initramfs=absent": "cannot read the initramfs",
    "--dtb=text": "text is not .*device tree",
    f"--bootargs={'x' * 2001}": "up to 2000 bytes",
    "--rootfs=ca": "is not a file",
    "--rootfs=huge": "but the root partition holds",
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    cna("ca", "create", "ca", cwd=folder)
    cna("image", "key", "site", cwd=folder)
    cna("image", "key", "other", cwd=folder)
    write_config(folder, update='public_key = "site.pub"')
    (folder / "both").mkdir()
    keys = 'public_key = "../site.pub"\nfirmware_key = "../other.pub"'
    write_config(folder / "both", update=keys)
    text = (CHECKOUT / "cna.toml").read_text()
    (folder / "dogless.toml").write_text(text.replace("\nwatchdog_seconds", "\n#"))
    cas = [pki.create_ca(folder / "full" / name).read_text() for name in "abcd"]
    (folder / "full/cas.pem").write_text("".join(cas))
    write_config(folder / "full", agent='operator_ca = "cas.pem"')
    (folder / "text").write_text("Not what it should be.\n" * 10)
    (folder / "huge").touch()
    os.truncate(folder / "huge", LAB_ROOT_SIZE + 1)
    return folder


@pytest.fixture
def lab(files, tmp_path, monkeypatch):
    """Runs the lab on an empty cache, in which it may make only its own keys."""
    produce = cache._produce

    def only_keys(name, *rest):
        assert name.startswith("lab-"), f"{name} is built before the refusal"
        return produce(name, *rest)

    def run(options):
        monkeypatch.setattr("sys.argv", ["lab", f"--dir={tmp_path}/d", *options])
        serve.main()

    monkeypatch.chdir(files)
    monkeypatch.setenv("CNA_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CNA_CONFIG", raising=False)
    monkeypatch.setattr(cache, "_produce", only_keys)
    return run


@pytest.mark.parametrize("options", REFUSALS, ids=lambda options: options[:50])
def test_it_is_refused(lab, options):
    with pytest.raises((CnaError, BuildError), match=REFUSALS[options]):
        lab(shlex.split(options))


def test_a_ca_that_gives_way_to_the_labs_is_not_dropped_in_silence(files, capsys):
    full = config.load(files / "full/own.toml")
    trusted = provisioning.provision(full).config.agent.operator_ca
    assert trusted[1:] == full.agent.operator_ca[:3]
    assert "takes the place of the last" in capsys.readouterr().err


def test_a_series_for_a_kernel_that_is_not_built_is_refused(lab, monkeypatch):
    monkeypatch.setenv("CNA_LINUX", "6.12")
    with pytest.raises(CnaError, match="LINUX chooses the lab's kernel"):
        lab(["--system=debian"])
