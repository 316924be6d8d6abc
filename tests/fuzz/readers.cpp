#include "tests/fuzz/readers.hpp"

#include <algorithm>
#include <stdexcept>

#include "gpuir/object/disassembler.hpp"
#include "gpuir/object/ir3/codec.hpp"
#include "gpuir/passes/amd/check/check.hpp"
#include "gpuir/passes/amd/compile.hpp"
#include "gpuir/passes/ir3/check/check.hpp"
#include "gpuir/passes/ir3/compile.hpp"

namespace gpuir::fuzz {
namespace {

/// A few bytes can ask for millions of instructions, which under the sanitizers would pass for a hang.
constexpr std::size_t most_followed = 1U << 15U;
constexpr unsigned tight_registers = 24;
constexpr unsigned tight_sgprs = 32;

struct Refusal {
  Errors errors;
};

void expect(bool holds, const std::string& otherwise) {
  if (!holds) throw std::logic_error{otherwise};
}

/// A step that may fail, unless by gpuir's own fault.
bool succeeded(const Status& status) {
  for (const Error& error : status.errors()) expect(error.code != ErrorCode::internal, error.message);
  return status.errors().empty();
}

/// The value of a step whose failure is the input's refusal.
template <class T>
T accepted(Result<T> result) {
  if (!succeeded(result)) throw Refusal{result.errors()};
  return *std::move(result);
}

/// The value of a step that must not fail.
template <class T>
T promised(Result<T> result, const std::string& step) {
  if (!result) expect(false, step + ": " + result.error().message);
  return *std::move(result);
}

std::string text_of(std::span<const std::uint8_t> bytes) { return {bytes.begin(), bytes.end()}; }

bool is_small(const object::CodeObject& object) {
  return std::ranges::all_of(object.sections, [](const object::Section& section) {
    return section.address.value_or(0) + section.bytes.size() < 8 * most_followed;
  });
}

std::optional<amd::WaveSize> wave_of(const Input& input) {
  return input.wide ? std::optional{amd::wave64} : std::nullopt;
}

// Compilation.

amd::CompileOptions amd_options(const Input& input) {
  amd::CompileOptions options{.target = input.amd, .wave = wave_of(input), .robust = input.robust};
  options.verify = true;
  if (input.tight) options.allocation.vgprs = tight_registers, options.allocation.sgprs = tight_sgprs;
  return options;
}

ir3::CompileOptions adreno_options(const Input& input) {
  ir3::CompileOptions options{.target = input.adreno, .robust = input.robust, .verify = true};
  if (input.wide) options.wave = 128;
  if (input.tight) options.allocation = {tight_registers};
  return options;
}

/// Machine IR names its own target, and its author may break rules that only `check` knows.
std::string compile_for_amd(const Input& input, amd::CompileOptions options, bool is_machine) {
  if (is_machine) options.target = nullptr, options.wave.reset(), options.robust = false;
  const amd::Compiled compiled = accepted(amd::compile_file(input.bytes(), options));
  const object::CodeObject object = promised(object::read_code_object(compiled.object), "reading the compiled object");
  if (!is_machine) {
    for (const amd::Finding& finding : promised(amd::check(object), "checking the compiled object")) {
      expect(false, "the compiled code is unsafe: " + finding.name);
    }
  }
  return text_of(compiled.object);
}

std::string compile_for_adreno(const Input& input, ir3::CompileOptions options, bool is_machine) {
  if (is_machine) options.target = nullptr, options.wave.reset(), options.robust = false;
  const object::Ir3Shader shader = accepted(ir3::compile_file(input.bytes(), options)).shader;
  const std::vector<std::uint8_t> file = object::write_ir3_shader(shader);
  expect(promised(object::read_ir3_shader(file), "reading the compiled shader") == shader, "the shader file differs");
  if (const Status status = is_machine ? Status{} : ir3::check(shader); !status) {
    expect(false, "the compiled code is unsafe: " + status.error().message);
  }
  return text_of(file);
}

std::string read_spirv(const Input& input) {
  const auto stop_if_large = [](const auto& snapshot) {
    if (snapshot.function != nullptr && snapshot.function->size() > most_followed) {
      throw Refusal{{{ErrorCode::limit, "too large to follow"}}};
    }
  };
  if (input.amd != nullptr) {
    amd::CompileOptions options = amd_options(input);
    options.observer = stop_if_large;
    return compile_for_amd(input, options, false);
  }
  ir3::CompileOptions options = adreno_options(input);
  options.observer = stop_if_large;
  return compile_for_adreno(input, options, false);
}

std::string read_ir(const Input& input) {
  const bool is_adreno_machine = object::is_ir3_machine_text(input.text);
  const auto reprint = [&](const Input& text) {
    return is_adreno_machine ? ir3::run_passes(text.bytes(), {}, {}) : amd::run_passes(text.bytes(), {}, {});
  };
  const std::string printed = accepted(reprint(input));
  expect(promised(reprint({.text = printed}), "parsing printed IR") == printed, "printed IR parses to other IR");
  if (printed.starts_with("gpuir ssa")) return read_spirv(input);
  return is_adreno_machine ? compile_for_adreno(input, adreno_options(input), true)
                           : compile_for_amd(input, amd_options(input), true);
}

// Objects, code and assembly.

std::string follow(const object::CodeObject& object) {
  if (!is_small(object)) return {};
  succeeded(object::find_kernels(object));
  succeeded(object::find_shader(object));
  succeeded(object::load_image(object, 4096));
  succeeded(amd::check(object));
  if (const Result<object::Bytes> written = object::write_code_object(object); succeeded(written)) {
    promised(object::read_code_object(*written), "reading a written object");
  }
  return accepted(object::disassemble(object));
}

std::string follow(const object::Ir3Assembly& assembly) {
  const object::Ir3Shader& shader = assembly.shader;
  expect(promised(object::read_ir3_shader(object::write_ir3_shader(shader)), "reading a written shader") == shader,
         "the shader file differs");
  std::string text = object::disassemble(shader);
  const object::Ir3Shader again = promised(object::assemble_ir3(text), "assembling disassembly").shader;
  // The assembler turns on the settings that the code needs, whose lack `check` faults.
  const bool is_sound = succeeded(ir3::check(shader, assembly.places));
  expect(is_sound ? again == shader : again.code == shader.code, "the disassembly assembles to another shader");
  if (const Result<object::Ir3Assembly> fixed = ir3::fix(assembly); succeeded(fixed)) {
    if (const Status status = ir3::check(fixed->shader); !status) {
      expect(false, "fixed code is unsafe: " + status.error().message);
    }
  }
  return text;
}

std::string read_object(const Input& input) {
  if (!object::is_ir3_shader(input.bytes())) return follow(accepted(object::read_code_object(input.bytes())));
  return follow(object::Ir3Assembly{accepted(object::read_ir3_shader(input.bytes()))});
}

std::string read_amd_code(const Input& input) {
  const amd::WaveSize wave = wave_of(input).value_or(input.amd->default_wave());
  std::string bare = accepted(object::disassemble(input.bytes(), *input.amd, wave));
  object::CodeObject object{input.amd};
  const object::Bytes code{input.bytes().begin(), input.bytes().end()};
  object.sections.push_back({".text", object::SectionKind::code, 4, code});
  const std::string text = promised(object::disassemble(object, wave), "disassembling code");
  const object::Assembly again = promised(object::assemble(text, {.wave = wave}), "assembling disassembly");
  expect(promised(object::raw_code(again), "taking the code") == code, "the disassembly assembles to other code");
  succeeded(amd::check(object, {.wave = wave}));
  return bare;
}

std::string read_adreno_code(const Input& input) {
  const std::vector<std::uint64_t> code = accepted(object::read_ir3_words(input.bytes()));
  const std::string bare = object::disassemble(code, *input.adreno);
  const object::Ir3Assembly again = promised(object::assemble_ir3(bare, input.adreno), "assembling disassembly");
  expect(again.shader.code == code, "the disassembly assembles to other code");
  return follow(again);
}

std::string read_assembly(const Input& input) {
  if (input.adreno != nullptr) {
    succeeded(object::parse_ir3_hex(input.text));
    return follow(accepted(object::assemble_ir3(input.text, input.adreno)));
  }
  succeeded(object::parse_hex(input.text));
  const object::AssembleOptions options{.target = input.amd, .wave = wave_of(input)};
  const object::Assembly assembly = accepted(object::assemble(input.text, options));
  if (!is_small(assembly.object)) return {};
  succeeded(object::hex_code(assembly));
  if (const auto findings = amd::check(assembly); succeeded(findings) && !findings->empty()) {
    if (const Result<object::Assembly> fixed = amd::assemble_and_fix(input.text, options); succeeded(fixed)) {
      for (const amd::Finding& finding : promised(amd::check(*fixed), "checking fixed code")) {
        expect(false, "fixed code is unsafe: " + finding.name);
      }
    }
  }
  return follow(assembly.object);
}

std::string result_of(const Input& input) {
  if (input.reader == "spirv") return read_spirv(input);
  if (input.reader == "ir") return read_ir(input);
  if (input.reader == "object") return read_object(input);
  if (input.reader == "assembly") return read_assembly(input);
  if (input.reader == "amd_code" && input.amd != nullptr) return read_amd_code(input);
  if (input.reader == "adreno_code" && input.adreno != nullptr) return read_adreno_code(input);
  throw std::logic_error{"there is no such reader for this target"};
}

}  // namespace

Outcome read(const Input& input) {
  try {
    return {.result = result_of(input)};
  } catch (const Refusal& refusal) {
    return {.errors = to_string(refusal.errors)};
  } catch (const std::exception& fault) {
    return {.fault = fault.what()};
  }
}

}  // namespace gpuir::fuzz
