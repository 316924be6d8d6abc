load("//bazel:rules.bzl", "gpuir_python_test")

gpuir_python_test(
    name = "graphics_test",
    args = ["--step=4"],
    data = glob([
        "*.py",
        "data/*",
    ]) + [
        "//tests/vulkan:drivers",
        "//tools:gpuir",
    ],
    module = "tests.conformance.graphics",
)
