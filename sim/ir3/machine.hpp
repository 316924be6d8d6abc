#pragma once

#include <optional>
#include <vector>

#include "gpuir/sim/image/view.hpp"
#include "gpuir/sim/ir3/code.hpp"
#include "gpuir/sim/memory.hpp"

namespace gpuir::sim::ir3::detail {

/// What a descriptor leads to.
struct Resource {
  sim::Binding binding{};
  std::optional<gpuir::ir3::Binding::Kind> kind{};  ///< Unknown if the description lists no bindings.
};

/// Bytes that start undefined.
struct TrackedBytes {
  std::vector<u8> bytes;
  std::vector<u8> undefined;

  void reset(std::size_t size) {
    bytes.assign(size, 0);
    undefined.assign(size, 0xff);
  }
};

/// What a driver knows of a launch, beyond its `Dispatch`.
struct Parameters {
  Extent local_size{1, 1, 1};
  u32 first_vertex = 0;
  u32 first_instance = 0;
};

/// What all waves of one shader share: its code, its consts, and what the driver binds.
class Machine {
 public:
  /// Of `dispatch`, a draw gives only the resources and the push constants.
  Machine(const object::Ir3Shader& shader, std::span<const Location> places, const Dispatch& dispatch,
          const Options& options);

  /// Checks the description, maps the buffers and fills the consts.
  Status prepare(const Parameters& parameters);

  std::optional<Resource> resource(u32 base, u32 index) const;
  /// These are null if it is not given.
  const Buffer* buffer(sim::Binding binding) const;
  const BoundImage* bound_image(sim::Binding binding) const;
  /// An undefined word beyond the push constants.
  Word push_word(u32 index) const;

  const Target& target;
  const Kernel& kernel;
  const Dispatch& dispatch;
  const Options& options;
  Code code;
  Memory memory;
  std::vector<Word> consts;
  bool has_run_preamble = false;
  u32 samples = 1;  ///< Of a draw's targets.

 private:
  Status check_description() const;
  Status map_buffers();
  Status fill_consts(const Parameters& parameters);
  std::vector<u32> source_words(const ConstRange& range, const Parameters& parameters);
  u64 address_of(sim::Binding binding);

  std::vector<u8> push_;
  std::vector<u8> constant_data_;
  std::vector<u64> addresses_;
};

}  // namespace gpuir::sim::ir3::detail
