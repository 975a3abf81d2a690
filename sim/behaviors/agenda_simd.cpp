#include "sim/behaviors/agenda.h"
#include "sim/behaviors/idle.h"
#include "sim/behaviors/line_of_sight.h"
#include "sim/behaviors/obeying.h"
#include "sim/behaviors/out_of_sight.h"
#include "sim/simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/behaviors/agenda_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hordewire::HWY_NAMESPACE {
namespace {

#include "sim/simd/lanes-inl.h"
#include "sim/state/block-inl.h"
#include "sim/behaviors/group_pace-inl.h"
#include "sim/behaviors/news-inl.h"
#include "sim/behaviors/agenda-inl.h"
// clang-format on

}  // namespace
}  // namespace hordewire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hordewire {

void Agenda::operator()(size_t first, LineFlags& flags) const {
  HORDEWIRE_DISPATCH(step.simd, flag_thinkers)(*this, first, flags);
}

}  // namespace hordewire
#endif
