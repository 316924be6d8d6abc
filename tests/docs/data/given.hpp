// The names that the manual's examples take as given.
#include <cstdio>

extern std::span<const std::uint32_t> spirv_words, words;
extern std::span<const std::uint8_t> elf_bytes;
extern std::string text;
extern gpuir::amd::Compiled vertex, fragment;
void upload(std::span<const std::uint64_t> code, const gpuir::ir3::Kernel& kernel);
