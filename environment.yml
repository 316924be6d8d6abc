name: gpuir
channels:
  - conda-forge
dependencies:
  # Build
  - bazel=7.7.1
  - libboost-headers=1.90
  - cli11=2.7
  - fmt=12.2
  - libpng=1.6
  - msgpack-cxx=7.0
  - spirv-headers=1.4.350
  - yaml-cpp-static=0.8
  - zlib=1.3
  # Tests and their references
  - catch2=3.6.0
  - clangxx=22.1
  - cmake=4
  - compiler-rt=22.1
  - glslang=16.6
  - libvulkan-headers=1.4.341
  - libvulkan-loader=1.4.341
  - lld=22.1
  - llvm-tools=22.1
  - mesa-lavapipe=26.2.3
  - pkg-config=0.29
  - python=3.11
  - spirv-tools=2026.2
  # Linters
  - buildifier=8.5
  - clang-tools=22.1
  - mypy=2.3
  - ruff=0.16
