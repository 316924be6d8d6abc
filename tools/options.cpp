// The only file that includes CLI11, which is slow to compile.

#include "gpuir/tools/options.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <map>

#include "gpuir/version.hpp"

namespace gpuir::tools {
namespace {

constexpr unsigned most_repeats = 1'000'000;
constexpr unsigned most_jobs = 1024;
constexpr unsigned most_registers = 512;
constexpr unsigned most_waves = 20;
constexpr unsigned most_descriptors = 4096;

/// Adds flags to one command.
class Flags {
 public:
  Flags(CLI::App& parent, Options& options, Command command, const char* name, const char* summary)
      : app_(*parent.add_subcommand(name, summary)), options_(options) {
    app_.callback([&options, command] { options.command = command; });
  }

  CLI::Option* input(const char* help) {
    return app_.add_option("IN", options_.inputs, help)
        ->required()
        ->expected(1)
        ->allow_extra_args(false)
        ->type_name("");
  }

  CLI::Option* target(const char* help) {
    CLI::Option* option = value("-t,--target", options_.target, "NAME", help);
    app_.add_option("--wave", options_.wave, "Lanes in a wave; by default the input's or the target's")
        ->check(CLI::IsMember({"32", "64", "128"}).description(""))
        ->type_name("32|64|128");
    return option;
  }

  void output(const char* help = "Where to write; by default standard output") {
    value("-o,--output", options_.output, "FILE", help);
  }

  void format(const char* help) {
    choice("--format", options_.format, {{"elf", Format::elf}, {"bin", Format::bin}, {"hex", Format::hex}}, help);
  }

  void compilation() {
    repeated("--spec", options_.specializations, "ID=VALUE", "Set a specialisation constant");
    value("--entry", options_.entry, "NAME", "The entry point, if there are several");
    count("--array-length", options_.array_length, most_descriptors, "The length of descriptor arrays that have none");
    flag("--robust", options_.robust, "Check the bounds of buffer accesses");
    flag("--verify", options_.verify, "Validate the program after every pass");
    flag("--force-waits", options_.force_waits, "Wait for each memory instruction right after it");
    names("--skip", options_.skip, "Leave out these optional passes");
    count("--max-vgprs", options_.max_vgprs, most_registers, "Use at most this many VGPRs, or full Adreno registers");
    count("--max-sgprs", options_.max_sgprs, most_registers, "Use at most this many SGPRs");
    count("--waves", options_.waves, most_waves, "Leave registers for this many waves on each SIMD");
    flag("--no-spill", options_.no_spill, "Refuse a kernel whose values do not fit in registers");
    value("--stage", options_.driver.stage, "NAME", "AMD: compile for a driver, in this hardware stage");
    repeated("--user-data", options_.driver.user_data, "FIELD=VALUE,...", "AMD: what a user SGPR holds");
    repeated("--descriptor", options_.driver.descriptors, "FIELD=VALUE,...", "AMD: where a binding's descriptors are");
    repeated("--fetch", options_.driver.attributes, "FIELD=VALUE,...", "AMD: where a vertex attribute comes from");
    repeated("--export", options_.driver.color_formats, "TARGET=FORMAT", "AMD: the export format of a colour target");
  }

  void generic_flat() {
    flag("--generic-flat", options_.generic_flat, "On GFX7 and GFX8, assume that flat instructions may reach LDS");
  }

  void usage(const char* line) { app_.usage(line); }

  void footer(std::string (*text)()) {
    app_.footer(text);
    app_.get_formatter()->enable_footer_formatting(false);
  }

  void flag(const char* name, bool& member, const char* help) { app_.add_flag(name, member, help); }

  template <class T>
  CLI::Option* value(const char* name, T& member, const char* form, const char* help) {
    return app_.add_option(name, member, help)->type_name(form);
  }

  CLI::Option* repeated(const char* name, std::vector<std::string>& member, const char* form, const char* help) {
    return value(name, member, form, help)->allow_extra_args(false);
  }

  CLI::Option* names(const char* name, std::vector<std::string>& member, const char* help) {
    return repeated(name, member, "A,B", help)->delimiter(',');
  }

  template <class T>
  void count(const char* name, T& member, unsigned most, const char* help) {
    value(name, member, "N", help)->check(CLI::Range(1U, most).description(""));
  }

  template <class Enum>
  void choice(const char* name, Enum& member, const std::map<std::string, Enum>& values, const char* help) {
    std::vector<std::string> names;
    names.reserve(values.size());
    for (const auto& [text, unused] : values) names.push_back(text);
    const auto set = [&member, values](const std::string& text) { member = values.at(text); };
    app_.add_option_function<std::string>(name, set, help)
        ->check(CLI::IsMember(names).description(""))
        ->type_name(fmt::to_string(fmt::join(names, "|")));
  }

 private:
  CLI::App& app_;
  Options& options_;
};

void add_assembly_commands(CLI::App& app, Options& options) {
  Flags assemble{app, options, Command::assemble, "asm", "Assemble text in LLVM's syntax, or for Adreno in Mesa's"};
  assemble.input("Assembly text");
  assemble.target("The processor, unless the text names it");
  assemble.output();
  assemble.format("A code object or Adreno shader (the default), raw code, or one instruction a line");
  assemble.flag("--fix", options.fix, "Insert the waits and hazard cures that are missing");
  assemble.generic_flat();

  Flags disassemble{app, options, Command::disassemble, "disasm", "Print machine code as assembly text"};
  disassemble.input("A code object, an Adreno shader, or code as --format says");
  disassemble.target("The processor; needed for bin and hex");
  disassemble.output();
  disassemble.format("A code object or Adreno shader (the default), raw code, or hexadecimal words");

  Flags check{app, options, Command::check, "check", "Find missing waits and hazard cures"};
  check.input("Assembly text, a code object or an Adreno shader");
  check.target("The processor, unless the input names it");
  check.generic_flat();
}

void add_compiler_commands(CLI::App& app, Options& options, std::string (*describe_passes)()) {
  Flags compile{app, options, Command::compile, "compile", "Compile SPIR-V or IR text"};
  compile.input("SPIR-V modules, SSA IR or machine IR")->expected(1, -1)->allow_extra_args();
  compile.target("The processor")->required();
  compile.output("Where to write; a directory if there are several inputs");
  compile.choice("--emit", options.emit,
                 {{"object", Emit::object}, {"asm", Emit::assembly}, {"ssa", Emit::ssa}, {"machine", Emit::machine}},
                 "What to write; by default a code object or Adreno shader");
  compile.compilation();
  compile.flag("--stats", options.stats, "Print a JSON line for each input");
  compile.count("--repeat", options.repeat, most_repeats, "Time this many compilations, and report the best");
  compile.count("-j,--jobs", options.jobs, most_jobs, "Compile this many inputs at once; by default one for each core");
  compile.flag("--time-passes", options.time_passes, "Print the time of each pass to standard error");
  compile.names("--print-after", options.print_after, "Print the IR to standard error after these passes, or `all`");

  Flags opt{app, options, Command::opt, "opt", "Run chosen passes and print the IR"};
  opt.input("SSA IR, machine IR or a SPIR-V module");
  opt.target("The processor, unless the input names it");
  opt.output();
  opt.names("--passes", options.passes, "The passes, in order")->required();
  opt.compilation();
  opt.footer(describe_passes);
}

void add_draw_flags(Flags& run, DrawOptions& draw) {
  run.repeated("--draw", draw.calls, "LIST", "Draw triangles: vertices=N,topology=triangle_strip and more");
  run.repeated("--rect", draw.rectangles, "X,Y,W,H", "Draw a rectangle, whose corners are attribute 0");
  run.repeated("--vertex-buffer", draw.vertex_buffers, "N=LIST", "A vertex buffer: stride=BYTES,rate=vertex,file=FILE");
  run.repeated("--attribute", draw.attributes, "LOCATION=LIST", "A vertex attribute: buffer=N,format=F,offset=BYTES");
  run.value("--size", draw.size, "WxH", "The size of a draw's targets; by default 256x256");
  run.value("--samples", draw.samples, "N", "The samples of each pixel; by default 1");
  run.value("--scissor", draw.scissor, "X,Y,W,H", "Draw only these pixels");
  run.repeated("--color", draw.colors, "N=LIST", "A colour target: format=F,clear=R:G:B:A");
  run.repeated("--depth", draw.depth, "[LIST]", "Test depth: clear=1,compare=less,write=1")
      ->expected(0, 1)
      ->default_str("write=1");
}

void add_run_command(CLI::App& app, Options& options) {
  Flags run{app, options, Command::run, "run",
            "Run a kernel, or draw with a vertex and a fragment shader, in the simulator"};
  run.input("A SPIR-V module, IR text, assembly text or a code object; two for a draw")
      ->expected(1, 2)
      ->allow_extra_args();
  run.usage("gpuir run [OPTIONS] IN [IN]");
  run.target("The processor, unless the input names it");
  run.value("--groups", options.groups, "X[,Y[,Z]]", "How many workgroups; by default 1");
  run.value("--local", options.local, "X[,Y[,Z]]", "The workgroup size, if the kernel does not fix it");
  run.repeated("--buffer", options.buffers, "SET:BINDING=FILE", "A buffer's initial contents");
  run.repeated("--image", options.images, "SET:BINDING=LIST", "An image: format=F,size=WxH,file=FILE and more");
  run.repeated("--sampler", options.samplers, "SET:BINDING=LIST", "A sampler: filter=linear,address=repeat and more");
  run.repeated("--dump", options.dumps, "SET:BINDING=FILE",
               "Where to write a buffer, an image, color0 or depth afterwards");
  add_draw_flags(run, options.draw);
  run.value("--push", options.push, "FILE", "The push constants");
  run.value("--hidden", options.hidden, "FILE", "Bytes that replace the start of the hidden arguments");
  run.repeated("--address", options.addresses, "OFFSET=SET:BINDING", "Put a buffer's address in the push constants");
  run.compilation();
  run.flag("--trace", options.trace, "Print each executed instruction and what it changed");
  run.flag("--stats", options.stats, "Print the counts of executed instructions as a JSON line");
  run.value("--step-limit", options.step_limit, "N", "Stop a group that executes more instructions than this")
      ->check(CLI::Range(std::int64_t{1}, INT64_MAX).description(""));
}

}  // namespace

std::variant<Options, int> parse_command_line(int argc, char** argv, std::string (*describe_passes)()) {
  Options options;
  CLI::App app{"A GPU back end: assembler, checker, compiler and simulator.", "gpuir"};
  app.footer("An input named - is standard input. `gpuir COMMAND --help` lists a command's options.");
  app.set_version_flag("--version", "gpuir " + std::to_string(GPUIR_VERSION_MAJOR) + '.' +
                                        std::to_string(GPUIR_VERSION_MINOR) + '.' +
                                        std::to_string(GPUIR_VERSION_PATCH));
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    std::string_view what = error.what();
    if (what.starts_with("gpuir: ")) what.remove_prefix(what.find(' ') + 1);
    return fmt::format("gpuir: error: {}\nRun with --help for the commands and their options.\n", what);
  });
  const Flags targets{app, options, Command::targets, "targets", "List the processors"};
  add_assembly_commands(app, options);
  add_compiler_commands(app, options, describe_passes);
  add_run_command(app, options);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A command");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_success : exit_bad_usage;
  }
  return options;
}

}  // namespace gpuir::tools
