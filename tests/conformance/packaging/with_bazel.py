"""Workspaces that depend on the checkout's last commit, with no GPUIR_ENV. Each is made in an empty `folder`."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from tests.conformance.packaging.recipes import expect, recipe, try_compiler, try_header_only
from tests.corpus.packages import debian
from tests.support.harness import ENVIRONMENT, ROOT, cache_dir, run, tool


def _with_url(workspace: str, url: str) -> str:
    return re.sub(r'"https://[^"]*"', f'"{url}"', workspace)


def _build(folder: Path, workspace: str, build_file: str, example: str, environment: Mapping[str, str]) -> Path:
    (folder / "WORKSPACE").write_text(workspace)
    (folder / "BUILD").write_text(build_file)
    shutil.copy(ROOT / "examples" / example, folder / "main.cpp")
    offline = [f"--override_repository={path.parent.name}={path.parent}" for path in ROOT.glob("bazel/offline/*/BUILD")]
    startup = ("--batch", f"--output_user_root={ENVIRONMENT}/share/bazel", f"--output_base={folder}.output")
    flags = (
        *("--noenable_bzlmod", *offline, "--incompatible_strict_action_env"),
        *(f"--disk_cache={cache_dir('actions')}", f"--jobs={os.environ.get('GPUIR_JOBS') or 'auto'}"),
    )
    environment = {**environment, "JAVA_HOME": str(ENVIRONMENT / "lib/jvm")}
    run(tool("bazel-real"), *startup, "build", *flags, "//:all", cwd=folder, env=environment, timeout=None)
    return folder / "bazel-bin/main"


def from_git(folder: Path) -> None:
    """The macro installs the dependencies. Bazel links a test with shared libraries, and a program with static ones."""
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    workspace = _with_url(recipe("git_repository("), ROOT.as_uri()).replace("COMMIT", commit)
    program = recipe("cc_binary(")
    test = program.replace("cc_binary(", "cc_test(").replace('"main",', '"main_test",')
    the_tool = 'alias(name = "tool", actual = "@gpuir//tools:gpuir")'
    try_compiler(_build(folder, workspace, program + test + the_tool, "expression.cpp", {}))
    try_compiler(folder / "bazel-bin/main_test")
    expect(run(folder / "bazel-bin/external/gpuir/tools/gpuir", "targets"), "gfx1100")


def own_boost(folder: Path) -> None:
    """The headers need nothing but Boost, here Debian's older one. PATH has no installer to fall back on."""
    sources = folder / "gpuir.tar"
    run("git", "archive", "-o", sources, "HEAD", cwd=ROOT)
    boost = debian("libboost1.74-dev") / "usr/include"
    workspace = _with_url(recipe("http_archive("), sources.as_uri()).replace("/opt/boost", str(boost))
    build_file = re.sub(r"deps = \[.*?\]", 'deps = ["@gpuir//:headers"]', recipe("cc_binary("), flags=re.S)
    try_header_only(_build(folder, workspace, build_file, "header_only.cpp", {"PATH": os.defpath}))
