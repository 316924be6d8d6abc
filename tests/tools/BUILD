load("//bazel:rules.bzl", "gpuir_python_test")

gpuir_python_test(
    name = "command_line_test",
    args = ["tests/tools/" + file for file in glob(["*_test.py"])],
    data = glob(["*.py"]) + [
        "//examples:collatz.comp",
        "//tests/ir3/turnip",
        "//tools:gpuir",
    ],
    module = "unittest",
)
