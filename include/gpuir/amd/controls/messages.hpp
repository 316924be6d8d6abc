#pragma once

#include <cstdint>
#include <optional>

#include "gpuir/amd/target.hpp"
#include "gpuir/core/bits.hpp"

namespace gpuir::amd {

/// Numbers of the messages of `s_sendmsg` and `s_sendmsg_rtn_b32`.
namespace message {
inline constexpr unsigned interrupt = 1;
inline constexpr unsigned gs = 2;                   ///< Before GFX11.
inline constexpr unsigned gs_done = 3;              ///< Before GFX11.
inline constexpr unsigned tessellation_factor = 2;  ///< From GFX11 on.
inline constexpr unsigned deallocate_vgprs = 3;     ///< From GFX11 on.
inline constexpr unsigned gs_allocation_request = 9;
inline constexpr unsigned system = 15;  ///< Before GFX11.
inline constexpr unsigned get_doorbell = 128;
inline constexpr unsigned get_realtime = 131;

/// The operations of `gs` and `gs_done`.
enum GsOperation : std::uint8_t { gs_nop, gs_cut, gs_emit, gs_emit_cut };
}  // namespace message

/// From GFX11 on, a message has only an id.
struct Message {
  unsigned id = 0;
  unsigned operation = 0;
  unsigned stream = 0;

  friend constexpr bool operator==(Message, Message) = default;
};

namespace detail {
struct MessageBits {
  Bits id, operation, stream;
};

constexpr MessageBits message_bits(Generation generation) {
  return generation >= Generation::gfx11 ? MessageBits{{7, 0}, {}, {}} : MessageBits{{3, 0}, {6, 4}, {9, 8}};
}
}  // namespace detail

/// Nothing if a part does not fit.
constexpr std::optional<std::uint16_t> pack(Message message, Generation generation) {
  const auto bits = detail::message_bits(generation);
  std::uint32_t word = 0;
  const bool fits = bits.id.write(word, message.id) && bits.operation.write(word, message.operation) &&
                    bits.stream.write(word, message.stream);
  return fits ? std::optional{static_cast<std::uint16_t>(word)} : std::nullopt;
}

constexpr Message unpack_message(std::uint32_t immediate, Generation generation) {
  const auto bits = detail::message_bits(generation);
  return {bits.id.read(immediate), bits.operation.read(immediate), bits.stream.read(immediate)};
}

}  // namespace gpuir::amd
