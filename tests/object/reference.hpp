#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/object/assembler.hpp"
#include "gpuir/object/code_object.hpp"

/// Code objects made by LLVM, and how ours differ from them.
namespace gpuir::testing {

/// The value, or a std::runtime_error with the messages.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error{to_string(result.errors())};
  return *std::move(result);
}

object::Bytes bytes_of(std::string_view file);
std::string text_of(const object::Bytes& bytes);

/// llvm-mc's relocatable object.
object::Bytes assemble_with_llvm(std::string_view text, const amd::Target& target, amd::WaveSize wave);
/// ld.lld's shared object.
object::Bytes link_with_llvm(const std::vector<object::Bytes>& parts);
/// Our shared object.
object::Bytes assemble_and_link(std::string_view text, const object::AssembleOptions& options = {});

/// The first difference between two shared objects in what a loader sees: flags, metadata, the address and bytes of
/// each section, exported symbols and relocations. Empty if there is none.
std::string first_difference(const object::Bytes& ours, const object::Bytes& theirs);

/// The same for what llvm-mc and ld.lld make of `text`. If that spells out a `.got`, ld.lld puts it in another place,
/// so it only has to link.
std::string llvm_difference(const std::string& text, const object::Bytes& theirs);

}  // namespace gpuir::testing
