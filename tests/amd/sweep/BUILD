load("//bazel:rules.bzl", "gpuir_binary", "gpuir_test", "gpuir_test_library")

gpuir_test_library(
    name = "main",
    srcs = glob(["*.cpp"]),
    hdrs = glob(["*.hpp"]),
    deps = [
        "//object",
        "//tests/support",
        "@fmt",
    ],
)

# `./dev conformance encodings` runs it.
gpuir_binary(
    name = "sweep",
    testonly = True,
    deps = [":main"],
)

gpuir_test(
    name = "sweep_test",
    args = ["--quick"],
    catch2 = False,
    tags = ["manual"],
    deps = [":main"],
)
