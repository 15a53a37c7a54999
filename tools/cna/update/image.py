# SPDX-License-Identifier: BSD-3-Clause
"""An image's file, and what it shows without the device's keys.

These checks spare a device a needless reset. The device trusts none of them.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from cna import fdt, firmware_image, fit, fit_checks, image_keys
from cna.config import slot
from cna.documents import Document, optional
from cna.errors import CnaError, FileError
from cna.output import counted
from cna.update.state import FIRMWARE, LINUX, UpdateState

# BL31 follows.
HEAD_BYTES = 256
NO_STORE = (
    "it has no store, so the device would lose its stored policy, revocations "
    "and claim. It needs agent.store = true, without agent.development_key"
)


@dataclass(frozen=True)
class Image:
    """A Linux."""

    kind: ClassVar = LINUX
    noun: ClassVar = "image"
    route: ClassVar = "/v1/image"

    description: fit.Description
    data: bytes = field(repr=False)

    @property
    def sha256(self) -> str:
        return self.description.sha256

    def flaw_as_a_release(self) -> str | None:
        described = self.description
        if not described.key_names:
            return "it is unsigned. `cna image build` signs one."
        if described.board is None or described.security_version is None:
            return "it lacks a board or a security version. Use `cna image build`."
        return None

    def objection_of(
        self, device: UpdateState, status: Document | None = None
    ) -> str | None:
        """Why that device would refuse it."""
        return _misfit(self, device) or image_keys.objection_of(
            status or {}, self.description.key_names
        )


@dataclass(frozen=True)
class Firmware:
    kind: ClassVar = FIRMWARE
    noun: ClassVar = "firmware"
    route: ClassVar = "/v1/firmware"

    description: firmware_image.Description
    data: bytes = field(repr=False)

    @property
    def sha256(self) -> str:
        return self.description.sha256

    @property
    def trial_seconds(self) -> int | None:
        """Its own manifest times its trial."""
        return self._setting("update.trial_seconds")

    @property
    def lacks_a_store(self) -> bool:
        has_public_secret = bool(self._setting("agent.development_secret"))
        return self._setting("agent.store") == 0 or has_public_secret

    def _setting(self, name: str) -> int | None:
        """0 if the manifest lacks it, and None if the manifest cannot be read."""
        with suppress(CnaError, KeyError):
            manifest = fdt.properties(slot.contents(self.data[HEAD_BYTES:]))["/"]
            return int.from_bytes(manifest.get(name, b""), "big")
        return None

    def flaw_as_a_release(self) -> str | None:
        if self.description.key_name is None:
            return "it is unsigned. `cna image firmware` signs one."
        if self.description.key_name in self.description.revokes:
            return "it is malformed: it revokes the key that signed it"
        return None

    def objection_of(self, device: UpdateState, status: Document) -> str | None:
        key, accepted = self.description.key_name, device.firmware.keys
        if misfit := _misfit(self, device):
            return misfit
        if self.lacks_a_store and optional(status, "claim", dict) is not None:
            return NO_STORE
        if key in accepted:
            return None
        return (
            f"its key, {key}, is revoked or unknown to the device, "
            f"which accepts {', '.join(accepted) or 'none'}"
        )


AnyImage = Image | Firmware


def kind_in(path: Path) -> str | None:
    """By its first bytes. None if it is no image, or no file."""
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(len(firmware_image.MAGIC))
            if firmware_image.is_firmware(start):
                return FIRMWARE
            if start.startswith(fdt.MAGIC):
                return LINUX
    return None


def read_image(path: Path) -> Image:
    """A whole FIT, whose parts match their hashes."""
    with _reading(path) as data:
        return _linux(data)


def read_either(path: Path) -> AnyImage:
    """A whole image of either kind, signed or not."""
    with _reading(path) as data:
        if firmware_image.is_firmware(data):
            return Firmware(firmware_image.describe(data), data)
        return _linux(data)


def read_release(path: Path) -> AnyImage:
    """An image that is signed for a board."""
    image = read_either(path)
    if flaw := image.flaw_as_a_release():
        raise FileError(path, flaw)
    return image


def read_installable(path: Path) -> AnyImage:
    """An image that some device could accept, and boot."""
    image = read_release(path)
    if isinstance(image, Image):
        try:
            fit_checks.check_with_updates(image.data)
        except CnaError as error:
            raise FileError(path, str(error)) from error
    return image


def one_of_each_kind(
    paths: Iterable[Path], read: Callable[[Path], AnyImage]
) -> list[AnyImage]:
    images: dict[str, AnyImage] = {}
    for path in paths:
        image = read(path)
        if images.setdefault(image.kind, image) is not image:
            raise FileError(
                path, f"it is a second {image.kind} image. Give one of each kind."
            )
    return list(images.values())


@contextmanager
def _reading(path: Path) -> Iterator[bytes]:
    """The file's bytes. An error about them gets its name."""
    try:
        with path.open("rb") as file:
            data = file.read(fit.MAX_BYTES + 1)
        yield data
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    except CnaError as error:
        raise FileError(path, str(error)) from error


def _linux(data: bytes) -> Image:
    if len(data) > fit.MAX_BYTES:
        raise CnaError(f"it is oversized: a slot holds {fit.MAX_BYTES >> 20} MiB")
    if not data.startswith(fdt.MAGIC):
        raise CnaError(
            "it is not a FIT, from `cna image build`, "
            "nor a firmware image, from `cna image firmware`"
        )
    image = Image(fit.describe(data), data)
    if extra := len(data) - fdt.total_size(data):
        raise CnaError(f"it has {counted(extra, 'byte')} past the end of its FIT")
    fit_checks.check_hashes(data)
    return image


def _misfit(image: AnyImage, device: UpdateState) -> str | None:
    board, version = image.description.board, image.description.security_version
    minimum = device.banks[image.kind].minimum_version
    if device.board and board != device.board:
        return f"it is for the board {board}, and the device is {device.board}"
    if (version or 0) < minimum:
        return (
            f"it is older than the device accepts: its security version is "
            f"{version}, and the minimum is {minimum}"
        )
    return None
