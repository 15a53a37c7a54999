# SPDX-License-Identifier: BSD-3-Clause
"""Build, sign and describe a boot slot's FIT: docs/reference/formats.md."""

import hashlib
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives.asymmetric import rsa

from cna import boot, fdt
from cna.errors import CnaError
from cna.image_keys import algorithm, key_name
from cna.pki import key_pem

FORMAT_VERSION = 1
MAX_BYTES = boot.IMAGE_MAX
MAX_SECURITY_VERSION = 2**32 - 1
# Linux takes 2,047, and U-Boot adds the slot.
MAX_BOOTARGS_BYTES = 2000
KERNEL_ADDRESS = 0x40400000
DEFAULT_BOARD = "nitrogen8m"
MAX_BOARD_LENGTH = boot.BOARD_NAME_SIZE - 1
BOARD_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9,._+-]{{0,{MAX_BOARD_LENGTH - 1}}}")

# Documentation/arm64/booting.rst in Linux.
_KERNEL_MAGIC = b"ARM\x64"
_KERNEL_MAGIC_OFFSET = 0x38
# What a configuration calls each image.
_ROLES = {"kernel": "kernel", "initramfs": "ramdisk", "fdt": "fdt"}
# In place of the time of the build, so that equal inputs give equal images.
_TIMESTAMP = "1736208000"


@dataclass(frozen=True)
class Linux:
    """All that a boot slot holds. Without `bootargs`, the device tree's stand."""

    kernel: Path
    dtb: Path
    initramfs: Path | None
    bootargs: str | None


@dataclass(frozen=True)
class Release:
    """Who signs an image, and what for. With no key it is left unsigned."""

    key: rsa.RSAPrivateKey | None
    board: str = DEFAULT_BOARD
    security_version: int = 1


@dataclass(frozen=True)
class Description:
    """What an image says of itself. Only the device checks it."""

    sha256: str
    size: int
    board: str | None
    security_version: int | None
    key_names: tuple[str, ...]


def build(linux: Linux, mkimage: Path | str, release: Release | None = None) -> bytes:
    """The FIT. Raises CnaError for an input that the device would refuse."""
    if release:
        _check_release(release)
    parts = read_parts(linux)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, content in parts.items():
            (folder / name).write_bytes(content)
        if linux.bootargs is not None:
            _set_bootargs(folder, linux.bootargs)
        (folder / "image.its").write_text(_source(list(parts), release))
        _run_mkimage(mkimage, folder, release.key if release else None)
        image = fdt.trimmed((folder / "image.fit").read_bytes())
    _check_size(len(image))
    if release and release.key and not describe(image).key_names:
        raise CnaError(f"{mkimage} did not sign the image: it lacks FIT signatures")
    return image


def describe(image: bytes) -> Description:
    """Raises CnaError if it is not a whole FIT."""
    nodes = fdt.properties(image)
    if "/images" not in nodes:
        raise CnaError("it is a device tree, not a FIT")
    board = nodes["/"].get("cna,board")
    version = nodes["/"].get("cna,security-version")
    signatures = [
        node
        for path, node in nodes.items()
        if re.fullmatch(r"/configurations/[^/]+/signature[^/]*", path)
        and "value" in node
    ]
    return Description(
        sha256=hashlib.sha256(image).hexdigest(),
        size=len(image),
        board=None if board is None else _text(board),
        security_version=int.from_bytes(version[:4], "big") if version else None,
        key_names=tuple(_text(node.get("key-name-hint", b"")) for node in signatures),
    )


def check_board(board: str) -> None:
    if not BOARD_NAME.fullmatch(board):
        raise CnaError(
            f"{board!r} is not a board's name: start with a letter or a digit, "
            f"and use up to {MAX_BOARD_LENGTH} of those and , . _ + -"
        )


def _text(value: bytes) -> str:
    return value.partition(b"\0")[0].decode("ascii", errors="replace")


def _check_release(release: Release) -> None:
    check_board(release.board)
    if not 0 <= release.security_version <= MAX_SECURITY_VERSION:
        raise CnaError(f"a security version is from 0 to {MAX_SECURITY_VERSION}")


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise CnaError(
            f"the kernel, device tree and initramfs take {size} bytes, "
            f"but a boot slot holds {MAX_BYTES >> 20} MiB"
        )


def read_parts(linux: Linux) -> dict[str, bytes]:
    parts = {"kernel": _read(linux.kernel, "the kernel")}
    if not parts["kernel"].startswith(_KERNEL_MAGIC, _KERNEL_MAGIC_OFFSET):
        raise CnaError(f"{linux.kernel} is not an uncompressed arm64 Image")
    if linux.initramfs:
        parts["initramfs"] = _read(linux.initramfs, "the initramfs")
    parts["fdt"] = _read(linux.dtb, "the device tree")
    try:
        fdt.properties(parts["fdt"])
    except CnaError as error:
        raise CnaError(f"{linux.dtb} is not a compiled device tree") from error
    _check_size(sum(map(len, parts.values())))
    return parts


def _read(path: Path, what: str) -> bytes:
    try:
        with path.open("rb") as file:
            _check_size(os.fstat(file.fileno()).st_size)
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CnaError(f"cannot read {what}, {path}: {error.strerror}") from error
    if not content:
        raise CnaError(f"{what}, {path}, is empty")
    return content


def _set_bootargs(folder: Path, bootargs: str) -> None:
    """In the device tree and not in U-Boot's environment, so that it is signed."""
    if len(os.fsencode(bootargs)) > MAX_BOOTARGS_BYTES or "\0" in bootargs:
        raise CnaError(
            f"the kernel's command line is text of up to {MAX_BOOTARGS_BYTES} bytes"
        )
    setting = ["fdt", "/chosen", "bootargs", bootargs]
    _run(["fdtput", "--auto-path", "--type=s", "--", *setting], folder)


def _source(parts: Sequence[str], release: Release | None) -> str:
    kinds = {
        "kernel": 'type = "kernel"; os = "linux";'
        f" load = <{KERNEL_ADDRESS:#x}>; entry = <{KERNEL_ADDRESS:#x}>;",
        "initramfs": 'type = "ramdisk"; os = "linux";',
        "fdt": 'type = "flat_dt";',
    }
    images = "".join(
        f'{name} {{ description = "{name}"; data = /incbin/("{name}"); {kinds[name]}'
        ' arch = "arm64"; compression = "none"; hash { algo = "sha256"; }; };\n'
        for name in parts
    )
    references = "".join(f'{_ROLES[name]} = "{name}"; ' for name in parts)
    # A configuration's signature covers the root's properties too.
    claims = signature = ""
    if release:
        claims = (
            f'cna,format-version = <{FORMAT_VERSION}>; cna,board = "{release.board}";'
            f" cna,security-version = <{release.security_version}>;"
        )
    if release and release.key:
        public = release.key.public_key()
        signed = ", ".join(f'"{_ROLES[name]}"' for name in parts)
        signature = (
            f'signature {{ algo = "{algorithm(public)}";'
            f' key-name-hint = "{key_name(public)}"; sign-images = {signed}; }};'
        )
    return f"""/dts-v1/;
        / {{
            description = "Linux"; #address-cells = <1>; {claims}
            images {{ {images} }};
            configurations {{
                default = "linux";
                linux {{ description = "Linux"; {references} {signature} }};
            }};
        }};
    """


def _run_mkimage(
    mkimage: Path | str, folder: Path, key: rsa.RSAPrivateKey | None
) -> None:
    # It runs in the scratch folder.
    program = str(Path(mkimage).absolute()) if os.sep in str(mkimage) else str(mkimage)
    arguments = ["-f", "image.its", "image.fit"]
    if key is None:
        _run([program, *arguments], folder)
        return
    # mkimage takes no passphrase, and the bare key must not reach a disk.
    with os.fdopen(os.memfd_create("key"), "wb", buffering=0) as file:
        file.write(key_pem(key, None))
        key_file = f"/proc/self/fd/{file.fileno()}"
        _run([program, "-G", key_file, *arguments], folder, [file.fileno()])


def _run(command: Sequence[str], folder: Path, files: Sequence[int] = ()) -> None:
    name = Path(command[0]).name
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            env={**os.environ, "SOURCE_DATE_EPOCH": _TIMESTAMP},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            pass_fds=files,
            check=False,
        )
    except OSError as error:
        raise CnaError(
            f"cannot run {name}: {error.strerror}. "
            "Install u-boot-tools and device-tree-compiler."
        ) from error
    if result.returncode != 0:
        raise CnaError(f"{name} failed: {result.stderr.strip()}")
