// The layer under translation: checked access to words, ids, decorations and types.
// Faults are thrown as `Error`, and caught in `translate`.
#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/ssa/function.hpp"

namespace gpuir::spirv::detail {

// The names that the specification gives, for messages.
std::string name_of(spv::Op op);
const char* name_of(spv::BuiltIn built_in);
const char* name_of(spv::StorageClass storage);
const char* name_of(spv::ExecutionModel model);
const char* name_of(spv::ExecutionMode mode);

/// One instruction. Word 0 holds its opcode and size.
class Words {
 public:
  Words() = default;
  Words(const std::uint32_t* first, std::uint32_t position) : first_(first), position_(position) {}

  spv::Op op() const { return static_cast<spv::Op>(*first_ & spv::OpCodeMask); }
  std::uint32_t size() const { return *first_ >> spv::WordCountShift; }
  std::uint32_t position() const { return position_; }  ///< In words.
  std::uint32_t next() const { return position_ + size(); }

  std::uint32_t operator[](std::uint32_t index) const {
    if (index >= size()) fail("it has too few operands");
    return first_[index];
  }
  void expect_size(std::uint32_t words) const {
    if (size() != words) fail("it has {} words, but needs {}", size(), words);
  }
  std::string string(std::uint32_t index) const;

  [[noreturn]] void raise(ErrorCode code, fmt::string_view format, fmt::format_args arguments) const;
  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments... arguments) const {
    raise(ErrorCode::malformed, format.get(), fmt::make_format_args(arguments...));
  }
  template <class... Arguments>
  [[noreturn]] void unsupported(fmt::format_string<Arguments...> format, Arguments... arguments) const {
    raise(ErrorCode::unsupported, format.get(), fmt::make_format_args(arguments...));
  }
  [[noreturn]] void exceeded(fmt::string_view what) const { raise(ErrorCode::limit, what, {}); }

 private:
  const std::uint32_t* first_ = nullptr;
  std::uint32_t position_ = 0;
};

enum class Kind : std::uint8_t { boolean, integer, real, pointer, vector, matrix, array, structure, void_, opaque };

/// Which operand of a product a cooperative matrix is.
enum class MatrixUse : std::uint8_t { none, left, right, sum };

struct TypeInfo;

/// How a matrix lies in explicitly laid out memory. The member that holds it says so, not its type.
struct MatrixLayout {
  std::uint32_t stride = 0;
  bool row_major = false;
};

/// What places an input or output, or a member of one.
struct IoDecorations {
  enum Qualifier : std::uint8_t {
    flat = 1,
    no_perspective = 2,
    centroid = 4,
    sample = 8,
    per_vertex = 16,
    second_source = 32,
    invariant = 64
  };

  std::optional<std::uint32_t> location{};
  std::optional<std::uint32_t> built_in{};
  std::uint32_t component = 0;
  std::uint8_t qualifiers = 0;

  ssa::Sampling sampling() const {
    if ((qualifiers & sample) != 0) return ssa::Sampling::sample;
    return (qualifiers & centroid) != 0 ? ssa::Sampling::centroid : ssa::Sampling::center;
  }
};

struct Member {
  const TypeInfo* type = nullptr;
  std::optional<std::uint32_t> offset{};
  std::uint32_t natural_offset = 0;
  MatrixLayout matrix{};
  std::uint8_t access = 0;  ///< SSA access flags.
  std::uint32_t first_scalar = 0;
  std::uint32_t first_column = 0;
  IoDecorations io{};
};

/// A value is a flat list of scalars. A variable is a list of columns, one for each scalar that remains when every
/// array, matrix and vector is cut to one element; each column is an SSA variable.
struct TypeInfo {
  static constexpr std::uint32_t too_many = 1U << 30U;  ///< Where sizes saturate.

  Kind kind = Kind::opaque;
  Kind scalar_kind = Kind::opaque;     ///< Of a scalar, vector or matrix.
  ssa::Type scalar = ssa::Type::none;  ///< Likewise. A pointer has one only if it is a 64-bit address.
  MatrixUse use = MatrixUse::none;     ///< A cooperative matrix is a vector that has one.
  bool is_signed = false;
  bool is_block = false;
  bool is_buffer_block = false;
  bool is_data = false;  ///< Has a fixed size and holds only scalars, so that it can be a value.
  spv::StorageClass storage{};
  const TypeInfo* element = nullptr;  ///< Or what a pointer points to.
  std::uint32_t length = 0;           ///< Of elements or members; 0 for a run-time array.
  std::uint32_t array_stride = 0;
  std::uint32_t scalars = 0;
  std::uint32_t columns = 0;
  std::uint32_t parts = 1;         ///< Itself and all that it holds, at any depth: the cost of walking it.
  std::uint32_t natural_size = 0;  ///< In shared memory without an explicit layout.
  std::uint32_t natural_alignment = 1;
  std::uint32_t depth = 0;
  std::uint32_t position = 0;  ///< Of its declaration.
  std::vector<Member> members{};

  bool is_scalar() const { return kind <= Kind::pointer; }
  bool is_sequence() const { return kind == Kind::vector || kind == Kind::matrix || kind == Kind::array; }
  bool is_scalar_or_vector_of(Kind wanted) const { return kind <= Kind::vector && scalar_kind == wanted; }
};

inline ssa::Numbers numbers_of(const TypeInfo& type) {
  if (type.scalar_kind == Kind::real) return ssa::Numbers::float_;
  return type.is_signed ? ssa::Numbers::signed_ : ssa::Numbers::unsigned_;
}

/// What an id stands for.
struct Entry {
  enum class Role : std::uint8_t {
    undefined,
    type,
    value,
    pointer,
    handle,
    block,
    function,
    glsl,
    trinary,
    ignored_set,
    other
  };

  Role role = Role::undefined;
  bool no_contraction = false;
  std::uint8_t rounding = 0;  ///< A `spv::FPRoundingMode`.
  std::uint32_t defined_at = 0;
  std::uint32_t index = 0;            ///< The first scalar, or which pointer, handle, pointer type, block or function.
  std::uint32_t last_decoration = 0;  ///< From 1.
  const TypeInfo* type = nullptr;
};

class Module {
 public:
  /// Checks the header, and that the instructions fill the words exactly.
  explicit Module(std::span<const std::uint32_t> words);

  static constexpr std::uint32_t first_position = 5;
  std::uint32_t end_position() const { return static_cast<std::uint32_t>(words_.size()); }
  Words at(std::uint32_t position) const { return {words_.data() + position, position}; }

  /// The entry of the id in word `index`, defined or not. It moves when a higher id is met.
  Entry& entry(Words in, std::uint32_t index) {
    const std::uint32_t id = in[index];
    if (id >= entries_.size() || id == 0) extend(in, id);
    return entries_[id];
  }
  const Entry& entry(Words in, std::uint32_t index, Entry::Role role, const char* what) {
    const Entry& found = entry(in, index);
    if (found.role != role) in.fail("%{} is not {}", in[index], what);
    return found;
  }
  /// An inlined instruction defines its id once for each call.
  Entry& define(Words in, std::uint32_t index, Entry::Role role) {
    Entry& found = entry(in, index);
    if (found.defined_at != 0 && found.defined_at != in.position()) in.fail("%{} is defined twice", in[index]);
    found.defined_at = in.position();
    found.role = role;
    return found;
  }
  const TypeInfo& type(Words in, std::uint32_t index) { return *entry(in, index, Entry::Role::type, "a type").type; }

  /// Records OpName, OpDecorate or OpMemberDecorate.
  void annotate(Words in);
  /// The decoration's first literal, or 0 if it has none.
  std::optional<std::uint32_t> decoration(const Entry& target, spv::Decoration wanted) const;
  std::uint8_t access_flags(const Entry& target) const;
  IoDecorations io_decorations(const Entry& target) const;
  std::string name(const Entry& target) const;
  /// Whether some FPFastMathMode decoration does not allow rewriting.
  bool has_strict_float_operation() const { return has_strict_float_operation_; }

  /// `length` is the value of an array's length, or a lane's share of a cooperative matrix.
  void declare_type(Words in, std::uint64_t length, MatrixUse use = MatrixUse::none);

 private:
  struct Annotation {
    std::uint32_t position, previous;
  };

  void extend(Words in, std::uint32_t id);
  void declare_scalar(Words in, TypeInfo& type);
  void declare_sequence(Words in, TypeInfo& type, std::uint64_t length);
  void declare_structure(Words in, TypeInfo& type);
  void declare_pointer(Words in);

  std::span<const std::uint32_t> words_;
  std::uint32_t bound_ = 0;
  bool has_strict_float_operation_ = false;
  std::vector<Entry> entries_;
  std::vector<Annotation> annotations_;
  std::deque<TypeInfo> types_;
};

/// `alignment` is a power of two.
constexpr std::uint32_t align_up(std::uint32_t size, std::uint32_t alignment) {
  return (size + alignment - 1) & ~(alignment - 1);
}

/// Whether `bits` has any of one of SPIR-V's masks.
template <class Mask>
bool has_bit(std::uint64_t bits, Mask mask) {
  return (bits & static_cast<std::uint32_t>(mask)) != 0;
}

/// A mask of FPFastMathMode flags.
struct FastMath {
  using enum spv::FPFastMathModeMask;

  std::uint64_t flags = 0;

  bool allows_fusing() const { return has_bit(flags, Fast | AllowContract); }
  /// By the algebra of real numbers, which knows no signed zero, infinity or NaN.
  bool allows_rewriting() const {
    constexpr auto all = static_cast<std::uint32_t>(NotNaN | NotInf | NSZ | AllowRecip | AllowReassoc);
    return has_bit(flags, Fast) || (flags & all) == all;
  }
};

}  // namespace gpuir::spirv::detail
