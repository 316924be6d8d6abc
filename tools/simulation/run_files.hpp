#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "gpuir/sim/draw.hpp"
#include "gpuir/tools/options.hpp"
#include "gpuir/tools/simulation/property_list.hpp"

namespace gpuir::tools {

/// What the flags of `run` ask of any simulator, with the contents of their files.
class RunFiles {
 public:
  explicit RunFiles(const Options& options);
  RunFiles(const RunFiles&) = delete;
  RunFiles& operator=(const RunFiles&) = delete;
  ~RunFiles() = default;

  void write_dumps() const;

  sim::Dispatch dispatch;
  std::optional<sim::Draw> draw;  ///< If there are two inputs.
  sim::Options simulation;

 private:
  using Bytes = std::span<std::uint8_t>;

  struct Dump {
    std::string path;
    Bytes bytes;
    std::optional<sim::ImageShape> shape;
  };

  Bytes keep(std::vector<std::uint8_t> bytes) { return contents_.emplace_back(std::move(bytes)); }
  Bytes read(const std::string& path);
  /// The contents of the list's file, or else zeros.
  Bytes read_texels(const PropertyList& list, const sim::ImageShape& shape);

  void add_buffers(const Options& options);
  void add_image(const std::string& value);
  void add_sampler(const std::string& value);
  void add_dump(const std::string& value);

  // In draw_flags.cpp.
  void add_draw(const Options& options);
  void add_targets(const Options& options);
  void add_attribute(const std::string& value);
  void add_rectangles(const Options& options);
  [[nodiscard]] sim::ImageShape target_shape(const sim::TexelFormat& format) const;

  std::deque<std::vector<std::uint8_t>> contents_;
  std::vector<Dump> dumps_;
};

inline constexpr sim::TexelFormat depth_format{
    {32}, sim::Numeric::floating, {sim::Pick::x, sim::Pick::x, sim::Pick::x, sim::Pick::one}};

sim::CompareOp compare_op(const PropertyList& list, sim::CompareOp fallback);

}  // namespace gpuir::tools
