load("//bazel:rules.bzl", "gpuir_binary")

gpuir_binary(
    name = "peer",
    testonly = True,
    srcs = glob([
        "*.cpp",
        "*.hpp",
    ]),
    copts = [
        # All of its time is spent in the driver.
        "-O0",
        "-U_FORTIFY_SOURCE",
        # Vulkan's structures are meant to be zero where they are not set.
        "-Wno-missing-field-initializers",
    ],
    local_defines = ["SPV_ENABLE_UTILITY_CODE"],
    visibility = ["//:clients"],
    deps = [
        "//tests/support",
        "@spirv_headers",
        "@vulkan",
    ],
)

filegroup(
    name = "drivers",
    testonly = True,
    srcs = ["drivers.py"],
    data = [
        ":peer",
        "//tests/corpus:python",
    ],
    visibility = ["//:clients"],
)
