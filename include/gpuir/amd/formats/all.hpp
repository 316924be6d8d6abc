#pragma once

#include <boost/mp11/list.hpp>

#include "gpuir/amd/formats/buffer.hpp"
#include "gpuir/amd/formats/ds.hpp"
#include "gpuir/amd/formats/exp.hpp"
#include "gpuir/amd/formats/extensions.hpp"
#include "gpuir/amd/formats/flat.hpp"
#include "gpuir/amd/formats/image.hpp"
#include "gpuir/amd/formats/interpolation.hpp"
#include "gpuir/amd/formats/salu.hpp"
#include "gpuir/amd/formats/smem.hpp"
#include "gpuir/amd/formats/valu.hpp"
#include "gpuir/amd/formats/vop3.hpp"
#include "gpuir/amd/formats/vop3p.hpp"
#include "gpuir/amd/formats/vopd.hpp"

namespace gpuir::amd::detail::codec {

/// Every format. One that takes only some opcodes of its family stands just before the one that takes the rest.
// clang-format off
using Formats = boost::mp11::mp_list<
    Sop1, Sop2, Sopk, Sopc, Sopp,
    Vop1, Extended<Vop1, Sdwa>, Extended<Vop1, Dpp16<1>>, Extended<Vop1, Dpp8<1>>,
    Vop2, Extended<Vop2, Sdwa>, Extended<Vop2, Dpp16<1>>, Extended<Vop2, Dpp8<1>>,
    Vopc, Extended<Vopc, Sdwa>, Extended<Vopc, Dpp16<1>>, Extended<Vopc, Dpp8<1>>,
    Vop3Interp, Bitop3,
    Vop3, Extended<Vop3, Dpp16<2>, Generation::gfx11>, Extended<Vop3, Dpp8<2>, Generation::gfx11>,
    ScaledMfma, Mfma,
    Vop3p, Extended<Vop3p, Dpp16<2>, Generation::gfx11>, Extended<Vop3p, Dpp8<2>, Generation::gfx11>,
    Vopd, Vintrp, Vinterp,
    Smem, Ds, Mubuf, Mtbuf, Vsample, Mimg, FlatLike<Format::flat>, FlatLike<Format::global>, FlatLike<Format::scratch>,
    Exp, Ldsdir>;
// clang-format on

}  // namespace gpuir::amd::detail::codec
