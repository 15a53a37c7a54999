# SPDX-License-Identifier: BSD-3-Clause
"""Print, as JSON, the parameters of each MODULE:NAME among the arguments."""

import inspect
import json
import pkgutil
import sys


def parameters(name):
    signature = inspect.signature(pkgutil.resolve_name(name))
    return [
        [each.name, each.kind.name, show(each.default)]
        for each in signature.parameters.values()
    ]


def show(default):
    return "a function" if inspect.isfunction(default) else repr(default)


if __name__ == "__main__":
    print(json.dumps({name: parameters(name) for name in sys.argv[1:]}))
