#include "gpuir/tools/ir3/compile.hpp"

#include "gpuir/tools/driver_abi.hpp"
#include "gpuir/tools/failure.hpp"
#include "gpuir/tools/inputs.hpp"
#include "gpuir/tools/ir3/assembly.hpp"

namespace gpuir::tools::adreno {

ir3::CompileOptions compile_options(const Options& options) {
  if (options.max_sgprs) usage_error("--max-sgprs is for AMD targets");
  if (options.force_waits) usage_error("--force-waits is for AMD targets");
  if (driver_abi(options.driver)) usage_error("the flags of a driver's ABI are for AMD targets");
  if (const Status status = ir3::check_skipped(options.skip); !status) usage_error("--skip: " + status.error().message);
  return {.target = chosen_target(options),
          .wave = options.wave,
          .spirv = spirv_options(options),
          .robust = options.robust,
          .allocation = {options.max_vgprs.value_or(UINT_MAX), options.waves.value_or(0), !options.no_spill},
          .verify = options.verify,
          .skip = options.skip};
}

}  // namespace gpuir::tools::adreno
