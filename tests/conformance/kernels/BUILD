load("//bazel:rules.bzl", "gpuir_python_test")

filegroup(
    name = "python",
    srcs = glob(["*.py"]),
    visibility = ["//:clients"],
)

gpuir_python_test(
    name = "kernels_test",
    args = ["--count=32"],
    data = [
        ":python",
        "//tests/vulkan:drivers",
        "//tools:gpuir",
    ],
    module = "tests.conformance.kernels",
)

gpuir_python_test(
    name = "adreno_kernels_test",
    args = [
        "--count=12",
        "--targets",
        "a630",
        "a740",
    ],
    data = [
        ":python",
        "//tests/vulkan:drivers",
        "//tools:gpuir",
    ],
    module = "tests.conformance.kernels",
)
