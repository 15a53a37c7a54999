# SPDX-License-Identifier: BSD-3-Clause
"""The services that a firmware can be built with."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from build.cache import workspace
from build.paths import CHECKOUT
from build.step import BuildError
from build.trees import files_under, mirror, write_if_changed

# The one service that runs in EL3. Every other is sandboxed.
LINKED = "echo"
AGENT = "agent"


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
    return folder.resolve()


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
