"""Compiles the sources of one folder as one translation unit.

Reading the headers and evaluating their tables costs several times more than a typical source does. So a name that is
local to a source must be unique in its folder.
"""

load("@rules_cc//cc:defs.bzl", "cc_library")

def _unit_impl(ctx):
    unit = ctx.actions.declare_file(ctx.label.name + ".cpp")

    # By their paths within gpuir: as a dependency, only its own root is searched, not the workspace's.
    paths = [source.owner.package + "/" + source.owner.name for source in ctx.files.srcs]
    ctx.actions.write(unit, "".join(['#include "%s"\n' % path for path in paths]))
    return [DefaultInfo(files = depset([unit]))]

_unit = rule(implementation = _unit_impl, attrs = {"srcs": attr.label_list(allow_files = [".cpp"])})

def in_units(name, srcs, deps, testonly):
    """Groups a target's sources by folder.

    Args:
      name: the target's name.
      srcs: its sources and private headers.
      deps: its dependencies.
      testonly: whether it is only for tests.

    Returns:
      The `srcs` and `deps` to give it instead.
    """
    folders = {}
    for source in srcs:
        if source.endswith(".cpp"):
            folders.setdefault(source.rpartition("/")[0], []).append(source)

    units = []
    joined = []
    for folder, sources in folders.items():
        if len(sources) > 1:
            units.append("%s_%s_unit" % (name, folder.replace("/", "_")) if folder else name + "_unit")
            joined += sources
            _unit(name = units[-1], srcs = sources, testonly = testonly)
    if not joined:
        return {"deps": deps, "srcs": srcs}
    cc_library(name = name + "_sources", textual_hdrs = joined, testonly = testonly)
    return {"deps": deps + [name + "_sources"], "srcs": units + [source for source in srcs if source not in joined]}
