// Interpolation and export.

// Interpolation from LDS, before GFX11
//       name                    format  signature      flags                       feature   gfx6  gfx7  gfx8   gfx9   gfx10  gfx11  gfx12
GPUIR_OP(v_interp_p1_f32,        vintrp, interp_p1,     interpolation|clamp_omod,   graphics, 0x00, 0x00, 0x00,  0x00,  0x00,  no,    no)
GPUIR_OP(v_interp_p2_f32_gfx6,   vintrp, interp_p2,     interpolation|clamp_omod,   graphics, 0x01, 0x01, 0x01,  0x01,  0x01,  no,    no)
  GPUIR_SPELLED(v_interp_p2_f32_gfx6, v_interp_p2_f32, gfx6, gfx10_3)
GPUIR_OP(v_interp_mov_f32,       vintrp, interp_move,   interpolation|clamp_omod,   graphics, 0x02, 0x02, 0x02,  0x02,  0x02,  no,    no)
GPUIR_OP(v_interp_p1ll_f16,      vop3,   interp_p1,     interpolation|clamp_omod,   graphics, no,   no,   0x274, 0x274, 0x342, no,    no)
GPUIR_OP(v_interp_p1lv_f16,      vop3,   interp_p1lv,   interpolation|clamp_omod,   graphics, no,   no,   0x275, 0x275, 0x343, no,    no)
GPUIR_OP(v_interp_p2_f16,        vop3,   interp_p2_f16, interpolation|clamp|op_sel, graphics, no,   no,   0x276, 0x277, 0x35a, no,    no)
GPUIR_OP(v_interp_p2_legacy_f16, vop3,   interp_p2_f16, interpolation|clamp,        graphics, no,   no,   no,    0x276, no,    no,    no)

// Interpolation from registers, and its loads
//       name                      format   signature        flags                       feature  gfx6  gfx7  gfx8  gfx9  gfx10  gfx11  gfx12
GPUIR_OP(lds_param_load,           ldsdir,  lds_direct,      interpolation|load,         base,    no,   no,   no,   no,   no,    0x00,  0x00)
  GPUIR_SPELLED(lds_param_load, ds_param_load, gfx12, gfx12)
GPUIR_OP(lds_direct_load,          ldsdir,  lds_direct,      interpolation|load,         base,    no,   no,   no,   no,   no,    0x01,  0x01)
  GPUIR_SPELLED(lds_direct_load, ds_direct_load, gfx12, gfx12)
GPUIR_OP(v_interp_p10_f32,         vinterp, interp_f32,      interpolation|clamp,        base,    no,   no,   no,   no,   no,    0x00,  0x00)
GPUIR_OP(v_interp_p2_f32,          vinterp, interp_f32,      interpolation|clamp,        base,    no,   no,   no,   no,   no,    0x01,  0x01)
GPUIR_OP(v_interp_p10_f16_f32,     vinterp, interp_from_f16, interpolation|clamp|op_sel, base,    no,   no,   no,   no,   no,    0x02,  0x02)
GPUIR_OP(v_interp_p2_f16_f32,      vinterp, interp_to_f16,   interpolation|clamp|op_sel, base,    no,   no,   no,   no,   no,    0x03,  0x03)
GPUIR_OP(v_interp_p10_rtz_f16_f32, vinterp, interp_from_f16, interpolation|clamp|op_sel, base,    no,   no,   no,   no,   no,    0x04,  0x04)
GPUIR_OP(v_interp_p2_rtz_f16_f32,  vinterp, interp_to_f16,   interpolation|clamp|op_sel, base,    no,   no,   no,   no,   no,    0x05,  0x05)

// Export
//       name  format  signature  flags         feature   gfx6  gfx7  gfx8  gfx9  gfx10  gfx11  gfx12
GPUIR_OP(exp,  exp,    export4,   side_effects, graphics, 0x00, 0x00, 0x00, 0x00, 0x00,  0x00,  0x00)
  GPUIR_SPELLED(exp, export, gfx12, gfx12)
  GPUIR_ALIAS(exp, exp, gfx12, gfx12)
