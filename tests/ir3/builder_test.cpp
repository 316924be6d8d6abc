#include "gpuir/ir3/builder.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <sstream>

#include "gpuir/ir3/assemble.hpp"
#include "gpuir/object/ir3/codec.hpp"
#include "tests/support/must_not_compile.hpp"
#include "tests/support/support.hpp"

namespace gpuir::ir3 {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::Equals;

// The words are from Turnip's listings.
constexpr auto saxpy = assemble<a740>([](auto& a) {
  const Label main = a.label();
  a.emit(op::getone, main);
  a.emit(op::stsc, count<32>);
  a.emit(op::resinfo_b, vec<3>(r<63>.x), 1, bindless<0>);
  a.bind(main);
  a.emit(op::add_u, r<48>.x, r<48>.x, c<9>.x, jp);
  a.emit(op::cmps_u, p0.x, r<0>.x, c<0>.y, lt, nops<3>);
  a.emit(op::predt, p0.x);
  a.emit(op::isam, r<0>.w, r<0>.x, 0, 0, vectored, linear, bindless<0>);
  a.emit(op::mad_f32, r<0>.w, c<0>.x, r<0>.w, r<1>.x, sy, nops<3>);
  a.emit(op::stib_b, r<0>.w, r<0>.x, 1, bindless<0>);
  a.emit(op::mul_f, r<2>.w, r<2>.x, 2.0F);
  a.emit(op::cmps_s, r<1>.w, hr<3>.x, 0, eq, nops<2>);
  a.emit(op::getone, main);
});
static_assert(saxpy == std::array<std::uint64_t, 12>{0x0282000000000003, 0xc746000020c00000, 0xc02602fc0063c100,
                                                     0x4a1000c0102400c0, 0x429808f810010000, 0x0682000000000000,
                                                     0xa00c3103c0040001, 0x7381880300049000, 0xc026020300674100,
                                                     0x4070000b28030008, 0x42ac40072000000c, 0x02820000fffffff8});

// Long code is checked in several constant expressions, and a branch crosses them.
constexpr auto far = assemble<a630>([](auto& a) {
  const Label top = a.label();
  const Label bottom = a.label();
  a.bind(top);
  a.emit(op::jump, bottom);
  for (int i = 0; i < 64; ++i) a.emit(op::nop);
  a.bind(bottom);
  a.emit(op::jump, top);
});
static_assert(far.size() == 66 && far.front() == 0x0100000000000041 && far.back() == 0x01000000ffffffbf);

TEST_CASE("the assembler takes registers, numbers and opcodes at run time") {
  Assembler<a630> a;
  a.emit(op::add_f, numbered<Half>(5), -abs(hr<0>.x), -0.5F);
  a.emit(op::mov, a0, -3);
  a.emit(op::mov, relative(2), numbered<Const>(7));
  CHECK(a.emit(Opcode::xor_b, physical(1), ~r<0>.x, -1));
  CHECK(a.emit(Opcode::getfiberid, r<0>.x).error().code == ErrorCode::unsupported);
  a.emit_unchecked(op::rcp, r<0>.x, c<0>.x);
  const Result<std::vector<std::uint64_t>> words = a.finish();
  REQUIRE_THAT(to_string(words.errors()), Equals(""));
  std::string text;
  for (const std::uint64_t word : *words) text += object::to_string(*object::decode(word, a630), a630) + '\n';
  CHECK(text ==
        "add.f hr1.y, (absneg)hr0.x, (neg)h(0.5)\nmova a0.x, -3\nmov.u32u32 r<a0.x + 2>, c1.w\n"
        "xor.b r0.y, (neg)r0.x, -1\nrcp r0.x, c0.x\n");
}

TEST_CASE("what only a value shows is reported by finish") {
  Assembler<a630> a;
  a.emit(op::add_u, r<0>.x, r<0>.x, 5000);
  a.emit(op::mov, numbered<Full>(200), 0);
  a.emit(op::mov, hr<0>.x, 70000);
  a.emit(op::ldl, r<0>.x, r<0>.y, offset(1 << 16));
  a.emit(op::mov, Full{}, 0);
  a.emit(op::jump, Label{});
  const Errors errors = a.finish().errors();
  REQUIRE(errors.size() == 6);
  CHECK(errors[0].message == "instruction 0: add.u on a630: operand 1: must be -1024 to 1023");
  CHECK(errors[5].message == "instruction 5: jump on a630: its label is never bound");
}

TEST_CASE("the builder makes values, blocks and edges") {
  Program program{a740};
  Builder<a740> b{program};
  const auto [ids, group] = b.inputs(vec<3>(r<0>.x), r<48>.x);
  const Full x = b.split(ids)[0];
  const Shared first = b.emit(op::shl_b, group, 6, into(Shared{}));
  const Label loop = b.label();
  const BlockId entry = b.block();
  b.bind(loop);
  const Full i = b.phi<Full>();
  const Full next = b.emit(op::add_u, i, first);
  b.emit(op::br, !b.emit(op::cmps_u, next, c<0>.x, ge, into(Predicate{})), loop);
  b.incoming(i, b.block(), next);
  b.incoming(i, entry, x);
  const Halves<2> loaded = b.emit(op::ldg, b.combine(x, next), as<Type::f16>, count<2>, offset(-8));
  const Fulls<2> old = b.emit(op::atomic_b, b.combine(x, x), x, next, uniform, bindless<1>, operation<Atomic::max>);
  b.use(pin(loaded, vec<2>(hr<1>.x)), old);
  b.emit(op::end);
  REQUIRE_THAT(to_string(b.finish().errors()), Equals(""));
  CHECK(object::to_string(program) == R"(gpuir machine 1 a740
bb0:
  p_start %0:r3@r0.x, %1:s1@r48.x =
  p_split_vector %2:r1, %3:r1, %4:r1 = %0
  shl.b %5:s1, %1, 6
bb1: from(bb0, bb1) logical_to(bb2, bb1) linear_to(bb2, bb1)
  p_phi %6:r1 = %2, %7
  add.u %7:r1, %6, %5
  cmps.u.ge %8:p1, %7, c0.x
  br !%8, #bb1
bb2: from(bb1)
  p_create_vector %9:r2 = %2, %7
  ldg.f16 %10:h2, g[%9-8], 2
  p_create_vector %11:r2 = %2, %2
  atomic.b.max.untyped.1d.u32.1.uniform.base1 %12:r2, %11, %2, %7
  p_use %10@hr1.x, %12
  end
)");
}

TEST_CASE("the builder reports what its types cannot show") {
  const auto first_error = [](auto write) {
    Program program{a630};
    Builder<a630> b{program};
    write(b, std::get<0>(b.inputs(r<0>.x)));
    return to_string(b.finish().errors());
  };
  CHECK_THAT(first_error([](auto& b, Full x) { b.use(b.emit(op::mul_f, x, 3.0F)); }), ContainsSubstring("the table"));
  CHECK_THAT(first_error([](auto& b, Full) { b.emit(op::jump, b.label()); }), ContainsSubstring("never bound"));
  CHECK_THAT(first_error([](auto& b, Full x) { b.emit(op::mov, x, into(Relative{})); }),
             ContainsSubstring("a register"));
  CHECK_THAT(first_error([](auto& b, Full x) { b.incoming(x, b.block(), x); }), ContainsSubstring("takes a phi"));
  CHECK_THAT(first_error([](auto& b, Full) {
               b.bind(b.label());
               b.template phi<Full>();
             }),
             ContainsSubstring("is missing"));
  Program other{a740};
  CHECK_FALSE(Builder<a630>{other}.finish());
}

std::string source_of(const std::vector<testing::Case>& cases, std::string testing::Case::* code) {
  std::ostringstream source;
  source << "#include \"gpuir/ir3/assemble.hpp\"\n#include \"gpuir/ir3/builder.hpp\"\nusing namespace gpuir::ir3;\n";
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const testing::Case& each = cases[i];
    source << "void case" << i;
    if (each.kind == "builder") {
      source << "(Builder<" << each.arguments
             << ">& b, Full x, Full y, Half h, Shared s, Predicate p, Fulls<2> pair, Label there) {" << each.*code
             << ";}\n";
    } else if (each.kind == "assembler") {
      source << "(Assembler<" << each.arguments << ">& a) {" << each.*code << ";}\n";
    } else {
      source << "() { assemble<" << each.arguments << ">([](auto& a) {" << each.*code << ";}); }\n";
    }
  }
  return source.str();
}

TEST_CASE("an illegal placement does not compile, the error names the rule, and its twin compiles", "[compilers]") {
  const std::vector<testing::Case> cases = testing::read_cases("tests/ir3/data/must_not_compile.txt");
  for (const std::string& compiler : {std::string{"g++"}, testing::tool("clang++")}) {
    testing::check_each_is_refused(compiler, source_of(cases, &testing::Case::illegal), cases);
    testing::check_compiles(compiler, source_of(cases, &testing::Case::legal));
  }
}

}  // namespace
}  // namespace gpuir::ir3
