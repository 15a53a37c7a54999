# SPDX-License-Identifier: BSD-3-Clause
"""Run a recipe's tasks, standing in for BitBake and OpenEmbedded-Core."""

import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path
from types import SimpleNamespace

from oelint_parser.cls_item import Function, Inherit, Variable
from oelint_parser.cls_stash import Stash

from build.paths import CHECKOUT
from build.step import CROSS_COMPILE, JOBS

LAYER = CHECKOUT / "yocto/meta-cna"
# A prefix that exists only in the stand-in's toolchain.
TARGET_PREFIX = "aarch64-poky-linux-"
TOOLCHAIN = "gcc-ar gcc-nm ar as ld ld.bfd nm objcopy objdump readelf size strip"
# Like OpenEmbedded's, it has no use without its options.
GCC = f"""#!/bin/sh
case " $* " in *" --sysroot=/ "*) exec {CROSS_COMPILE}gcc "$@" ;; esac
echo "gcc has no sysroot" >&2
exit 1
"""
# Every task has these. None may reach a build that chooses its own flags.
EXPORTED = "CC CPP LD AS AR CFLAGS CPPFLAGS LDFLAGS"
_MODULE_MAKE = (
    'unset CFLAGS CPPFLAGS LDFLAGS; oe_runmake CC="${KERNEL_CC}" LD=${TARGET_PREFIX}ld '
    "O=${STAGING_KERNEL_BUILDDIR} "
)
# What their classes do, as far as our recipes rest on it.
CLASSES = {
    "deploy": {},
    "nopackages": {},
    "pkgconfig": {},
    "systemd": {},
    "module": {
        "do_compile": _MODULE_MAKE,
        "do_install": _MODULE_MAKE
        + "DEPMOD=echo MODLIB=${D}/lib/modules/version modules_install",
    },
}


class SkipRecipe(Exception):
    pass


class Recipe:
    def __init__(self, name, work, **local_conf):
        self.work, self.tasks = work, {}
        self.variables = {
            "LAYERDIR": str(LAYER),
            "WORKDIR": str(work),
            "B": "${S}",
            "D": f"{work}/image",
            "DEPLOYDIR": f"{work}/deploy",
            "FILESPATH": f"{work}/files",
            "STAGING_BINDIR_TOOLCHAIN": f"{work}/toolchain",
            "TARGET_PREFIX": TARGET_PREFIX,
            "TOOLCHAIN_OPTIONS": " --sysroot=/",
            "KERNEL_CC": "${TARGET_PREFIX}gcc ${TOOLCHAIN_OPTIONS}",
            "BUILD_CC": "gcc ",
            "BUILD_CFLAGS": "-O2 -pipe",
            "BUILD_LDFLAGS": "-Wl,-O1",
            "sbindir": "/usr/sbin",
            "systemd_system_unitdir": "/usr/lib/systemd/system",
            "EXTRA_OEMAKE": "",
            "PATH": "${STAGING_BINDIR_TOOLCHAIN}:/usr/bin:/bin",
        }
        self._read(LAYER / "conf/layer.conf")
        self.variables |= {name: str(value) for name, value in local_conf.items()}
        (file,) = LAYER.glob(f"recipes-*/*/{name}_*.bb")
        self._read(file)

    def __getitem__(self, name):
        return self._expand(self.variables[name])

    def unpack(self):
        for url in self["SRC_URI"].split():
            name, folder = re.fullmatch(r"file://(.+);subdir=(.+)", url).groups()
            target = (self.work / folder / name).parent
            target.mkdir(parents=True, exist_ok=True)
            source = _which(self["FILESPATH"], name)
            subprocess.run(["cp", "-fpPRH", source, target], check=True)
        tools = Path(self["STAGING_BINDIR_TOOLCHAIN"])
        for folder in (tools, self["B"], self["DEPLOYDIR"]):
            Path(folder).mkdir(exist_ok=True)
        for name in TOOLCHAIN.split():
            (tools / (TARGET_PREFIX + name)).symlink_to(
                shutil.which(CROSS_COMPILE + name)
            )
        (tools / f"{TARGET_PREFIX}gcc").write_text(GCC)
        (tools / f"{TARGET_PREFIX}gcc").chmod(0o755)

    def run(self, *tasks, **exported):
        """With no network."""
        for task in tasks:
            script = (
                f'oe_runmake() {{ make -j {JOBS} ${{EXTRA_OEMAKE}} "$@"; }}\n'
                + self.tasks[f"do_{task}"]
            )
            path = self.variables.get(f"PATH:prepend:task-{task}", "") + "${PATH}"
            done = subprocess.run(
                ["unshare", "--map-root-user", "--net", "sh", "-e"],
                input=self._expand(script),
                cwd=self["B"],
                env=dict.fromkeys(EXPORTED.split(), "not-for-this-build")
                | {"PATH": self._expand(path), **exported},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            assert done.returncode == 0, done.stdout[-4000:]

    def finish_parsing(self):
        """Its anonymous Python."""
        bb = SimpleNamespace(
            utils=SimpleNamespace(which=_which),
            parse=SimpleNamespace(SkipRecipe=SkipRecipe),
        )
        d = SimpleNamespace(getVar=self.__getitem__)
        exec(textwrap.dedent(self.tasks.get("", "")), {"bb": bb, "d": d})

    def _expand(self, text):
        return re.sub(r"\$\{(\w+)\}", lambda match: self[match[1]], text)

    def _read(self, file):
        for item in Stash(quiet=True).AddFile(str(file)):
            if item.Origin != str(file):
                continue
            if isinstance(item, Variable):
                self._assign(item)
            elif isinstance(item, Function):
                body = item.Raw.partition("{")[2].rpartition("}")[0]
                self.tasks["" if item.IsPython else item.FuncName] = body
            elif isinstance(item, Inherit):
                for name in item.Class.split():
                    if name in CLASSES:
                        self.tasks |= CLASSES[name]
                    else:
                        self._read(LAYER / f"classes/{name}.bbclass")

    def _assign(self, item):
        name, value = item.VarNameComplete, item.VarValueStripped.replace("\x1b", "")
        old = self.variables.get(name)
        self.variables[name] = {
            "=": value,
            "?=": value if old is None else old,
            "+=": f"{old or ''} {value}",
            ".=": f"{old or ''}{value}",
        }[item.VarOp.strip()]


def _which(path, name):
    places = (Path(folder, name) for folder in path.split(os.pathsep))
    return next((place for place in places if place.exists()), "")
