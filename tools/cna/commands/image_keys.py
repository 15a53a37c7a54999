# SPDX-License-Identifier: BSD-3-Clause
"""`cna image-keys`: the keys that may sign the devices' updates."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from cna import passphrases
from cna.commands import Commands, add_command, add_group, remote
from cna.config.update_keys import public_keys
from cna.documents import Document, check_version, required
from cna.endorsements import Endorsement, is_endorsement
from cna.errors import CnaError, FileError
from cna.files import PUBLIC, check_new, write_new
from cna.fleet.client import Request, ask, bad_answer
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.fleet.outcomes import Outcome
from cna.fleet.report import as_table
from cna.image_keys import KEY_NAME, RSA_EXPONENT, key_name, load_private_key

PATH = "/v1/image-keys"
VERSION = 1
MAX_REVOKED = 32
ADDED_FIELDS = ("public_key", "endorsed_by", "endorsement")
LAYOUT = as_table("ACCEPTED", "REVOKED")
LOST = (
    "it lost a change to its image keys, and accepts none. Make any missing "
    "change again, and then run `cna image-keys confirm`"
)


@dataclass(frozen=True)
class Keys:
    """One device's, by name."""

    built_in: list[str]
    added: dict[str, dict[str, str]]  # with their ADDED_FIELDS
    revoked: list[str]
    lost: bool

    @classmethod
    def read(cls, answer: Document) -> Self:
        check_version(answer, VERSION)
        keys = cls(
            required(answer, "built_in", list),
            {
                required(key, "name", str): {
                    field: required(key, field, str) for field in ADDED_FIELDS
                }
                for key in required(answer, "added", list)
            },
            required(answer, "revoked", list),
            required(answer, "lost", bool),
        )
        if not all(type(n) is str and KEY_NAME.fullmatch(n) for n in keys.names):
            raise ValueError("it lists something that is no key's name")
        return keys

    @property
    def names(self) -> list[str]:
        return [*self.built_in, *self.added, *self.revoked]

    def body(self) -> Document:
        added = list(self.added.values())
        return {"added": added, "revoked": self.revoked, "lost": self.lost}

    def counts(self, name: str) -> bool:
        endorser = self.added.get(name, {}).get("endorsed_by")
        is_known = name in self.built_in or endorser in self.built_in
        return is_known and name not in self.revoked

    def describe(self) -> list[str]:
        usable = filter(self.counts, dict.fromkeys(self.names))
        accepted = ",".join(usable) or "none"
        if self.lost:
            accepted = f"none (once confirmed: {accepted})"
        return [accepted, ",".join(self.revoked) or "none"]


def add_to(commands: Commands) -> None:
    actions = add_group(commands, "image-keys", "change which keys may sign an update")

    parser = add_command(actions, "show", "print the devices' image keys")
    remote.add_options(parser)
    parser.set_defaults(run=show)

    parser = add_command(
        actions, "endorse", "sign a new key with a built-in one, offline, for `add`"
    )
    parser.add_argument(
        "file", metavar="FILE", type=Path, help="its public key, from `cna image key`"
    )
    _add_signer(parser, is_required=True)
    parser.add_argument(
        "-o",
        "--out",
        metavar="FILE",
        type=Path,
        help="(default: NAME.endorsed, beside NAME.pub)",
    )
    parser.set_defaults(run=endorse)

    parser = add_command(actions, "add", "accept the images that a key signs")
    parser.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help="from `cna image-keys endorse`; or its public key, with --signed-by",
    )
    _add_signer(parser, is_required=False)
    parser.add_argument(
        "--reinstate", action="store_true", help="even if that key is revoked"
    )
    remote.add_options(parser, timed="each request")
    parser.set_defaults(run=add)

    parser = add_command(actions, "revoke", "refuse the images that a key signs")
    parser.add_argument(
        "image_key", metavar="KEY", help="its name, or the file of its public key"
    )
    remote.add_options(parser, timed="each request")
    parser.set_defaults(run=revoke)

    parser = add_command(
        actions, "confirm", "accept the keys as shown, after a change to them was lost"
    )
    remote.add_options(parser, timed="each request")
    parser.set_defaults(run=confirm)


def _add_signer(parser: argparse.ArgumentParser, is_required: bool) -> None:
    parser.add_argument(
        "--signed-by",
        metavar="FILE",
        type=Path,
        required=is_required,
        help="the private key of one in the devices' update.public_key",
    )


def show(arguments: argparse.Namespace) -> int:
    return remote.run(
        arguments,
        Request("GET", PATH),
        lambda answer: Keys.read(answer).describe(),
        LAYOUT,
    )


def endorse(arguments: argparse.Namespace) -> int:
    key = _read_key(arguments.file)
    out = arguments.out or arguments.file.with_suffix(".endorsed")
    check_new([out])
    endorsement = _endorse(key, arguments)
    write_new({out: (endorsement.to_file(), PUBLIC)})
    print(f"Wrote {out}: {key_name(endorsement.endorser)} endorses {key_name(key)}.")
    print("It holds no secret. Give it to `cna image-keys add`.")
    return 0


def add(arguments: argparse.Namespace) -> int:
    key = _read_key(arguments.file)
    name = key_name(key)
    endorsement = None
    if arguments.signed_by:
        endorsement = _endorse(key, arguments)
    elif is_endorsement(arguments.file):
        endorsement = Endorsement.read(arguments.file)

    def with_it(keys: Keys) -> Keys:
        if name in keys.revoked and not arguments.reinstate:
            raise Failure(
                Kind.WRONG_STATE, f"{name} is revoked. --reinstate accepts it again"
            )
        keys = replace(keys, revoked=[each for each in keys.revoked if each != name])
        if name in keys.built_in or (endorsement is None and keys.counts(name)):
            return keys
        needed = f"one of its built-in keys ({', '.join(keys.built_in)})"
        if endorsement is None:
            raise Failure(
                Kind.WRONG_STATE,
                f"{name} must be endorsed by {needed}. "
                "Give --signed-by, or the file from `cna image-keys endorse`",
            )
        if (endorser := key_name(endorsement.endorser)) not in keys.built_in:
            raise Failure(
                Kind.WRONG_STATE, f"{name} is endorsed by {endorser}, not by {needed}"
            )
        return replace(keys, added=keys.added | {name: endorsement.for_device()})

    return _change(arguments, with_it)


def revoke(arguments: argparse.Namespace) -> int:
    name = arguments.image_key.lower()
    is_typed = bool(KEY_NAME.fullmatch(name))
    if not is_typed:
        if not Path(arguments.image_key).exists():
            raise CnaError(
                f"{arguments.image_key} is neither a key's name of 16 hex digits "
                "nor a file."
            )
        name = key_name(_read_key(Path(arguments.image_key)))

    def without_it(keys: Keys) -> Keys:
        # A typing error would otherwise look like success.
        if is_typed and name not in keys.names:
            raise Failure(
                Kind.WRONG_STATE,
                f"it has no key {name}. To revoke it anyway, give its .pub file",
            )
        added = {each: key for each, key in keys.added.items() if each != name}
        revoked = _fitted([*keys.revoked, name], keys.built_in)
        return replace(keys, added=added, revoked=revoked)

    return _change(arguments, without_it)


def confirm(arguments: argparse.Namespace) -> int:
    return _change(arguments, lambda keys: replace(keys, lost=False))


def _fitted(names: Sequence[str], built_in: Sequence[str]) -> list[str]:
    """The oldest make room, but no built-in key: only its name keeps that out."""
    revoked = list(dict.fromkeys(names))
    spare = [name for name in revoked if name not in built_in]
    dropped = spare[: max(0, len(revoked) - MAX_REVOKED)]
    return [name for name in revoked if name not in dropped]


def _endorse(key: RSAPublicKey, arguments: argparse.Namespace) -> Endorsement:
    if key.public_numbers().e != RSA_EXPONENT:
        raise FileError(arguments.file, f"its exponent must be {RSA_EXPONENT}")
    file = arguments.signed_by
    passphrase = passphrases.for_existing(file, passphrases.IMAGE_VARIABLE)
    endorser = load_private_key(file, passphrase)
    if key_name(endorser.public_key()) == key_name(key):
        raise FileError(file, "cannot endorse itself. Give a key that is built in.")
    return Endorsement.make(key, endorser)


def _read_key(file: Path) -> RSAPublicKey:
    if is_endorsement(file):
        return Endorsement.read(file).key
    try:
        found = public_keys(file)
    except ValueError as error:
        raise CnaError(str(error)) from error
    key = load_pem_public_key(found[0])
    if len(found) > 1 or not isinstance(key, RSAPublicKey):
        raise FileError(file, f"holds {len(found)} keys. Give one at a time.")
    return key


def _change(arguments: argparse.Namespace, edit: Callable[[Keys], Keys]) -> int:
    fleet = remote.fleet(arguments)

    def job(device: Device) -> Outcome:
        def call(method: str, body: Document | None = None) -> Document:
            return ask(device, Request(method, PATH, body), fleet.tls, fleet.timeout)

        try:
            wanted = edit(Keys.read(call("GET")))
            answer = call("PUT", wanted.body())
            if Keys.read(answer) != wanted:
                raise ValueError("it lists other keys than were sent")
        except Failure as failure:
            return Outcome(device, failure)
        except ValueError as error:
            return Outcome(device, bad_answer(error))
        lost = Failure(Kind.WRONG_STATE, f"done, but {LOST}") if wanted.lost else None
        return Outcome(device, lost, answer, wanted.describe())

    return remote.conclude(arguments, fleet.run_all(job), LAYOUT, must_be_stored=True)
