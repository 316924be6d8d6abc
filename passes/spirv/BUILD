load("//bazel:rules.bzl", "gpuir_library")

gpuir_library(
    name = "spirv",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    # The names of opcodes and capabilities, for messages.
    local_defines = ["SPV_ENABLE_UTILITY_CODE"],
    visibility = ["//:passes_and_clients"],
    deps = [
        "//include/gpuir/ssa",
        "//passes/ssa",
        "@fmt",
        "@spirv_headers",
    ],
)
