#pragma once

// Every *_simd.cpp file includes this before Highway, which compiles that file once for each
// instruction set. The -inl.h files are such a file's chapters: they have no guards or includes of
// their own, and each may use those before it.

#include <algorithm>
#include <array>
#include <numbers>

#include "base/workers.h"
#include "sim/simd/bits.h"
#include "sim/simd/fixed_point.h"
#include "sim/simd/index_list.h"
#include "sim/simd/instruction_set.h"

// Sizeless vectors cannot be members of a struct, and SSSE3 has no users to speak of.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

/// The copy of `function` that was compiled for an `InstructionSet`.
#define HORDEWIRE_DISPATCH(set, function)                                              \
  std::array<decltype(HWY_CHOOSE_FALLBACK(function)), 5>{                              \
      HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_SSE4(function), \
      HWY_CHOOSE_NEON(function), HWY_CHOOSE_FALLBACK(function)}[(set).number]
