load("//bazel:rules.bzl", "gpuir_binary", "gpuir_test", "gpuir_test_library")

gpuir_test_library(
    name = "llvm_mc",
    srcs = ["llvm_mc.cpp"],
    hdrs = ["llvm_mc.hpp"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//include/gpuir/amd",
        "//tests/support",
        "@fmt",
    ],
)

gpuir_test_library(
    name = "main",
    srcs = glob(
        ["*.cpp"],
        exclude = ["llvm_mc.cpp"],
    ),
    hdrs = glob(["*.hpp"]),
    deps = [
        ":llvm_mc",
        "//object",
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
    deps = [":main"],
)
