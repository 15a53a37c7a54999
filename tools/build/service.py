# SPDX-License-Identifier: BSD-3-Clause
"""Build a folder of C files into the image of a sandboxed service."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from build import pins
from build.cache import Input, cached, workspace
from build.paths import CHECKOUT
from build.sources import source_tree
from build.step import CROSS_COMPILE, JOBS, BuildError, Step, say
from build.trees import files_under, mirror, write_if_changed
from cna.config import Config, c_header

# The one service that runs in EL3. Every other is sandboxed.
LINKED = "echo"
AGENT = "agent"
MAKE = ("make", "-f", "sdk/Makefile", f"CROSS_COMPILE={CROSS_COMPILE}")
# A service gets a tree by naming its variable in service.mk.
UPSTREAM = {"LWIP_DIR": ("lwip", pins.LWIP), "MBEDTLS_DIR": ("mbedtls", pins.MBED_TLS)}
# Make skips hidden files, such as an editor's.
SOURCE_NAME = re.compile(r"[\w.-]+|\..*")
WARNING = re.compile(r"^service/.*\bwarning: .*", re.MULTILINE)
SIZE_SYMBOL = re.compile(r"^([0-9a-f]+) A (CNA_SERVICE_\w+_SIZE)$", re.MULTILINE)


def find(service: str | Path, apps: Path = CHECKOUT / "apps") -> Path:
    """The folder that SERVICE= means: a name under apps/, or else a path."""
    names = sorted(path.name for path in apps.glob("*") if path.is_dir())
    if service in names:
        return (apps / service).resolve()
    folder = Path(service)
    if folder.parts[:1] == ("~",):
        folder = folder.expanduser()
    is_name = isinstance(service, str) and "/" not in service
    if is_name or not folder.is_dir():
        raise BuildError(
            f"there is no service {str(service)!r}: "
            f"name one of {', '.join(names)}, or give the path of a folder"
        )
    if not any(folder.glob("*.[cS]")) and not (folder / "service.mk").exists():
        raise BuildError(f"there is no service in {folder}: it has no C file")
    for source in folder.glob("*.[cS]"):
        if not SOURCE_NAME.fullmatch(source.name):
            raise BuildError(
                f"{source}: make cannot build a file with that name. "
                "Use letters, digits, '_', '-' and '.'."
            )
    return folder.resolve()


def build(config: Config, folder: Path, source_root: Path = CHECKOUT) -> Path:
    """A folder with service.bin, service.elf and cna_service_layout.h."""

    def produce(step: Step) -> None:
        with laid_out(config, folder, source_root) as tree:
            output = step.run([*MAKE, "-s", f"-j{JOBS}"], cwd=tree)
            for warning in WARNING.findall(output):
                say(warning)
            for name in ("service.bin", "service.elf"):
                shutil.copy(tree / "out" / name, step.out)
        symbols = step.run([f"{CROSS_COMPILE}nm", "--extern-only", "service.elf"])
        header = _layout_header(symbols, (step.out / "service.bin").read_bytes())
        (step.out / "cna_service_layout.h").write_text(header)

    key: list[Input] = [
        Path(__file__),
        c_header(config),
        *our_folders(folder, source_root).values(),
        *_upstream_trees(folder).values(),
    ]
    return cached("service", key, produce)


def laid_out(
    config: Config, folder: Path, source_root: Path
) -> AbstractContextManager[Path]:
    """Lock a tree that is ready for MAKE."""
    ours, upstream = our_folders(folder, source_root), _upstream_trees(folder)
    return build_tree("service", ours, upstream, c_header(config))


@contextmanager
def build_tree(
    name: str, ours: Mapping[str, Path], upstream: Mapping[str, Path], header: str
) -> Iterator[Path]:
    """Lock a tree with copies of our folders, links upstream, and cna_config.h."""

    def link(tree: Path) -> None:
        for place, target in upstream.items():
            (tree / place).symlink_to(target)

    # Make's dependency files go stale when a source moves.
    names = [str(file) for path in ours.values() for file in files_under(path)]
    with workspace(name, [*upstream.values(), *names], link) as tree:
        for place, source in ours.items():
            mirror(source, tree / place)
        write_if_changed(tree / "generated/cna_config.h", header)
        yield tree


def our_folders(folder: Path, source_root: Path) -> Mapping[str, Path]:
    return {
        "service": folder,
        "sdk": CHECKOUT / "sdk",
        "echo": CHECKOUT / "apps/echo",
        "interface": source_root / "services/include",
    }


def _upstream_trees(folder: Path) -> Mapping[str, Path]:
    trees = {
        "tf-a": source_tree(pins.TF_A),
        "newlib": (source_tree(pins.NEWLIB) / pins.NEWLIB_MEMCPY).parent,
    }
    settings = folder / "service.mk"
    text = settings.read_text(errors="replace") if settings.exists() else ""
    for variable, (place, pin) in UPSTREAM.items():
        if variable in text:
            trees[place] = source_tree(pin)
    return trees


def _layout_header(symbols: str, image: bytes) -> str:
    lines = [f"/* Generated for the image {hashlib.sha256(image).hexdigest()}. */"]
    for value, name in SIZE_SYMBOL.findall(symbols):
        lines.append(f"#define {name} {int(value, 16):#x}U")
    return "\n".join(lines) + "\n"
