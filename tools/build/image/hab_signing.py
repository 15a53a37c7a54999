# SPDX-License-Identifier: BSD-3-Clause
"""Sign flash.bin with NXP's cst. The commands are those of its CST_UG.pdf."""

from pathlib import Path
from tempfile import TemporaryDirectory

from build import binaries
from build.image import hab
from build.image.files import run_tool
from build.image.hab_keys import PASSPHRASE, TABLE, HabKeys
from build.step import BuildError

_COMMANDS = """\
[Header]
Version = 4.3
Hash Algorithm = sha256
Engine = CAAM
Engine Configuration = 0
Certificate Format = X509
Signature Format = CMS

[Install SRK]
File = "{table}"
Source index = {srk_index}

[Install CSFK]
File = "crts/csf_crt.pem"

[Authenticate CSF]
{unlock}
[Install Key]
Verification index = 0
Target index = 2
File = "crts/img_crt.pem"

[Authenticate Data]
Verification index = 2
Blocks = {part.address:#x} {part.offset:#x} {part.size:#x} "flash.bin"
"""
# Or the ROM locks the job rings' owners, and BL31 cannot derive the secret.
_UNLOCK = """
[Unlock]
Engine = CAAM
Features = MID
"""
_CSF_TAG = b"\xd4"


def commands(part: hab.Part, keys: HabKeys) -> str:
    unlock = _UNLOCK if part.name == "SPL" else ""
    return _COMMANDS.format(
        table=TABLE, srk_index=keys.srk_index, unlock=unlock, part=part
    )


def signed(flash: bytes, keys: HabKeys) -> bytes:
    result = bytearray(flash)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _link(keys, folder)
        (folder / "flash.bin").write_bytes(flash)
        for part in hab.parts(flash):
            csf = _run_cst(commands(part, keys), folder, part.name)
            if len(csf) > hab.CSF_ROOM:
                raise BuildError(
                    f"HAB_KEYS: the {part.name}'s CSF takes {len(csf)} bytes, "
                    f"but has room for {hab.CSF_ROOM}. Use smaller certificates."
                )
            result[part.csf_offset : part.csf_offset + len(csf)] = csf
    return bytes(result)


def _link(keys: HabKeys, folder: Path) -> None:
    """Under plain names: cst cannot quote, and edits a path to find its key."""
    links = {name: keys.folder / name for name in (TABLE, PASSPHRASE)}
    for name, signer in (("csf", keys.csf), ("img", keys.image)):
        links[f"crts/{name}_crt.pem"] = signer.certificate
        links[f"keys/{name}_key.pem"] = signer.key
    for name, target in links.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).symlink_to(target.absolute())


def _run_cst(text: str, folder: Path, name: str) -> bytes:
    source, output = folder / f"{name}.txt", folder / f"{name}.bin"
    source.write_text(text)
    command = [*binaries.cst(), "-i", source.name, "-o", output.name]
    printed = run_tool(command, folder, name="cst")
    # It exits with 0 after some failures.
    csf = output.read_bytes() if output.exists() else b""
    if not csf.startswith(_CSF_TAG):
        raise BuildError(f"cst wrote no CSF for the {name}: {printed.strip()}")
    return csf
