load("@rules_cc//cc:defs.bzl", "cc_library")
load("//bazel:files.bzl", "header_files", "object_files")

package(default_visibility = [":users"])

# What other workspaces depend on. The CMake package has targets of the same names.

cc_library(
    name = "headers",
    deps = [
        "//include/gpuir:version",
        "//include/gpuir/amd",
        "//include/gpuir/ir3",
        "//include/gpuir/ssa",
    ],
)

cc_library(
    name = "object",
    deps = [
        ":headers",
        "//object",
        "//object/ir3",
    ],
)

cc_library(
    name = "passes",
    deps = [
        ":object",
        "//passes/amd",
        "//passes/amd/check",
        "//passes/ir3",
        "//passes/ir3/check",
    ],
)

cc_library(
    name = "sim",
    deps = [
        ":object",
        "//sim/amd",
        "//sim/ir3",
    ],
)

header_files(
    name = "header_files",
    libraries = [
        ":passes",
        ":sim",
    ],
    visibility = [":clients"],
)

# Position-independent objects are not what the tests link, so only `./dev package` builds them.
object_files(
    name = "object_files",
    libraries = [
        ":passes",
        ":sim",
    ],
    tags = ["manual"],
    visibility = ["//visibility:private"],
)

filegroup(
    name = "manual",
    srcs = ["README.md"] + glob(["docs/*"]),
    visibility = [":clients"],
)

exports_files(
    ["scripts/package/headers.py"],
    visibility = [":clients"],
)

# Everyone but the libraries themselves, which must name a layer.
package_group(
    name = "users",
    packages = [
        "-//include/...",
        "-//object/...",
        "-//passes/...",
        "-//sim/...",
        "public",
    ],
)

# The layers of the design, for `visibility`. Includes point one way:
# core <- ssa, amd, ir3 <- object <- passes, sim <- tools

package_group(
    name = "clients",
    packages = [
        "//",
        "//benchmarks/...",
        "//examples/...",
        "//tests/...",
        "//tools/...",
    ],
)

package_group(
    name = "above_object",
    includes = [":clients"],
    packages = [
        "//passes/...",
        "//sim/...",
    ],
)

package_group(
    name = "above_headers",
    includes = [":above_object"],
    packages = ["//object/..."],
)

package_group(
    name = "above_core",
    includes = [":above_headers"],
    packages = ["//include/..."],
)

package_group(
    name = "passes_and_clients",
    includes = [":clients"],
    packages = ["//passes/..."],
)

package_group(
    name = "sim_and_clients",
    includes = [":clients"],
    packages = ["//sim/..."],
)
