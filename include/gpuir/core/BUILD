load("//bazel:rules.bzl", "gpuir_library")

package(default_visibility = ["//:above_core"])

filegroup(
    name = "files",
    srcs = glob(["**/*.hpp"]),
)

gpuir_library(
    name = "core",
    hdrs = [":files"],
    deps = [
        "@boost//:hana",
        "@boost//:mp11",
    ],
)
