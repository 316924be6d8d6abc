#include <fmt/format.h>

#include "gpuir/amd/target.hpp"
#include "gpuir/ir3/target.hpp"
#include "gpuir/tools/commands.hpp"
#include "gpuir/tools/files.hpp"

namespace gpuir::tools {
namespace {

std::string_view family(const amd::Target& target) {
  using enum amd::Feature;
  if (target.has(cdna1))
    return target.has(cdna4) ? "CDNA4" : target.has(cdna3) ? "CDNA3" : target.has(cdna2) ? "CDNA2" : "CDNA1";
  switch (target.generation) {
    case amd::Generation::gfx6: return "GFX6";
    case amd::Generation::gfx7: return "GFX7";
    case amd::Generation::gfx8: return "GFX8";
    case amd::Generation::gfx9: return "GFX9";
    case amd::Generation::gfx10: return "GFX10.1";
    case amd::Generation::gfx10_3: return "GFX10.3";
    case amd::Generation::gfx11: return "GFX11";
    case amd::Generation::gfx11_5: return "GFX11.5";
    case amd::Generation::gfx12: return "GFX12";
  }
  return {};
}

}  // namespace

void list_targets() {
  for (const amd::Target* target : amd::targets) {
    print(fmt::format("{:9}{:9}{}\n", target->name, family(*target),
                      target->supports(amd::wave32) ? "wave32 wave64" : "wave64"));
  }
  for (const ir3::Target* target : ir3::targets) {
    print(fmt::format("{:9}{:9}wave64 wave128\n", target->name, name_of(target->generation)));
  }
}

}  // namespace gpuir::tools
