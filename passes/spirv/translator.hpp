// The state of one translation. The comments in `Translator` name the file of each part.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "gpuir/passes/spirv/module.hpp"
#include "gpuir/passes/spirv/translate.hpp"
#include "gpuir/passes/ssa/images.hpp"
#include "gpuir/ssa/verify_graphics.hpp"

namespace gpuir::spirv::detail {

using ssa::Op;
using ssa::Type;
using ssa::Value;
using Role = Entry::Role;

/// A SPIR-V value: `type->scalars` entries of the translator's pool.
struct Object {
  const TypeInfo* type;
  std::uint32_t first;
};

/// The components of a scalar, vector or matrix (by columns).
struct Components {
  std::array<Value, 16> values{};
  std::uint32_t count = 0;

  Value operator[](std::uint32_t index) const { return values[index]; }
  void push(Value value) { values[count++] = value; }
  std::span<const Value> span() const { return {values.data(), count}; }
};

/// A logical pointer, or a physical one while it is being indexed.
struct Pointer {
  enum class Base : std::uint8_t {
    variable,  ///< `index` is the first column, and the element is `offset` plus any `address`.
    memory,
    buffer_array,    ///< The next index picks the buffer.
    unplaced,        ///< A shared variable, which takes no room until it is used.
    unplaced_zeros,  ///< The same, with an initial value.
    descriptor,      ///< Image `index` or `sampler`, or both, or an array of them.
    texel,           ///< `index` says which.
    helper_status,
    unsupported,  ///< `index` is the position of the declaration.
  };

  const TypeInfo* type = nullptr;  ///< Of what it points to.
  Base base = Base::variable;
  ssa::Space space = ssa::Space::buffer;
  std::uint8_t access = 0;
  bool natural_layout = false;
  std::uint32_t index = 0;
  Value address{};
  Value element{};  ///< In an array of buffers or descriptors.
  std::uint32_t offset = 0;
  std::uint32_t alignment = 16;  ///< Of `address`.
  MatrixLayout matrix{};
  std::optional<std::uint32_t> sampler{};
};

/// An image if it has `element`, and a sampler if it has `sampler_element`.
struct Handle {
  enum Parts : std::uint8_t { has_any = 0, has_image = 1, has_sampler = 2, has_both = 3 };

  std::uint32_t image = 0;
  std::uint32_t sampler = 0;
  Value element{};
  Value sampler_element{};
  std::uint32_t image_type = 0;  ///< The position of its OpTypeImage.
  std::uint8_t access = 0;
  bool is_subpass_input = false;
};

/// An image operation that is being put together.
struct ImageAccess {
  ssa::Instruction instruction;
  ssa::ImageOperands operands;
  const ssa::Image* image;
};

/// Where one scalar of an input or output passes.
struct IoScalar {
  ssa::Varying varying;  ///< With only its own components.
  std::uint32_t component;
  bool is_wide;  ///< It takes the next component too.
  ssa::Sampling sampling;
  bool is_invariant;
};

/// Where in its pixel an input is interpolated.
struct Place {
  ssa::Sampling sampling = ssa::Sampling::center;
  std::array<Value, 2> offset{};  ///< From the centre, if any.
};

struct Block {
  // Positions of instructions.
  std::uint32_t label = 0;
  std::uint32_t merge = 0;  ///< 0 if it is not a header.
  std::uint32_t terminator = 0;
  std::uint32_t function = 0;

  /// What is known within one inlined call.
  struct State {
    bool visited = false;
    bool pending = false;    ///< An open construct ends in this block, so branches to it do not translate it.
    bool breakable = false;  ///< It may be the target of a branch out of a nested construct.
    bool has_phi_variables = false;
    ssa::ConstructId exit{};  ///< The scope or loop that ends here.
    std::uint32_t first_phi_variable = 0;
    const Block* switch_header = nullptr;
    std::uint32_t case_index = 0;
  } state{};
};

struct Routine {
  std::uint32_t position = 0;
  std::uint32_t first_block = 0;
  std::uint32_t end_block = 0;
  bool active = false;
};

/// Whole words of shared memory, in bytes.
struct SharedRange {
  std::uint32_t begin = UINT32_MAX;
  std::uint32_t end = 0;

  bool empty() const { return end <= begin; }
};

class Translator {
 public:
  Translator(std::span<const std::uint32_t> words, const Options& options);
  ssa::Function run(SharedRange to_clear);
  /// After `run`: what covers the shared variables that are used, and that must start as zeros.
  SharedRange zeroed() const { return zeroed_; }

 private:
  // Operands and results. `index` is the word that holds an id.
  Object object(Words in, std::uint32_t index) {
    const Entry& entry = module_.entry(in, index);
    return entry.role == Role::value ? Object{entry.type, entry.index} : address(in, index);
  }
  Object address(Words in, std::uint32_t index);
  Object object(Words in, std::uint32_t index, const TypeInfo& type);
  /// A scalar or vector of this kind. A count or type, where given, must match.
  Object checked(Words in, std::uint32_t index, Kind kind, std::uint32_t count, Type type);
  Components operand(Words in, std::uint32_t index, Kind kind, std::uint32_t count = 0, Type type = Type::none) {
    return components(checked(in, index, kind, count, type));
  }
  Components operand(Words in, std::uint32_t index, const TypeInfo& like) {
    return operand(in, index, like.scalar_kind, like.scalars, like.scalar);
  }
  Value scalar(Words in, std::uint32_t index, Kind kind) {
    const Object found = object(in, index);
    return found.type->kind == kind ? pool_[found.first] : operand(in, index, kind, 1)[0];
  }
  Value word(Words in, std::uint32_t index) { return out_.resize(scalar(in, index, Kind::integer), Type::b32); }
  std::uint64_t constant(Words in, std::uint32_t index);
  Components components(Object object) const;
  const TypeInfo& result_type(Words in, Kind kind);
  const TypeInfo& data_type(Words in, std::uint32_t index);
  std::uint32_t pool_size() const { return static_cast<std::uint32_t>(pool_.size()); }
  void define(Words in, std::uint32_t first) { define(in, module_.type(in, 1), first); }
  void define(Words in, const TypeInfo& type, std::uint32_t first) {
    Entry& entry = module_.define(in, 2, Role::value);
    entry.type = &type;
    entry.index = first;
  }
  /// Defines the result as everything that was added to the pool from `first` on.
  void define_rest(Words in, std::uint32_t first);
  void define(Words in, std::span<const Value> scalars);
  void define(Words in, Value scalar) { define(in, {&scalar, 1}); }
  void push_copy(Object object);
  void push_filler(const TypeInfo& type, bool undefined);
  /// Counts work, so that inlining and large composites cannot take unbounded time.
  void charge(Words in, std::uint64_t work) {
    constexpr std::uint64_t max_work = 1U << 24U;
    work_ += work;
    if (work_ > max_work || out_.function.size() > ssa::limits::instructions) too_large(in);
  }
  [[noreturn]] static void too_large(Words in);

  // declarations.cpp
  std::uint32_t read_declarations();
  void declare(Words in);
  void declare_constant(Words in);
  void declare_operation(Words in);
  void declare_global(Words in);
  void declare_buffer(Words in, Pointer& pointer, bool uniform);
  void sort_buffers();
  Words choose_entry_point();
  void initialize_global(Words in);
  ssa::Stage stage() const { return out_.function.interface.stage; }

  // modes.cpp
  void apply_modes(Words entry);
  void apply_mode(Words in);
  void apply_fast_math(std::span<const Words> defaults);

  // built_ins.cpp
  Value system_value(ssa::SystemValue which);
  Components workgroup_built_in(spv::BuiltIn which);
  Components subgroup_built_in(spv::BuiltIn which);
  Components vertex_built_in(spv::BuiltIn which);
  Components fragment_built_in(spv::BuiltIn which, const Place& place);
  std::optional<Pointer> read_built_in(Words in, spv::BuiltIn which, const Place& place);

  // varyings.cpp
  std::vector<IoScalar> lay_out(Words in, const TypeInfo& type);
  void open_interface(Words entry);
  std::optional<Pointer> read_input(Words in, const std::optional<Place>& place);
  Value read_scalar(const IoScalar& scalar, std::uint32_t vertex, const Place& place);
  void prepare_weight_slopes();
  std::array<Value, 2> weights(ssa::Interpolation how, const Place& place);
  void interpolate_at(Words in);
  void write_outputs();
  void discard(Words in);
  bool translate_fragment(Words in);

  // descriptors.cpp
  ssa::Image describe_image(Words type);
  std::uint32_t descriptor_count(Words in, const TypeInfo& array) const;
  void declare_descriptors();
  void declare_descriptor(Words in, std::uint32_t set, std::uint32_t binding);
  Words image_type_of(const TypeInfo& type);
  Handle load_handle(Words in, const Pointer& from);
  Handle handle(Words in, std::uint32_t index, Handle::Parts needed);
  void define(Words in, const Handle& handle);
  const ssa::Image& use_image(Words in, const Handle& handle);

  // images.cpp
  bool translate_image(Words in);
  ImageAccess begin_access(Words in, Op op, const Handle& handle);
  void read_coordinate(Words in, std::uint32_t index, ImageAccess& access, bool projects);
  /// Gives the array of offsets, if there is one.
  std::optional<Object> read_image_options(Words in, std::uint32_t index, ImageAccess& access);
  Value finish_access(Words in, ImageAccess access);
  void read_texel(Words in);
  Components split_result(Value result);
  void address_own_pixel(ImageAccess& access);
  Components gather_at_offsets(Words in, ImageAccess access, Object offsets);
  void write_texel(Words in);
  void query_image(Words in);
  void point_to_texel(Words in);
  /// Does to a texel what `like` would do to memory.
  Value access_texel(Words in, const Pointer& texel, const ssa::Instruction& like, Value data, Value expected);

  // control.cpp
  struct Region {
    Block* follow;  ///< Where control goes on from the region's end.
    std::uint32_t depth;
  };
  struct Case;
  struct Call {
    std::uint32_t routine = 0;
    Block* exit = nullptr;
    Pointer result{};
  };
  void read_functions(std::uint32_t position);
  std::uint32_t read_function(Words header);
  void call(Words in, std::uint32_t callee);
  void bind_parameters(Words in, const Routine& routine);
  Block& block(Words in, std::uint32_t index);
  Block& open_target(Words in, std::uint32_t index, bool breakable);
  void run_region(Block* first, Block& follow, bool in_loop_header = false);
  void open_exit(Block& target);
  Block* step(Block& block, Region region, bool in_loop_header);
  bool translate_body(Block& block);
  void translate_instruction(Words in);
  Block* branch(Block& from, Block& to, Block& follow);
  Block* branch_conditional(Block& from, Region region);
  Block* selection(Block& header, Region region);
  Block* loop(Block& header);
  Block* switch_(Block& header);
  std::vector<Case> read_cases(Block& header, Block& merge);
  void link_cases(Block& header, std::vector<Case>& cases);
  Value matches(const Case& which, Value selector);
  void run_cases(Block& header, Block& merge, std::span<const Case* const> chain, Value selector);
  bool may_nest(Region region) const;
  Block* leave_merge(Block& merge);
  template <class Visit>
  void for_each_phi(Block& block, Visit visit);
  void forget_phis(Block& block);

  // memory.cpp
  bool translate_memory(Words in);
  Pointer pointer(Words in, std::uint32_t index);
  void define(Words in, const Pointer& pointer);
  Value element_of(const Pointer& variable);
  static Pointer variable_at(const TypeInfo& type, std::uint32_t first_column);
  Pointer new_variable(Words in, const TypeInfo& type);
  void add_columns(const TypeInfo& type, std::uint32_t length);
  std::uint32_t explicit_size(Words in, const TypeInfo& type, MatrixLayout matrix);
  void advance(Pointer& pointer, std::int64_t steps, std::uint32_t stride);
  void advance(Pointer& pointer, Value index, std::uint32_t stride);
  void advance_without_wrapping(Pointer& pointer, Value index, std::uint32_t stride);
  Pointer child(Words in, Pointer parent, Value index);
  void access_chain(Words in);
  std::uint32_t apply_memory_operands(Words in, std::uint32_t index, Pointer& pointer);
  ssa::Instruction access(Op op, Type type, const Pointer& pointer) const;
  /// Adds the scalars to the pool.
  void load(Words in, const Pointer& from);
  void store(Words in, const Pointer& to, std::uint32_t first);
  void store_undefined(Words in, const Pointer& to);
  void array_length(Words in);

  // shared_memory.cpp
  void declare_shared(Words in, Pointer& pointer);
  void place_shared(Words in, Pointer& pointer);
  void clear_shared(Words entry, SharedRange range);

  // synchronisation.cpp
  void atomic(Words in);
  void fence(std::uint64_t scope, std::uint64_t semantics, std::uint8_t directions);
  void barrier(Words in);
  void workgroup_barrier(std::uint64_t scope, std::uint64_t semantics);

  // composites.cpp
  bool translate_composite(Words in);
  Object part(Words in, Object whole, std::uint32_t first_index);
  void construct(Words in);
  void shuffle(Words in);
  void access_dynamically(Words in);
  void select(Words in);
  Components regroup(Words in, const Components& from, Type to);
  Object matrix(Words in, std::uint32_t index, Type scalar);
  Value dot(std::span<const Value> a, std::span<const Value> b);
  void multiply_matrices(Words in);

  // arithmetic.cpp
  bool translate_arithmetic(Words in);
  bool translate_special_arithmetic(Words in);
  template <class Compute>
  void define_each(Words in, const TypeInfo& type, Compute compute) {
    const std::uint32_t first = pool_size();
    for (std::uint32_t i = 0; i < type.scalars; ++i) pool_.push_back(compute(i));
    define(in, type, first);
  }
  void convert(Words in, Kind from, Kind to, Op op);
  Value narrow_toward_zero(Value value, Type to);
  void test_float(Words in);
  void extended_arithmetic(Words in);
  void bit_field(Words in);
  void integer_dot(Words in);
  void intel_integer_function(Words in);

  // glsl.cpp
  void extended_instruction(Words in);
  void trinary_extreme(Words in);
  bool glsl_componentwise(Words in);
  bool glsl_packing(Words in);
  bool glsl_geometry(Words in);
  void glsl_split(Words in);
  void glsl_matrix(Words in);

  // subgroups.cpp
  bool translate_subgroup(Words in);
  bool translate_early_subgroup(Words in);
  Value lane() { return out_.emit({.op = Op::subgroup_lane, .type = Type::b32}); }
  Value ballot(Value condition) { return out_.emit({.op = Op::ballot, .type = Type::b64}, {condition}); }
  Value lanes_below(bool inclusive);
  Components ballot_words(Value mask);
  Value ballot_operand(Words in, std::uint32_t index);
  void vote(Words in);
  void read_ballot(Words in);
  void exchange(Words in);
  void reduce(Words in, ssa::Combine combine, Kind kind);

  // cooperative.cpp
  void declare_cooperative_type(Words in);
  void check_elementwise(Words in, const TypeInfo& operand);
  bool translate_cooperative(Words in);
  static const TypeInfo& cooperative(Words in, const TypeInfo& type);
  void scale_cooperatively(Words in);
  std::vector<Pointer> element_pointers(Words in, const TypeInfo& type, std::uint32_t pointer_index,
                                        std::uint32_t layout_index);
  void multiply_cooperatively(Words in);

  Module module_;
  const Options& options_;
  ssa::detail::Emitter out_;
  std::vector<Value> pool_;
  std::vector<Pointer> pointers_;
  std::vector<Block> blocks_;
  std::vector<Routine> routines_;
  std::vector<std::uint32_t> entry_points_, modes_, initialized_globals_, descriptors_, inputs_, outputs_;  // positions
  std::vector<Handle> handles_;
  std::vector<ImageAccess> texels_;
  std::vector<bool> used_images_;
  std::vector<std::uint32_t> written_images_;  // in order: those with a variable that is not read-only
  std::vector<Type> float_widths_;
  bool is_precise_ = false;  // all float arithmetic, for an invariant output or by a fast-math default
  bool may_interpolate_anywhere_ = false;
  std::array<std::array<std::array<Value, 2>, 2>, 2> weight_slopes_{};  // by interpolation, weight and direction
  ssa::ConstructId whole_shader_;                                       // the scope that a discard leaves
  std::optional<Object> workgroup_size_;
  SharedRange zeroed_;
  Call call_;
  std::uint32_t nesting_ = 0;
  std::uint64_t work_ = 0;
  std::uint64_t variable_elements_ = 0;
};

}  // namespace gpuir::spirv::detail
