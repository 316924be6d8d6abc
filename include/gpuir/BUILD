load("//bazel:rules.bzl", "gpuir_library")

# No library depends on it, so a new version rebuilds only the tool.
gpuir_library(
    name = "version",
    hdrs = ["version.hpp"],
    visibility = ["//:clients"],
)
