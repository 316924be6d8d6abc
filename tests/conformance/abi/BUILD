load("//bazel:rules.bzl", "gpuir_python_test")

gpuir_python_test(
    name = "abi_test",
    args = ["--targets gfx803 gfx942 gfx1100 gfx1200:64"],
    data = glob(["*.py"]) + ["//tools:gpuir"],
    module = "tests.conformance.abi",
)
