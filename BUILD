# The layers of the design, for `visibility`. Includes point one way:
# core <- ssa, amd, ir3 <- object <- passes, sim <- tools

package_group(
    name = "clients",
    packages = [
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
