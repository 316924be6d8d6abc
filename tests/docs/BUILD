load("//bazel:rules.bzl", "gpuir_python_test")

gpuir_python_test(
    name = "manual_test",
    args = ["tests/docs/" + file for file in glob(["*_test.py"])],
    data = glob([
        "*.py",
        "data/*",
    ]) + [
        "//:header_files",
        "//:manual",
        "//:scripts/package/headers.py",
        "//tools:gpuir",
    ],
    module = "unittest",
)
