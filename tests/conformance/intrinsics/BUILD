load("//bazel:rules.bzl", "gpuir_python_test")

gpuir_python_test(
    name = "intrinsics_test",
    args = ["--targets gfx900 gfx1030 gfx1200 --step 7"],
    data = glob(["*.py"]) + ["//tools:gpuir"],
    module = "tests.conformance.intrinsics",
)
