// GPUIR_OP(name, text, format, number, definitions, operands, feature, flags). A comment gives the operands in order,
// then fields; it holds for the rows of the same format below it.

// Category 0. A target is a label, or an immediate that counts instructions from the branch itself.
// A predicate is inverted by `modifier::neg`.
GPUIR_OP(nop,      "nop",        flow,    0,  0, 0, none,      side_effects)
GPUIR_OP(br,       "br",         branch1, 0,  0, 2, none,      branch | conditional)  // predicate, target
GPUIR_OP(brao,     "brao",       branch2, 1,  0, 3, none,      branch | conditional)  // predicate, predicate, target
GPUIR_OP(braa,     "braa",       branch2, 2,  0, 3, none,      branch | conditional)
// target; `offset` is its index
GPUIR_OP(brac,     "brac",       brac,    3,  0, 1, none,      branch | conditional | uncertain)
GPUIR_OP(bany,     "bany",       branch1, 4,  0, 2, none,      branch | conditional)
GPUIR_OP(ball,     "ball",       branch1, 5,  0, 2, none,      branch | conditional)
GPUIR_OP(brax,     "brax",       brax,    6,  0, 1, none,      branch | conditional | uncertain)
GPUIR_OP(jump,     "jump",       jump,    2,  0, 1, none,      branch)  // target
GPUIR_OP(call,     "call",       jump,    3,  0, 1, none,      branch | conditional | uncertain)
GPUIR_OP(ret,      "ret",        flow,    4,  0, 0, none,      side_effects | uncertain)
GPUIR_OP(kill,     "kill",       kill,    5,  0, 1, none,      side_effects)  // predicate
// may have operands, which are not encoded: the outputs
GPUIR_OP(end,      "end",        flow,    6,  0, 0, none,      ends_program)
GPUIR_OP(emit,     "emit",       flow,    7,  0, 0, none,      side_effects)
GPUIR_OP(cut,      "cut",        flow,    8,  0, 0, none,      side_effects)
GPUIR_OP(chmask,   "chmask",     flow,    9,  0, 0, none,      side_effects)
GPUIR_OP(chsh,     "chsh",       flow,    10, 0, 0, none,      side_effects)
GPUIR_OP(flow_rev, "flow_rev",   flow,    11, 0, 0, none,      side_effects | uncertain)
GPUIR_OP(bkt,      "bkt",        jump,    16, 0, 1, none,      branch | conditional | uncertain)
GPUIR_OP(getlast,  "getlast.w8", getlast, 20, 0, 1, subgroups, branch | conditional)
GPUIR_OP(getone,   "getone",     jump,    21, 0, 1, none,      branch | conditional)
GPUIR_OP(shps,     "shps",       jump,    23, 0, 1, none,      branch | conditional)
GPUIR_OP(shpe,     "shpe",       flow,    24, 0, 0, none,      side_effects)
GPUIR_OP(predt,    "predt",      flow,    29, 0, 1, none,      side_effects)  // p0.x, which is not encoded
GPUIR_OP(predf,    "predf",      flow,    30, 0, 1, none,      side_effects)
GPUIR_OP(prede,    "prede",      flow,    31, 0, 0, none,      side_effects)

// Category 1: `source_type`, `type`, `round`. The text spells `mov` as `cov`, `mova` or `mova1` where that fits.
GPUIR_OP(mov,    "mov",    mov,    0, 1, 1, none, plain)
GPUIR_OP(swz,    "swz",    swz,    0, 2, 2, none, plain)
GPUIR_OP(gat,    "gat",    gat,    1, 1, 4, none, plain)  // defines a vector of four
GPUIR_OP(sct,    "sct",    sct,    2, 4, 1, none, plain)  // reads a vector of four
GPUIR_OP(movmsk, "movmsk", movmsk, 0, 1, 0, none, cross_lane)  // defines `width` / 32 registers

// Category 2. The sizes of the slots give their widths. Compares have a `condition`.
GPUIR_OP(add_f,    "add.f",    alu2,    0,  1, 2, none, floating | commutative)
GPUIR_OP(min_f,    "min.f",    alu2,    1,  1, 2, none, floating | commutative)
GPUIR_OP(max_f,    "max.f",    alu2,    2,  1, 2, none, floating | commutative)
GPUIR_OP(mul_f,    "mul.f",    alu2,    3,  1, 2, none, floating | commutative)
GPUIR_OP(sign_f,   "sign.f",   alu1,    4,  1, 1, none, floating)
GPUIR_OP(cmps_f,   "cmps.f",   compare, 5,  1, 2, none, floating | compare)
GPUIR_OP(absneg_f, "absneg.f", alu1,    6,  1, 1, none, floating)
GPUIR_OP(cmpv_f,   "cmpv.f",   compare, 7,  1, 2, none, floating | compare | uncertain)
GPUIR_OP(floor_f,  "floor.f",  alu1,    9,  1, 1, none, floating)
GPUIR_OP(ceil_f,   "ceil.f",   alu1,    10, 1, 1, none, floating)
GPUIR_OP(rndne_f,  "rndne.f",  alu1,    11, 1, 1, none, floating)
GPUIR_OP(rndaz_f,  "rndaz.f",  alu1,    12, 1, 1, none, floating | uncertain)
GPUIR_OP(trunc_f,  "trunc.f",  alu1,    13, 1, 1, none, floating)
GPUIR_OP(add_u,    "add.u",    alu2,    16, 1, 2, none, commutative)
GPUIR_OP(add_s,    "add.s",    alu2,    17, 1, 2, none, signs | commutative)
GPUIR_OP(sub_u,    "sub.u",    alu2,    18, 1, 2, none, plain)
GPUIR_OP(sub_s,    "sub.s",    alu2,    19, 1, 2, none, signs)
GPUIR_OP(cmps_u,   "cmps.u",   compare, 20, 1, 2, none, compare)
GPUIR_OP(cmps_s,   "cmps.s",   compare, 21, 1, 2, none, signs | compare)
GPUIR_OP(min_u,    "min.u",    alu2,    22, 1, 2, none, commutative)
GPUIR_OP(min_s,    "min.s",    alu2,    23, 1, 2, none, signs | commutative)
GPUIR_OP(max_u,    "max.u",    alu2,    24, 1, 2, none, commutative)
GPUIR_OP(max_s,    "max.s",    alu2,    25, 1, 2, none, signs | commutative)
GPUIR_OP(absneg_s, "absneg.s", alu1,    26, 1, 1, none, signs)
GPUIR_OP(and_b,    "and.b",    alu2,    28, 1, 2, none, bitwise | commutative)
GPUIR_OP(or_b,     "or.b",     alu2,    29, 1, 2, none, bitwise | commutative)
GPUIR_OP(not_b,    "not.b",    alu1,    30, 1, 1, none, bitwise)
GPUIR_OP(xor_b,    "xor.b",    alu2,    31, 1, 2, none, bitwise | commutative)
GPUIR_OP(cmpv_u,   "cmpv.u",   compare, 33, 1, 2, none, compare | uncertain)
GPUIR_OP(cmpv_s,   "cmpv.s",   compare, 34, 1, 2, none, signs | compare | uncertain)
GPUIR_OP(mul_u24,  "mul.u24",  alu2,    48, 1, 2, none, commutative)
GPUIR_OP(mul_s24,  "mul.s24",  alu2,    49, 1, 2, none, signs | commutative)
GPUIR_OP(mull_u,   "mull.u",   alu2,    50, 1, 2, none, commutative)
GPUIR_OP(bfrev_b,  "bfrev.b",  alu1,    51, 1, 1, none, bitwise)
GPUIR_OP(clz_s,    "clz.s",    alu1,    52, 1, 1, none, signs)
GPUIR_OP(clz_b,    "clz.b",    alu1,    53, 1, 1, none, bitwise)
GPUIR_OP(shl_b,    "shl.b",    alu2,    54, 1, 2, none, bitwise)
GPUIR_OP(shr_b,    "shr.b",    alu2,    55, 1, 2, none, bitwise)
GPUIR_OP(ashr_b,   "ashr.b",   alu2,    56, 1, 2, none, bitwise)
GPUIR_OP(bary_f,   "bary.f",   bary,    57, 1, 2, none, varying)  // location, a vector of two barycentrics
GPUIR_OP(flat_b,   "flat.b",   flat,    57, 1, 2, none, varying)
GPUIR_OP(mgen_b,   "mgen.b",   alu2,    58, 1, 2, none, bitwise | uncertain)
GPUIR_OP(getbit_b, "getbit.b", alu2,    59, 1, 2, none, bitwise)
GPUIR_OP(setrm,    "setrm",    alu1,    60, 1, 1, none, uncertain)
GPUIR_OP(cbits_b,  "cbits.b",  alu1,    61, 1, 1, none, bitwise)
GPUIR_OP(shb,      "shb",      alu2,    62, 1, 2, none, uncertain)
GPUIR_OP(msad,     "msad",     alu2,    63, 1, 2, none, uncertain)

// Category 3. The condition of a `sel` is its middle operand.
GPUIR_OP(mad_u16,   "mad.u16",   alu3,   0,  1, 3, none,   half_sources | multiply_add | uncertain)
GPUIR_OP(madsh_u16, "madsh.u16", alu3,   1,  1, 3, none,   multiply_add | uncertain)
GPUIR_OP(mad_s16,   "mad.s16",   alu3,   2,  1, 3, none,   half_sources | signs | multiply_add | uncertain)
GPUIR_OP(madsh_m16, "madsh.m16", alu3,   3,  1, 3, none,   multiply_add)
GPUIR_OP(mad_u24,   "mad.u24",   alu3,   4,  1, 3, none,   multiply_add | commutative)
GPUIR_OP(mad_s24,   "mad.s24",   alu3,   5,  1, 3, none,   signs | multiply_add | commutative)
GPUIR_OP(mad_f16,   "mad.f16",   alu3,   6,  1, 3, none,   half_sources | floating | multiply_add | commutative)
GPUIR_OP(mad_f32,   "mad.f32",   alu3,   7,  1, 3, none,   floating | multiply_add | commutative)
GPUIR_OP(sel_b16,   "sel.b16",   alu3,   8,  1, 3, none,   half_sources)
GPUIR_OP(sel_b32,   "sel.b32",   alu3,   9,  1, 3, none,   plain)
GPUIR_OP(sel_s16,   "sel.s16",   alu3,   10, 1, 3, none,   half_sources | signs | uncertain)
GPUIR_OP(sel_s32,   "sel.s32",   alu3,   11, 1, 3, none,   signs | uncertain)
GPUIR_OP(sel_f16,   "sel.f16",   alu3,   12, 1, 3, none,   half_sources | floating | uncertain)
GPUIR_OP(sel_f32,   "sel.f32",   alu3,   13, 1, 3, none,   floating | uncertain)
GPUIR_OP(sad_s16,   "sad.s16",   alu3,   14, 1, 3, none,   half_sources | signs | uncertain)
GPUIR_OP(sad_s32,   "sad.s32",   alu3,   15, 1, 3, none,   half_sources | signs | uncertain)
GPUIR_OP(shrm,      "shrm",      shift3, 8,  1, 3, none,   plain)
GPUIR_OP(shlm,      "shlm",      shift3, 9,  1, 3, none,   plain)
GPUIR_OP(shrg,      "shrg",      shift3, 10, 1, 3, none,   plain)
GPUIR_OP(shlg,      "shlg",      shift3, 11, 1, 3, none,   plain)
GPUIR_OP(andg,      "andg",      shift3, 12, 1, 3, none,   plain)
GPUIR_OP(dp2acc,    "dp2acc",    dot,    0,  1, 3, dp2acc, plain)  // `mixed`, `high`
GPUIR_OP(dp4acc,    "dp4acc",    dot,    1,  1, 3, dp4acc, plain)
GPUIR_OP(wmm,       "wmm",       wmm,    0,  1, 3, none,   uncertain)
GPUIR_OP(wmm_accu,  "wmm.accu",  wmm,    1,  1, 3, none,   uncertain)

// Category 4.
GPUIR_OP(rcp,   "rcp",   special, 0,  1, 1, none, floating)
GPUIR_OP(rsq,   "rsq",   special, 1,  1, 1, none, floating)
GPUIR_OP(log2,  "log2",  special, 2,  1, 1, none, floating)
GPUIR_OP(exp2,  "exp2",  special, 3,  1, 1, none, floating)
GPUIR_OP(sin,   "sin",   special, 4,  1, 1, none, floating)
GPUIR_OP(cos,   "cos",   special, 5,  1, 1, none, floating)
GPUIR_OP(sqrt,  "sqrt",  special, 6,  1, 1, none, floating)
GPUIR_OP(hrsq,  "hrsq",  special, 9,  1, 1, none, floating)
GPUIR_OP(hlog2, "hlog2", special, 10, 1, 1, none, floating)
GPUIR_OP(hexp2, "hexp2", special, 11, 1, 1, none, floating)

// Category 5: `type`, `mask`. The definition reaches up to the highest component written. The operands of `texture` are
// source 1, source 2, sampler and texture; one that is not there is `Operand{}`. With `mode` imm the last two are
// immediates. Otherwise the texture is a register pair that holds both indices, and there is no sampler.
GPUIR_OP(isam,     "isam",     texture, 0,  1, 4, none, load | sampler | texture)
GPUIR_OP(isaml,    "isaml",    texture, 1,  1, 4, none, load | sampler | texture | two_sources)
GPUIR_OP(isamm,    "isamm",    texture, 2,  1, 4, none, load | sampler | texture)
GPUIR_OP(sam,      "sam",      texture, 3,  1, 4, none, load | sampler | texture | cross_lane)
GPUIR_OP(samb,     "samb",     texture, 4,  1, 4, none, load | sampler | texture | two_sources | cross_lane)
GPUIR_OP(saml,     "saml",     texture, 5,  1, 4, none, load | sampler | texture | two_sources)
GPUIR_OP(samgq,    "samgq",    texture, 6,  1, 4, none, load | sampler | texture)
GPUIR_OP(getlod,   "getlod",   texture, 7,  1, 4, none, load | sampler | texture | cross_lane)
GPUIR_OP(conv,     "conv",     texture, 8,  1, 4, none, load | sampler | texture | two_sources | uncertain)
GPUIR_OP(convm,    "convm",    texture, 9,  1, 4, none, load | sampler | texture | two_sources | uncertain)
GPUIR_OP(getsize,  "getsize",  texture, 10, 1, 4, none, load | texture)
GPUIR_OP(getbuf,   "getbuf",   texture, 11, 1, 4, none, load | texture | no_source)
GPUIR_OP(getpos,   "getpos",   texture, 12, 1, 4, none, load | texture)
GPUIR_OP(getinfo,  "getinfo",  texture, 13, 1, 4, none, load | texture | no_source)
GPUIR_OP(dsx,      "dsx",      texture, 14, 1, 4, none, cross_lane)
GPUIR_OP(dsy,      "dsy",      texture, 15, 1, 4, none, cross_lane)
GPUIR_OP(gather4r, "gather4r", texture, 16, 1, 4, none, load | sampler | texture)
GPUIR_OP(gather4g, "gather4g", texture, 17, 1, 4, none, load | sampler | texture)
GPUIR_OP(gather4b, "gather4b", texture, 18, 1, 4, none, load | sampler | texture)
GPUIR_OP(gather4a, "gather4a", texture, 19, 1, 4, none, load | sampler | texture)
GPUIR_OP(samgp0,   "samgp0",   texture, 20, 1, 4, none, load | sampler | texture)
GPUIR_OP(samgp1,   "samgp1",   texture, 21, 1, 4, none, load | sampler | texture)
GPUIR_OP(samgp2,   "samgp2",   texture, 22, 1, 4, none, load | sampler | texture)
GPUIR_OP(samgp3,   "samgp3",   texture, 23, 1, 4, none, load | sampler | texture)
GPUIR_OP(dsxpp_1,  "dsxpp.1",  texture, 24, 1, 4, none, cross_lane)
GPUIR_OP(dsypp_1,  "dsypp.1",  texture, 25, 1, 4, none, cross_lane)
GPUIR_OP(rgetpos,  "rgetpos",  texture, 26, 1, 4, none, plain)
GPUIR_OP(rgetinfo, "rgetinfo", texture, 27, 1, 4, none, no_source)
GPUIR_OP(tcinv,              "tcinv",              tcinv,     28, 0, 0, none,      side_effects)
// `width`. May have a second operand, tied: the old value
GPUIR_OP(brcst_active,       "brcst.active",       broadcast, 31, 1, 1, subgroups, cross_lane)
GPUIR_OP(quad_shuffle_brcst, "quad_shuffle.brcst", quad,      0,  1, 2, subgroups, cross_lane | two_sources)
GPUIR_OP(quad_shuffle_horiz, "quad_shuffle.horiz", quad,      1,  1, 1, subgroups, cross_lane)
GPUIR_OP(quad_shuffle_vert,  "quad_shuffle.vert",  quad,      2,  1, 1, subgroups, cross_lane)
GPUIR_OP(quad_shuffle_diag,  "quad_shuffle.diag",  quad,      3,  1, 1, subgroups, cross_lane)

// Category 6: `type`, `count`, `offset`. Operands are in the order of the text. A global address is a register pair.
GPUIR_OP(ldg,      "ldg",      ldg,         0,  1, 1, none, load)  // address
GPUIR_OP(ldg_a,    "ldg.a",    ldg_a,       0,  1, 2, none, load)  // address, index; `shift`
GPUIR_OP(ldg_k,    "ldg.k",    ldg_k,       0,  0, 1, none, load | writes_consts)  // address; `first_const`, `a1`
GPUIR_OP(ldl,      "ldl",      local_load,  1,  1, 1, none, load)  // address
GPUIR_OP(ldp,      "ldp",      local_load,  2,  1, 1, none, load)
GPUIR_OP(ldlw,     "ldlw",     local_load,  10, 1, 1, none, load)
GPUIR_OP(ldlv,     "ldlv",     ldlv,        31, 1, 0, none, load | varying)  // `offset` is the location
GPUIR_OP(stg,      "stg",      stg,         3,  0, 2, none, store)  // address, data
GPUIR_OP(stg_a,    "stg.a",    stg_a,       3,  0, 3, none, store)  // address, index, data; `shift`
GPUIR_OP(stl,      "stl",      local_store, 4,  0, 2, none, store)  // address, data
GPUIR_OP(stp,      "stp",      local_store, 5,  0, 2, none, store)
GPUIR_OP(stlw,     "stlw",     local_store, 11, 0, 2, none, store)
GPUIR_OP(stc,      "stc",      stc,         28, 0, 1, none, writes_consts)  // data; `first_const`, `a1`
// `first_const`; `offset` is the first word read
GPUIR_OP(stsc,     "stsc",     stsc,        29, 0, 0, stsc, writes_consts)
GPUIR_OP(resinfo,  "resinfo",  resinfo,     15, 1, 1, none, plain)  // descriptor; `dimensions`
GPUIR_OP(atomic_l, "atomic",   atomic_l,    0,  1, 2, none, atomic)  // address, value or (new, expected); `atomic`
GPUIR_OP(atomic_g, "atomic.g", atomic_g,    0,  1, 2, none, atomic)

// With a descriptor: `mode`, `bindless`, `base`; and but for `ldc`, `typed` and `dimensions`.
GPUIR_OP(ldib_b, "ldib.b", ldib, 6,  1, 2, none, load)  // coordinates, descriptor
GPUIR_OP(stib_b, "stib.b", stib, 29, 0, 3, none, store)  // data, coordinates, descriptor
// The data of `atomic.b` is (unused, value) or (unused, new, expected). Its definition is tied to that, and is either
// the first component, which gets the result, or the whole vector.
GPUIR_OP(atomic_b,   "atomic.b",   atomic_b,  0,  1, 3, none,       atomic)  // data, coordinates, descriptor; `atomic`
GPUIR_OP(resinfo_b,  "resinfo.b",  resinfo_b, 15, 1, 1, none,       plain)  // descriptor; defines a vector of three
GPUIR_OP(ldc,        "ldc",        ldc,       0,  1, 2, none,       load)  // offset in vec4, descriptor; `component`
GPUIR_OP(ldc_u,      "ldc.u",      ldc,       1,  1, 2, scalar_alu, load)  // the same, into shared registers
// the same, into the consts at a1.x
GPUIR_OP(ldc_k,      "ldc.k",      ldc_k,     30, 0, 2, none,       load | writes_consts)
GPUIR_OP(getspid,    "getspid",    identity,  36, 1, 0, none,       plain)
GPUIR_OP(getwid,     "getwid",     identity,  37, 1, 0, none,       plain)
GPUIR_OP(getfiberid, "getfiberid", identity,  38, 1, 0, subgroups,  plain)

// Category 7.
GPUIR_OP(bar,   "bar",   barrier, 0, 0, 0, none, side_effects)  // `global`, `local`, `reads`, `writes`
GPUIR_OP(fence, "fence", barrier, 1, 0, 0, none, side_effects)
// The numbers of these are bits 58:49.
GPUIR_OP(sleep_s,   "sleep.s",   cache, 0x080, 0, 0, none,  side_effects)
GPUIR_OP(sleep_l,   "sleep.l",   cache, 0x084, 0, 0, none,  side_effects)
GPUIR_OP(icinv,     "icinv",     cache, 0x0c0, 0, 0, none,  side_effects)
GPUIR_OP(dccln_shr, "dccln.shr", cache, 0x100, 0, 0, none,  side_effects)
GPUIR_OP(dccln_all, "dccln.all", cache, 0x104, 0, 0, none,  side_effects)
GPUIR_OP(dcinv_shr, "dcinv.shr", cache, 0x140, 0, 0, none,  side_effects)
GPUIR_OP(dcinv_all, "dcinv.all", cache, 0x144, 0, 0, none,  side_effects)
GPUIR_OP(dcflu_shr, "dcflu.shr", cache, 0x180, 0, 0, none,  side_effects)
GPUIR_OP(dcflu_all, "dcflu.all", cache, 0x184, 0, 0, none,  side_effects)
GPUIR_OP(ccinv,     "ccinv",     cache, 0x169, 0, 0, ccinv, side_effects)
GPUIR_OP(lock,      "lock",      cache, 0x1e1, 0, 0, lock,  side_effects)
GPUIR_OP(unlock,    "unlock",    cache, 0x1e5, 0, 0, lock,  side_effects)
// `scope`, `count`; `type` is f16 or f32
GPUIR_OP(alias,     "alias",     alias, 8,     1, 1, alias, side_effects | uncertain)

// Pseudo instructions take any number of slots, and are lowered before encoding.
GPUIR_OP(p_start,         "p_start",         pseudo, 0, 0, 0, none, side_effects)  // Defines the pinned inputs.
GPUIR_OP(p_phi,           "p_phi",           pseudo, 0, 0, 0, none, plain)  // One operand for each logical predecessor.
GPUIR_OP(p_linear_phi,    "p_linear_phi",    pseudo, 0, 0, 0, none, plain)  // One operand for each linear predecessor.
GPUIR_OP(p_parallel_copy, "p_parallel_copy", pseudo, 0, 0, 0, none, plain)
GPUIR_OP(p_create_vector, "p_create_vector", pseudo, 0, 0, 0, none, plain)
GPUIR_OP(p_split_vector,  "p_split_vector",  pseudo, 0, 0, 0, none, plain)
// The block's per-fiber work ends here.
GPUIR_OP(p_logical_end,   "p_logical_end",   pseudo, 0, 0, 0, none, side_effects)
GPUIR_OP(p_use,           "p_use",           pseudo, 0, 0, 0, none, side_effects)  // Keeps its operands alive.
// Stores operand 0 in the slot that operand 1 numbers.
GPUIR_OP(p_spill,         "p_spill",         pseudo, 0, 0, 0, none, side_effects)
GPUIR_OP(p_reload,        "p_reload",        pseudo, 0, 0, 0, none, plain)  // Loads the slot that operand 0 numbers.
// Stands for what a builder refused. Never legal.
GPUIR_OP(p_ballot,        "p_ballot",        pseudo, 0, 0, 0, none, cross_lane)
GPUIR_OP(p_read_lane,     "p_read_lane",     pseudo, 0, 0, 0, none, cross_lane)
GPUIR_OP(p_scan,          "p_scan",          pseudo, 0, 0, 0, none, cross_lane)
GPUIR_OP(p_indexed_const, "p_indexed_const", pseudo, 0, 0, 0, none, plain)
GPUIR_OP(p_refused,       "p_refused",       pseudo, 0, 0, 0, none, side_effects)

#undef GPUIR_OP
