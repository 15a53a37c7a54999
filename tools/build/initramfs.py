# SPDX-License-Identifier: BSD-3-Clause
"""Linux's root file system in the lab: rootfs/, a few programs and the driver."""

import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile

from build import binaries, linux, pktgen
from build.cache import cached
from build.debian.kernel import DebianKernel
from build.module import cna_module, store_helper
from build.step import Step
from cna.config import Config
from cna.config.values import DEVICE

Files = Mapping[str, bytes]

ROOTFS = Path(__file__).with_name("rootfs")
PROGRAMS = {
    "busybox-static": "bin/busybox",
    "ethtool": "sbin/ethtool",
    "iperf3": "usr/bin/iperf3",
    "kexec-tools": "sbin/kexec",
}
FOLDERS = ("dev", "proc", "root", "run", "sys", "tmp", "usr/sbin", "var/run")
STORE_HELPER = "usr/sbin/cna-store"
MODULES = "lib/modules/lab"


def build(
    output: Path,
    config: Config,
    *,
    patched_driver: bool = True,
    load_driver: bool = True,
    module: bool = False,
    kernel: DebianKernel | None = None,
    modules: Sequence[str] = (),
    ipv6: bool = False,
    files: Files | None = None,
) -> Path:
    """Write an uncompressed initramfs. `files` maps absolute paths to contents.

    It is for the lab's kernel, or for Debian's `kernel` and those of its `modules`.
    """
    settings = {
        "DRIVER": "cna" if module else "fec",
        "LINUX_MAC": "" if config.linux.mac == DEVICE else config.linux.mac,
        "LINUX_ADDRESS": f"{config.linux.ip}/{config.lab.prefix_length}",
        "LOAD_DRIVER": str(int(load_driver)),
        "DISABLE_IPV6": str(int(not ipv6)),
    }
    lab_conf = "".join(f"{k}={shlex.quote(v)}\n" for k, v in settings.items())
    own_files: Files = {
        "/etc/lab.conf": lab_conf.encode(),
        f"/{STORE_HELPER}": (store_helper() / STORE_HELPER).read_bytes(),
        **(
            kernel.module_files(modules, [cna_module(kernel)])
            if kernel
            else _modules(patched_driver)
        ),
        **(files or {}),
    }
    # Linux unpacks archives that follow one another, the later over the earlier.
    output.write_bytes(common_archive().read_bytes() + _archive_of(own_files))
    return output


def common_archive() -> Path:
    """The part that is the same for every board."""
    packages = binaries.arm64_packages(list(PROGRAMS))
    generator = pktgen.build_board()

    def produce(step: Step) -> None:
        root = step.out / "root"
        for program in PROGRAMS.values():
            _copy_with_libraries(packages, program, root)
        shutil.copytree(ROOTFS, root, dirs_exist_ok=True)
        shutil.copy(generator, root / "usr/bin/pktgen")
        for folder in FOLDERS:
            (root / folder).mkdir(parents=True, exist_ok=True)
        (root / "bin/sh").symlink_to("busybox")
        (root / "etc/passwd").write_text("root:x:0:0:root:/root:/bin/sh\n")
        (step.out / "common.cpio").write_bytes(_archive(root))
        shutil.rmtree(root)

    inputs = [packages, generator, ROOTFS, Path(__file__)]
    return cached("initramfs", inputs, produce) / "common.cpio"


def _modules(patched_driver: bool) -> Files:
    found = {file.name: file for file in linux.kernel_build().glob("modules/*.ko")}
    found["fec.ko"] = linux.fec_module(patched_driver)
    found["cna.ko"] = cna_module()
    index = "".join(f"{name}:\n" for name in sorted(found))
    return {
        f"/{MODULES}/modules.dep": index.encode(),
        **{f"/{MODULES}/{name}": file.read_bytes() for name, file in found.items()},
    }


def _copy_with_libraries(packages: Path, name: str, root: Path) -> None:
    """Libraries all go in /lib, where the program loader is, and looks."""
    source = packages / name
    copy = root / ("lib/" + source.name if ".so" in source.name else name)
    if copy.exists():
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, copy)
    for library in _needed_libraries(source):
        found = next(packages.glob(f"**/aarch64-linux-gnu/{library}"))
        _copy_with_libraries(packages, str(found.relative_to(packages)), root)


def _needed_libraries(program: Path) -> list[str]:
    with program.open("rb") as file:
        dynamic = ELFFile(file).get_section_by_name(".dynamic")
        if not isinstance(dynamic, DynamicSection):
            return []
        tags = dynamic.iter_tags("DT_NEEDED")
        return [tag.needed for tag in tags]  # type: ignore[attr-defined]


def _archive_of(files: Files) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            staged = Path(folder, Path(name).relative_to("/"))
            staged.parent.mkdir(parents=True, exist_ok=True)
            staged.write_bytes(content)
            staged.chmod(0o755)
        return _archive(Path(folder))


def _archive(root: Path) -> bytes:
    names = sorted(bytes(path.relative_to(root)) for path in root.rglob("*"))
    return subprocess.run(
        ["cpio", "--create", "--format=newc", "--null", "--owner=0:0", "--quiet"],
        input=b"\0".join(names) + b"\0",
        cwd=root,
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
