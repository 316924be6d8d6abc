load("//bazel:rules.bzl", "gpuir_library")

package(default_visibility = ["//:above_headers"])

filegroup(
    name = "files",
    srcs = glob([
        "**/*.hpp",
        "**/*.inc",
    ]),
)

gpuir_library(
    name = "ir3",
    hdrs = [":files"],
    deps = ["//include/gpuir/core"],
)
