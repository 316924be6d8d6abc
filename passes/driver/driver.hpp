// The way from a file to code, or through chosen passes, for any back end.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "gpuir/core/error.hpp"
#include "gpuir/passes/driver/machine_pass.hpp"
#include "gpuir/passes/driver/steps.hpp"
#include "gpuir/passes/spirv/translate.hpp"
#include "gpuir/passes/ssa/prepare.hpp"

namespace gpuir::detail {

template <class B>
concept BackEnd =
    requires(typename B::Options options, typename B::Program program, ssa::Function function, std::string_view text) {
      // The options have `skip`, an `observer` of snapshots, and a flag to validate after every pass.
      { options.verify } -> std::same_as<bool&>;
      // Without a target, these give what any back end can select.
      { B::spirv_options(options) } -> std::same_as<spirv::Options>;
      { B::prepare_options(function, options) } -> std::same_as<ssa::PrepareOptions>;
      // Prepares a verified function, by `Driver::prepare`, and selects its instructions. The options have a target.
      { B::select(function, options) } -> std::same_as<Result<typename B::Program>>;
      { B::passes() } -> std::same_as<std::span<const MachinePass<typename B::Program, typename B::Options>>>;
      B::remove_dead_code(program);
      { B::encode(program) } -> std::same_as<Result<typename B::Compiled>>;
      // Machine IR as input. Parsing validates it.
      { B::is_machine_text(text) } -> std::same_as<bool>;
      { B::parse(text) } -> std::same_as<Result<typename B::Program>>;
      { B::validate(program) } -> std::same_as<Status>;
      { B::check_target(program, options) } -> std::same_as<Status>;
      // Whether the next instruction never runs after this one.
      { B::stops(*program.blocks[0].instructions[0]) } -> std::same_as<bool>;
      // Whether it is a branch whose encoding holds the distance to its target.
      { B::is_relative_branch(*program.blocks[0].instructions[0]) } -> std::same_as<bool>;
    };

// The parts that need no back end (driver.cpp).

inline constexpr std::string_view select_name = "select";

inline std::string_view as_text(std::span<const std::uint8_t> content) {
  return {reinterpret_cast<const char*>(content.data()), content.size()};
}
bool is_ssa_text(std::span<const std::uint8_t> content);
/// From SSA text or SPIR-V.
Result<ssa::Function> read_function(std::span<const std::uint8_t> content, const spirv::Options& options);
/// Refuses machine IR for another maker than that of `target`, whose parser would not know it.
Status check_maker(std::span<const std::uint8_t> content, std::string_view target);
std::string print_function(const ssa::Function& function);
Status verify_function(const ssa::Function& function, bool is_prepared = false);
/// Those on SSA, then `select`.
std::vector<PassDescription> describe_ssa_passes();
Status check_skipped(std::span<const std::string> names, std::vector<PassDescription> known);
/// The faults as internal errors of `step`.
Status blame(std::string_view step, const Status& faults);
Error cannot_retarget(std::string_view target, unsigned wave_size);
/// Why `name` is not among the passes that run on `level`.
Error misplaced_pass(const std::string& name, std::string_view level, std::span<const PassDescription> known);

template <class B>
struct Driver {
  static_assert(BackEnd<B>);
  using Options = typename B::Options;
  using Program = typename B::Program;
  using Compiled = typename B::Compiled;

  static std::vector<PassDescription> pass_descriptions() {
    std::vector<PassDescription> descriptions = describe_ssa_passes();
    for (const auto& pass : B::passes()) descriptions.push_back({pass.name, pass.summary, pass.is_optional});
    return descriptions;
  }

  static std::vector<std::string_view> observed_passes() {
    std::vector<std::string_view> names{"read", "prepare", select_name};
    for (const auto& pass : B::passes()) names.push_back(pass.name);
    names.emplace_back("encode");
    return names;
  }

  static Status check_skipped(std::span<const std::string> names) {
    return names.empty() ? Status{} : detail::check_skipped(names, pass_descriptions());
  }

  static void observe(const Options& options, std::string_view pass, const ssa::Function& function) {
    if (options.observer) options.observer({.pass = pass, .function = &function});
  }
  static void observe(const Options& options, std::string_view pass, const Program& program) {
    if (options.observer) options.observer({.pass = pass, .program = &program});
  }

  static Status prepare(ssa::Function& function, const Options& options) {
    Status status = ssa::prepare(function, prepare_options(function, options));
    if (status) observe(options, "prepare", function);
    return status && options.verify ? verify_function(function, true) : status;
  }

  static Result<Compiled> compile(std::span<const std::uint32_t> spirv_words, const Options& options) {
    if (Status status = check_skipped(options.skip); !status) return status.errors();
    Result<ssa::Function> function = spirv::translate(spirv_words, spirv_options(options));
    if (!function) return function.errors();
    observe(options, "read", *function);
    return compile_valid(*function, options);
  }

  static Result<Compiled> compile(ssa::Function& function, const Options& options) {
    if (Status status = check_skipped(options.skip); !status) return status.errors();
    if (Status status = verify_function(function); !status) return status.errors();
    observe(options, "read", function);
    return compile_valid(function, options);
  }

  static Result<Compiled> compile(Program& program, const Options& options) {
    if (Status status = check_skipped(options.skip); !status) return status.errors();
    if (Status status = B::check_target(program, options); !status) return status.errors();
    if (Status status = B::validate(program); !status) return status.errors();
    if (Status status = check_branches(program); !status) return status.errors();
    observe(options, "read", program);
    return compile_valid(program, options);
  }

  static Result<Compiled> compile_file(std::span<const std::uint8_t> content, const Options& options) {
    Result<Unit> unit = read(content, options);
    if (!unit) return unit.errors();
    return std::visit([&](auto& kernel) { return compile_valid(kernel, options); }, *unit);
  }

  static Result<std::string> compile_to_text(std::span<const std::uint8_t> content, const Options& options,
                                             Level level) {
    Result<Unit> unit = read(content, options);
    if (!unit) return unit.errors();
    auto* const function = std::get_if<ssa::Function>(&*unit);
    if (level == Level::ssa) {
      if (function == nullptr) return Error{ErrorCode::malformed, "machine IR cannot be turned back into SSA"};
      if (Status status = prepare(*function, options); !status) return status.errors();
    } else if (function != nullptr) {
      if (Status status = select(*unit, options); !status) return status.errors();
      B::remove_dead_code(*std::get_if<Program>(&*unit));
    }
    return print(*unit);
  }

  static Result<std::string> run_passes(std::span<const std::uint8_t> content, Options options,
                                        std::span<const std::string> names) {
    options.verify = true;
    Result<Unit> unit = read(content, options);
    if (!unit) return unit.errors();
    for (const std::string& name : names) {
      if (is_skipped(options, name)) continue;
      auto* const program = std::get_if<Program>(&*unit);
      const Status status =
          program != nullptr ? run_on_machine(*program, options, name) : run_on_ssa(*unit, options, name);
      if (!status) return status.errors();
      if (name != select_name) observe_unit(options, name, *unit);
    }
    return print(*unit);
  }

 private:
  /// A valid kernel at either level.
  using Unit = std::variant<ssa::Function, Program>;

  static bool is_skipped(const Options& options, std::string_view pass) {
    return std::ranges::find(options.skip, pass) != options.skip.end();
  }

  static void observe_unit(const Options& options, std::string_view pass, const Unit& unit) {
    std::visit([&](const auto& kernel) { observe(options, pass, kernel); }, unit);
  }

  static spirv::Options spirv_options(const Options& options) {
    spirv::Options spirv = B::spirv_options(options);
    spirv.robust |= options.robust;
    return spirv;
  }

  static ssa::PrepareOptions prepare_options(const ssa::Function& function, const Options& options) {
    ssa::PrepareOptions prepare = B::prepare_options(function, options);
    prepare.unroll = !is_skipped(options, "unroll");
    prepare.merge = !is_skipped(options, "merge");
    prepare.hoist = !is_skipped(options, "hoist");
    return prepare;
  }

  static Result<Unit> read(std::span<const std::uint8_t> content, const Options& options) {
    if (Status status = check_skipped(options.skip); !status) return status.errors();
    if (options.target != nullptr) {
      if (Status status = check_maker(content, options.target->name); !status) return status.errors();
    }
    if (!B::is_machine_text(as_text(content))) {
      Result<ssa::Function> function = read_function(content, spirv_options(options));
      if (!function) return function.errors();
      observe(options, "read", *function);
      return Unit{*std::move(function)};
    }
    if (options.robust) {
      return Error{ErrorCode::unsupported,
                   "bounds checks cannot be added to machine IR; ask for them when it is selected"};
    }
    Result<Program> program = B::parse(as_text(content));
    if (!program) return program.errors();
    if (Status status = B::check_target(*program, options); !status) return status.errors();
    if (Status status = check_branches(*program); !status) return status.errors();
    observe(options, "read", *program);
    return Unit{*std::move(program)};
  }

  static std::string print(const Unit& unit) {
    const auto* const function = std::get_if<ssa::Function>(&unit);
    return function != nullptr ? print_function(*function) : B::print(*std::get_if<Program>(&unit));
  }

  /// `step` made the program from a valid one, so any fault is gpuir's own.
  static Status verify_after(std::string_view step, const Program& program, const Options& options) {
    return options.verify ? blame(step, B::validate(program)) : Status{};
  }

  static Status run_pass(const MachinePass<Program, Options>& pass, Program& program, const Options& options) {
    if (program.blocks.empty()) return Error{ErrorCode::malformed, "the program has no code"};
    const Status status = pass.run(program, options);
    return status ? verify_after(pass.name, program, options) : status;
  }

  static Result<Program> select(ssa::Function& function, const Options& options) {
    if (options.target == nullptr) return Error{ErrorCode::malformed, "instruction selection needs a target"};
    Result<Program> program = B::select(function, options);
    if (!program) return program;
    observe(options, select_name, *program);
    if (Status status = verify_after(select_name, *program, options); !status) return status.errors();
    return program;
  }

  static Status select(Unit& unit, const Options& options) {
    Result<Program> program = select(*std::get_if<ssa::Function>(&unit), options);
    if (!program) return program.errors();
    unit = *std::move(program);
    return {};
  }

  static Status check_branches(const Program& program) {
    for (const auto& block : program.blocks) {
      for (const auto* const instruction : block.instructions) {
        const auto is_label = [](const auto& operand) { return operand.is_label(); };
        if (!B::is_relative_branch(*instruction) || std::ranges::any_of(instruction->operands(), is_label)) continue;
        return Error{ErrorCode::illegal, "a branch must name a block, since passes move code and change distances",
                     program.properties.location(instruction->origin)};
      }
    }
    return {};
  }

  /// Single passes take a fragment of a program, but a whole one must not run on into whatever follows it in memory.
  static Status check_end(const Program& program) {
    if (program.blocks.empty()) return {};
    const auto& last = program.blocks.back();
    const bool is_reached = program.blocks.size() == 1 || !last.linear.predecessors.empty();
    if (!is_reached || (!last.instructions.empty() && B::stops(*last.instructions.back()))) return {};
    Error error{ErrorCode::illegal, "the last block runs off the end of the code; end the program there"};
    if (!last.instructions.empty()) error.location = program.properties.location(last.instructions.back()->origin);
    return error;
  }

  static Result<Compiled> compile_valid(Program& program, const Options& options) {
    if (Status status = check_end(program); !status) return status.errors();
    for (const auto& pass : B::passes()) {
      if (pass.input != program.properties.stage || is_skipped(options, pass.name)) continue;
      if (Status status = run_pass(pass, program, options); !status) return status.errors();
      observe(options, pass.name, program);
    }
    Result<Compiled> compiled = B::encode(program);
    if (compiled) observe(options, "encode", program);
    return compiled;
  }

  static Result<Compiled> compile_valid(ssa::Function& function, const Options& options) {
    Result<Program> program = select(function, options);
    if (!program) return program.errors();
    return compile_valid(*program, options);
  }

  static Status run_on_ssa(Unit& unit, const Options& options, const std::string& name) {
    if (name == select_name) return select(unit, options);
    ssa::Function& function = *std::get_if<ssa::Function>(&unit);
    for (const ssa::Pass& pass : ssa::passes()) {
      if (pass.name != name) continue;
      const Status status = pass.run(function, prepare_options(function, options));
      return status ? verify_function(function) : status;
    }
    return misplaced_pass(name, "SSA", pass_descriptions());
  }

  static Status run_on_machine(Program& program, const Options& options, const std::string& name) {
    constexpr std::array stages{"machine IR in SSA form", "allocated machine IR", "lowered machine IR"};
    for (const auto& pass : B::passes()) {
      if (pass.name != name) continue;
      if (pass.input == program.properties.stage) return run_pass(pass, program, options);
      return misplaced_pass(name, stages[static_cast<std::size_t>(program.properties.stage)], pass_descriptions());
    }
    return misplaced_pass(name, "machine IR", pass_descriptions());
  }
};

}  // namespace gpuir::detail
