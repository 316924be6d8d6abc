name: gpuir
channels:
  - conda-forge
dependencies:
  - bazel=7.7.1
  - buildifier
  - libboost-headers=1.90
  - catch2=3.6.0
  - spirv-headers
  - fmt
  - msgpack-cxx
  - yaml-cpp
  - cli11
  - llvm-tools=22
  - lld=22
  - clangxx=22
  - clang-tools=22
  - glslang
  - mesa-lavapipe=26.2.3
  - libvulkan-loader
  - libvulkan-headers
  - ruff
  - mypy
