#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpuir/object/kernel_descriptor.hpp"
#include "gpuir/sim/amd/machine/common.hpp"
#include "gpuir/sim/amd/machine/counters.hpp"
#include "gpuir/sim/amd/machine/lds_writes.hpp"
#include "gpuir/sim/dispatch.hpp"
#include "gpuir/sim/memory.hpp"

// Every bit of every register, of LDS and of scratch has a shadow bit that says whether it is undefined. Undefined bits
// may be copied and computed on, as compilers do; the run stops when one decides an address, a branch or the exec mask,
// or is stored anywhere but in scratch, where registers are spilled.
namespace gpuir::sim::amd::detail {

/// FLAT addresses whose high dword is one of these are offsets into LDS or into the lane's scratch.
inline constexpr u32 shared_aperture = 0x1'0000;
inline constexpr u32 private_aperture = 0x2'0000;
/// Where the scratch of a group's waves lies, below all regions of `Memory`.
inline constexpr u64 scratch_window = u64{1} << 34U;

/// Where the ring lies that takes a group's vertex parameters from GFX11 on.
inline constexpr u64 attribute_window = 2 * scratch_window;

class GraphicsStage;

/// What is the same for all waves of a dispatch.
struct Machine {
  const Target& target;
  const object::KernelDescriptor& descriptor;
  const Memory& memory;
  unsigned lanes = 0;
  unsigned sgprs = 0;
  unsigned vgprs = 0;
  unsigned agprs = 0;
  u32 lds_bytes = 0;
  u32 scratch_bytes = 0;  ///< For each lane.
  /// With ECC, a load into half of a register clears the other half. Nothing if the code may run either way.
  std::optional<bool> ecc = false;
  GraphicsStage* stage = nullptr;  ///< Null for a compute kernel.

  [[nodiscard]] u64 all_lanes() const { return low_bits(lanes); }
  /// Stops unless the kernel descriptor allocates all of `range`.
  void require_allocated(RegisterRange range) const;
};

struct ShadowedBytes {
  std::vector<u8> values;
  std::vector<u8> undefined;

  /// New bytes are undefined.
  void resize(std::size_t size) {
    values.resize(size);
    undefined.resize(size, 0xff);
  }
};

struct Bits64 {
  u64 value = 0;
  u64 undefined = 0;
};

/// An operand of one or two dwords that is the same for all lanes. As a destination, a constant discards.
struct Scalar {
  enum class Kind : u8 { constant, stored, vccz, execz };

  Kind kind = Kind::constant;
  bool wide = false;
  u16 index = 0;
  u64 bits = 0;

  static constexpr Scalar at(Register first, bool wide = false) {
    return {Kind::stored, wide, static_cast<u16>(first.index()), 0};
  }
  /// An unused operand reads as 0.
  static Scalar of(Operand operand);
};

/// The MODE register.
struct Mode {
  static constexpr unsigned dx10_clamp_bit = 8;
  static constexpr unsigned ieee_bit = 9;
  static constexpr unsigned fp16_overflow_bit = 23;
  static constexpr unsigned gpr_index_bit = 27;

  u32 bits = 0;

  // `single` picks the controls of 32-bit floats, and otherwise those of 16 and 64 bits.
  [[nodiscard]] Rounding rounding(bool single) const { return static_cast<Rounding>(field(bits, single ? 0 : 2, 2)); }
  [[nodiscard]] bool keeps_denormal_inputs(bool single) const { return bit(bits, single ? 4 : 6); }
  [[nodiscard]] bool keeps_denormal_results(bool single) const { return bit(bits, single ? 5 : 7); }

  void set(unsigned offset, unsigned width, u64 value) {
    const u64 mask = low_bits(width) << offset;
    bits = static_cast<u32>((bits & ~mask) | (value << offset & mask));
  }
};

struct VectorRegister {
  Plane values{};
  Plane undefined{};
  u64 undefined_lanes = 0;  ///< The lanes with any undefined bit.
};

struct Group {
  Extent id{};
  ShadowedBytes lds;
  ShadowedBytes attributes;
  LdsWrites lds_writes;
  std::vector<Wave> waves;
  unsigned at_barrier = 0;

  /// Completes the barrier if every wave that has not ended has signalled it.
  void update_barrier();
};

class Wave {
 public:
  enum class State : u8 { running, at_barrier, ended };

  /// Origins of undefined bits that are not registers.
  static constexpr u16 from_lds = reg::count;
  static constexpr u16 from_scratch = reg::count + 1;
  static constexpr u16 from_beyond_buffer = reg::count + 2;
  static constexpr u16 from_other_half = reg::count + 3;
  static constexpr u16 from_vertex = reg::count + 4;
  static constexpr u16 from_inactive_lane = reg::count + 5;

  Wave(const Machine& machine, Group& group, unsigned index);

  /// Makes every register undefined.
  void reset();

  Bits64 read(const Scalar& source) {
    if (source.kind != Scalar::Kind::stored)
      return source.kind == Scalar::Kind::constant ? Bits64{source.bits} : is_zero(source);
    const unsigned i = source.index;
    const Bits64 bits{join(scalars_[i], source.wide ? scalars_[i + 1] : 0),
                      join(undefined_[i], source.wide ? undefined_[i + 1] : 0)};
    if (bits.undefined != 0) blame(undefined_[i] != 0 ? i : i + 1);
    return bits;
  }

  void write(const Scalar& destination, Bits64 bits) {
    if (destination.kind != Scalar::Kind::stored) return;
    write_dword(destination.index, bits.value, bits.undefined);
    if (destination.wide) write_dword(destination.index + 1U, bits.value >> 32U, bits.undefined >> 32U);
  }

  /// Reads a value that must be defined because it is `use`, such as "the address".
  u64 defined(const Scalar& source, std::string_view use) {
    const Bits64 bits = read(source);
    if (bits.undefined != 0) stop_at_undefined(use);
    return bits.value;
  }

  u64 exec() { return defined(Scalar::at(reg::exec, machine.lanes == 64), "the exec mask"); }
  /// The active lanes, for a message.
  [[nodiscard]] u64 unchecked_exec() const;

  /// By `Register::index`.
  [[nodiscard]] const VectorRegister& vector(unsigned index) const { return vectors_[index - reg::vgpr(0).index()]; }
  /// The same, for a register whose `lanes` must be defined in `bits`.
  const Plane& defined_vector(unsigned index, u64 lanes, std::string_view use, u32 bits = ~0U);
  /// Writes `bits` of `lanes`. A null `undefined` means that all are defined.
  void write_vector(unsigned index, const Plane& values, const Plane* undefined, u64 lanes, u32 bits = ~0U);

  /// Notes where the undefined bits that were just read came from. Those written next inherit the origin.
  void blame(unsigned index) { blamed_ = index < reg::count ? origins_[index] : static_cast<u16>(index); }
  /// The same, for the value of an inactive lane of a quad, which the current instruction reads.
  void blame_inactive_lane() {
    blame(from_inactive_lane);
    quad_reader_ = step;
  }
  [[noreturn]] void stop_at_undefined(std::string_view use, unsigned lane = no_lane) const;

  /// Stops if a memory instruction still owns one of `registers`.
  void require_free(RegisterRange registers, bool writing);
  /// Gives `registers` to the current instruction until a wait passes its tickets.
  void claim_result(RegisterRange registers, const Counters::Tickets& tickets, Path path = Path::plain);

  [[nodiscard]] u64 scratch_size() const { return u64{machine.scratch_bytes} * machine.lanes; }
  /// From `scratch_window`. Waves lie far enough apart that none runs into the next.
  [[nodiscard]] u64 scratch_offset() const { return u64{index} << 26U; }

  const Machine& machine;
  Group& group;
  const unsigned index;

  State state = State::running;
  u64 pc = 0;  ///< While an instruction executes, the address after it.
  const Step* step = nullptr;
  u64 clock = 0;
  Mode mode;
  Counters counters;
  ShadowedBytes scratch;  ///< Grows as it is touched.
  u64 helper_lanes = 0;   ///< Those of a fragment wave that cover nothing.
  bool barrier_complete = false;
  std::string* trace = nullptr;      ///< If set, stores describe themselves here.
  unsigned result_displacement = 0;  ///< For the trace: what an index added to the register of the result.

 private:
  void write_dword(unsigned i, u64 value, u64 undefined) {
    scalars_[i] = static_cast<u32>(value);
    undefined_[i] = static_cast<u32>(undefined);
    origins_[i] = blamed_;
  }
  Bits64 is_zero(const Scalar& source);
  [[noreturn]] void stop_at_claim(const Counters::Claim& claim, unsigned index, bool writing) const;

  std::array<u32, 256> scalars_{};
  std::array<u32, 256> undefined_{};
  std::vector<VectorRegister> vectors_;
  std::array<u16, reg::count> origins_{};
  u16 blamed_ = 0;
  const Step* quad_reader_ = nullptr;
};

/// As assembly text spells the register with this `Register::index`.
std::string register_name(unsigned index);

/// The instruction that waits for a counter.
std::string wait_text(Counter counter, u64 count, const Target& target);

/// Calls `visit` for each lane, in a shape that the host's compiler can turn into vector code.
template <class Visit>
void for_each_lane(unsigned lanes, const Visit& visit) {
  for (std::size_t first = 0; first < lanes; first += 32) {
    for (std::size_t i = 0; i < 32; ++i) visit(first + i);
  }
}

/// All ones in the lanes of `mask`, and zeros in the others.
Plane expand_mask(u64 mask);

}  // namespace gpuir::sim::amd::detail
