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
    name = "amd",
    hdrs = [":files"],
    deps = ["//include/gpuir/core"],
)
