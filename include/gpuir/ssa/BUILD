load("//bazel:rules.bzl", "gpuir_library")

package(default_visibility = ["//:above_headers"])

filegroup(
    name = "files",
    srcs = glob(["**/*.hpp"]),
)

gpuir_library(
    name = "ssa",
    hdrs = [":files"],
    deps = ["//include/gpuir/core"],
)
