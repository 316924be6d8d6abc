#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "gpuir/amd/instruction.hpp"
#include "gpuir/core/error.hpp"
#include "gpuir/core/text.hpp"

// How the text of one instruction meets the text around it: symbols, labels and virtual registers.
namespace gpuir::amd {

/// The value of an integer expression.
struct Expression {
  std::int64_t value = 0;
  /// The value is an address, or not known yet. Only a literal or a branch target can be left open like this.
  bool deferred = false;
};

/// Reads what the parser cannot know. This base class knows no symbol.
class Resolver {
 public:
  /// Reads the expression at the cursor; the parser itself reads floats and lone integers. With `primary`, which is
  /// for `|x|`, it stops before any binary operator. An error needs no location.
  virtual Result<Expression> expression(TextCursor& text, [[maybe_unused]] bool primary) {
    return Error{ErrorCode::malformed, "expected a register or a number, found '" + std::string{text.rest()} + "'"};
  }

  /// Offered each operand that starts with `%`, and each branch target, before anything else is tried.
  virtual std::optional<Operand> operand([[maybe_unused]] TextCursor& text) { return std::nullopt; }

 protected:
  ~Resolver() = default;
};

struct Parsed {
  /// The part of the encoded instruction that waits for a deferred expression. It holds zero.
  enum class Deferred : std::uint8_t { nothing, literal, branch };

  InlineInstruction instruction;
  Deferred deferred = Deferred::nothing;
};

/// Lets the caller of the printer spell operands.
class Namer {
 public:
  /// Offered each virtual register, label, branch distance and forced literal; `slot` counts the definitions first.
  /// Appends its text, without `-` or `|`, and returns true; or returns false for the default, which is `%7` for a
  /// value without a register, `BB3` for a label, and LLVM's text for the rest.
  virtual bool name(std::string& text, const Instruction& instruction, std::size_t slot) = 0;

 protected:
  ~Namer() = default;
};

}  // namespace gpuir::amd
