// Changes that keep enough of an input's form to get past the first checks, which changes to bytes seldom do.
#pragma once

#include <random>
#include <string>
#include <string_view>

#include "tests/fuzz/input.hpp"

namespace gpuir::fuzz {

using Random = std::minstd_rand;

/// The first line of an input, with another target of the same maker and other options.
std::string mutate_settings(const Input& input, Random& random);
std::string mutate_spirv(std::string_view module, Random& random);
std::string mutate_text(std::string_view text, Random& random);

}  // namespace gpuir::fuzz
