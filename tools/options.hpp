#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gpuir::tools {

inline constexpr int exit_success = 0;
inline constexpr int exit_bad_input = 1;
inline constexpr int exit_bad_usage = 2;

/// The name of standard input, or of standard output.
inline constexpr const char* standard_stream = "-";

enum class Command : std::uint8_t { targets, assemble, disassemble, check, compile, opt, run };
enum class Format : std::uint8_t { elf, bin, hex };
enum class Emit : std::uint8_t { object, assembly, ssa, machine };

/// The flags that state an AMD driver's ABI.
struct DriverFlags {
  std::optional<std::string> stage;
  std::vector<std::string> user_data;
  std::vector<std::string> descriptors;
  std::vector<std::string> attributes;
  std::vector<std::string> color_formats;

  friend bool operator==(const DriverFlags&, const DriverFlags&) = default;
};

/// The flags of `run` that only a draw takes.
struct DrawOptions {
  std::vector<std::string> calls;
  std::vector<std::string> rectangles;
  std::vector<std::string> vertex_buffers;
  std::vector<std::string> attributes;
  std::vector<std::string> colors;
  std::vector<std::string> depth;  ///< At most one.
  std::optional<std::string> size;
  std::optional<unsigned> samples;
  std::optional<std::string> scissor;

  friend bool operator==(const DrawOptions&, const DrawOptions&) = default;
};

/// The command line. Each command reads the members that its flags set.
struct Options {
  Command command = Command::targets;
  std::vector<std::string> inputs;
  std::optional<std::string> output;
  std::optional<std::string> target;
  std::optional<unsigned> wave;

  Format format = Format::elf;
  bool fix = false;
  bool generic_flat = false;

  Emit emit = Emit::object;
  std::vector<std::string> specializations;
  std::string entry;
  std::optional<unsigned> array_length;
  bool robust = false;
  DriverFlags driver;
  bool verify = false;
  bool force_waits = false;
  std::optional<unsigned> max_vgprs;
  std::optional<unsigned> max_sgprs;
  std::optional<unsigned> waves;
  bool no_spill = false;
  std::vector<std::string> skip;
  bool stats = false;
  unsigned repeat = 1;
  std::optional<unsigned> jobs;
  bool time_passes = false;
  std::vector<std::string> print_after;
  std::vector<std::string> passes;

  std::optional<std::string> groups;
  std::optional<std::string> local;
  std::vector<std::string> buffers;
  std::vector<std::string> images;
  std::vector<std::string> samplers;
  DrawOptions draw;
  std::vector<std::string> dumps;
  std::vector<std::string> addresses;
  std::optional<std::string> push;
  std::optional<std::string> hidden;
  std::optional<std::uint64_t> step_limit;
  bool trace = false;
};

/// The options or, after printing help or a usage error, the exit code.
std::variant<Options, int> parse_command_line(int argc, char** argv, std::string (*describe_passes)());

}  // namespace gpuir::tools
