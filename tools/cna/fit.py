# SPDX-License-Identifier: BSD-3-Clause
"""Build, sign and describe a boot slot's FIT: docs/reference/formats.md."""

import gzip
import hashlib
import io
import os
import re
import subprocess
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives.asymmetric import rsa

from cna import boot, fdt, firmware_image, kernel_image, linux_tree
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

_INITRAMFS_CHECKED_BYTES = 1 << 30
# What a configuration calls each image.
_ROLES = {"kernel": "kernel", "initramfs": "ramdisk", "fdt": "fdt"}
# In place of the time of the build, so that equal inputs give equal images.
_TIMESTAMP = "1736208000"


@dataclass(frozen=True)
class Linux:
    """All that a boot slot holds. Without `bootargs`, the device tree's stand.

    The kernel is an Image or an Image.gz.
    """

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
    compressed_kernel: bool = False


def build(linux: Linux, mkimage: Path | str, release: Release | None = None) -> bytes:
    """The FIT. Raises CnaError for an input that the device would refuse.

    A plain kernel is compressed only if the image would not fit otherwise.
    """
    if release:
        _check_release(release)
    parts = read_parts(linux, release.board if release else DEFAULT_BOARD)
    image = _assemble(parts, linux.bootargs, mkimage, release)
    if len(image) > MAX_BYTES:
        image = _assemble(_compressed(parts), linux.bootargs, mkimage, release)
    _check_size(len(image))
    if release and release.key and not describe(image).key_names:
        raise CnaError(f"{mkimage} did not sign the image: it lacks FIT signatures")
    return image


def describe(image: bytes) -> Description:
    """Raises CnaError if it is not a whole FIT."""
    if firmware_image.is_firmware(image):
        raise CnaError("it is a firmware image, not a Linux's FIT")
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
        compressed_kernel=any(
            node.get("type", b"").startswith(b"kernel")
            and node.get("compression", b"none\0") != b"none\0"
            for node in nodes.values()
        ),
    )


def socs_of(board: str) -> tuple[str, ...]:
    """Another name may be that of a product on the firmware's other platform."""
    if board == DEFAULT_BOARD:
        return (linux_tree.IMX8MQ,)
    return (linux_tree.IMX8MQ, linux_tree.IMX8MP)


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
            f"the compressed kernel, device tree and initramfs take {size} bytes, "
            f"but a boot slot holds {MAX_BYTES >> 20} MiB. Compress the initramfs, "
            "or move its modules to the root file system."
        )


def read_parts(linux: Linux, board: str = DEFAULT_BOARD) -> dict[str, bytes]:
    """Raises CnaError, naming the file, for a part that cannot work."""
    parts = {"kernel": read_kernel(linux.kernel)}
    if linux.initramfs:
        parts["initramfs"] = _read_initramfs(linux.initramfs)
    parts["fdt"] = read_dtb(linux.dtb, board)
    if linux.bootargs is not None:
        check_bootargs(linux.bootargs)
    else:
        with _about(linux.dtb):
            linux_tree.check_bootargs(parts["fdt"])
    if sum(map(len, parts.values())) > MAX_BYTES:
        parts = _compressed(parts)
    _check_size(sum(map(len, parts.values())))
    return parts


def read_kernel(path: Path) -> bytes:
    kernel = _read(path, "the kernel", kernel_image.MAX_BYTES)
    with _about(path):
        plain = kernel_image.unpack(kernel) if kernel_image.is_gzip(kernel) else kernel
        kernel_image.check_place(KERNEL_ADDRESS, kernel_image.memory_size(plain))
    return kernel


def _read_initramfs(path: Path) -> bytes:
    archive = _read(path, "the initramfs", MAX_BYTES)
    try:
        # Linux also takes other formats, alone or after a gzip stream.
        with suppress(gzip.BadGzipFile):
            gzip.GzipFile(fileobj=io.BytesIO(archive)).seek(_INITRAMFS_CHECKED_BYTES)
    except (EOFError, zlib.error) as error:
        raise CnaError(f"{path} has a truncated or damaged gzip stream") from error
    return archive


def read_dtb(path: Path, board: str = DEFAULT_BOARD) -> bytes:
    tree = _read(path, "the device tree", MAX_BYTES)
    with _about(path):
        linux_tree.check(tree, socs_of(board))
    return tree


def check_bootargs(bootargs: str) -> None:
    if len(os.fsencode(bootargs)) > MAX_BOOTARGS_BYTES or "\0" in bootargs:
        raise CnaError(
            f"the kernel's command line is text of up to {MAX_BOOTARGS_BYTES} bytes"
        )


@contextmanager
def _about(file: Path) -> Iterator[None]:
    try:
        yield
    except CnaError as error:
        raise CnaError(f"{file} {error}") from error


def _read(path: Path, what: str, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise CnaError(f"cannot read {what}, {path}: {error.strerror}") from error
    if not content:
        raise CnaError(f"{what}, {path}, is empty")
    if firmware_image.is_firmware(content):
        raise CnaError(f"{what}, {path}, is a firmware image, and no part of a Linux")
    # A vmlinux is often too large, but that is not what is wrong with it.
    if len(content) > limit and not content.startswith(kernel_image.ELF_MAGIC):
        raise CnaError(f"{what}, {path}, is larger than {limit >> 20} MiB")
    return content


def _compressed(parts: dict[str, bytes]) -> dict[str, bytes]:
    if kernel_image.is_gzip(parts["kernel"]):
        return parts
    return {**parts, "kernel": kernel_image.compress(parts["kernel"])}


def _assemble(
    parts: dict[str, bytes],
    bootargs: str | None,
    mkimage: Path | str,
    release: Release | None,
) -> bytes:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, content in parts.items():
            (folder / name).write_bytes(content)
        if bootargs is not None:
            _set_bootargs(folder, bootargs)
        (folder / "image.its").write_text(_source(parts, release))
        _run_mkimage(mkimage, folder, release.key if release else None)
        return fdt.trimmed((folder / "image.fit").read_bytes())


def _set_bootargs(folder: Path, bootargs: str) -> None:
    """In the device tree and not in U-Boot's environment, so that it is signed."""
    setting = ["fdt", "/chosen", "bootargs", bootargs]
    _run(["fdtput", "--auto-path", "--type=s", "--", *setting], folder)


def _source(parts: dict[str, bytes], release: Release | None) -> str:
    kinds = {
        "kernel": 'type = "kernel"; os = "linux";'
        f" load = <{KERNEL_ADDRESS:#x}>; entry = <{KERNEL_ADDRESS:#x}>;",
        "initramfs": 'type = "ramdisk"; os = "linux";',
        "fdt": 'type = "flat_dt";',
    }
    packing = {"kernel": "gzip"} if kernel_image.is_gzip(parts["kernel"]) else {}
    images = "".join(
        f'{name} {{ description = "{name}"; data = /incbin/("{name}"); {kinds[name]}'
        f' arch = "arm64"; compression = "{packing.get(name, "none")}";'
        ' hash { algo = "sha256"; }; };\n'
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
