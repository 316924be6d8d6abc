load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "sim",
    srcs = glob(["**/*.cpp"]),
    hdrs = glob(["**/*.hpp"]),
    # Two triangles must agree on the edge that they share, bit for bit.
    copts = ["-ffp-contract=off"],
    visibility = ["//:sim_and_clients"],
    deps = [
        "//include/gpuir/core",
        "@fmt",
    ],
)
