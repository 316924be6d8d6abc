load("//bazel:rules.bzl", "gpuir_binary", "gpuir_test", "gpuir_test_library")

gpuir_test_library(
    name = "readers",
    srcs = [
        "input.cpp",
        "readers.cpp",
    ],
    hdrs = [
        "input.hpp",
        "readers.hpp",
    ],
    deps = [
        "//object",
        "//object/ir3",
        "//passes/amd",
        "//passes/amd/check",
        "//passes/ir3",
        "//passes/ir3/check",
    ],
)

gpuir_test(
    name = "readers_test",
    srcs = ["readers_test.cpp"],
    data = glob(["findings/*"]),
    linkopts = ["-pthread"],
    deps = [
        ":readers",
        "//tests/support",
    ],
)

# Needs --config=sanitize.
gpuir_binary(
    name = "fuzzer",
    testonly = True,
    srcs = [
        "fuzzer.cpp",
        "mutations.cpp",
        "mutations.hpp",
    ],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [":readers"],
)
