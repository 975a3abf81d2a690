// Arithmetic on one agent to a lane. Only operations that IEEE 754 defines exactly belong here: no
// fused multiply-add and no approximate reciprocal, or the instruction sets would disagree.

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<int32_t> kInts;
inline constexpr hn::ScalableTag<uint32_t> kWords;
inline constexpr int32_t kLanes = static_cast<int32_t>(hn::MaxLanes(kFloats));
static_assert(kLanes <= Words::kFrontPadding && Workers::kRangeSize % kLanes == 0);

using Float = hn::Vec<hn::ScalableTag<float>>;
using Int = hn::Vec<hn::ScalableTag<int32_t>>;
using Mask = hn::Mask<hn::ScalableTag<float>>;

HWY_INLINE Float splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Int splat(int32_t value) { return hn::Set(kInts, value); }
HWY_INLINE Float splat(Float value) { return value; }
HWY_INLINE Int splat(Int value) { return value; }

HWY_INLINE Float operator+(Float a, float b) { return a + splat(b); }
HWY_INLINE Float operator-(Float a, float b) { return a - splat(b); }
HWY_INLINE Float operator*(Float a, float b) { return a * splat(b); }
HWY_INLINE Float operator-(float a, Float b) { return splat(a) - b; }
HWY_INLINE Float operator/(float a, Float b) { return splat(a) / b; }
HWY_INLINE Float operator-(Float a) { return hn::Neg(a); }
HWY_INLINE Mask operator<(Float a, float b) { return a < splat(b); }
HWY_INLINE Mask operator>(Float a, float b) { return a > splat(b); }
HWY_INLINE Int operator+(Int a, int32_t b) { return a + splat(b); }
HWY_INLINE Int operator-(Int a, int32_t b) { return a - splat(b); }

HWY_INLINE Mask operator&(Mask a, Mask b) { return hn::And(a, b); }
HWY_INLINE Mask operator|(Mask a, Mask b) { return hn::Or(a, b); }
HWY_INLINE Mask operator~(Mask a) { return hn::Not(a); }
HWY_INLINE Mask unless(Mask wanted, Mask exception) { return hn::AndNot(exception, wanted); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(kFloats, mask); }
HWY_INLINE bool all(Mask mask) { return hn::AllTrue(kFloats, mask); }
HWY_INLINE Mask less(Int a, Int b) { return hn::RebindMask(kFloats, a < b); }
HWY_INLINE Mask equal(Int a, Int b) { return hn::RebindMask(kFloats, a == b); }

HWY_INLINE Float pick(Mask mask, Float yes, Float no) { return hn::IfThenElse(mask, yes, no); }
HWY_INLINE Int pick(Mask mask, Int yes, Int no) {
  return hn::IfThenElse(hn::RebindMask(kInts, mask), yes, no);
}
/// Returns `value` where the mask holds, and zero elsewhere.
HWY_INLINE Float only(Mask mask, Float value) { return hn::IfThenElseZero(mask, value); }
HWY_INLINE Int only(Mask mask, Int value) {
  return hn::IfThenElseZero(hn::RebindMask(kInts, mask), value);
}

/// NEON's own minimum and maximum rank -0 below +0, where those of x86 give the second of the two.
template <class Lanes>
inline constexpr bool kRanksZeros = HWY_TARGET == HWY_NEON && std::is_same_v<Lanes, Float>;

template <class Lanes, class Other>
HWY_INLINE Lanes min(Lanes a, Other b) {
  if constexpr (kRanksZeros<Lanes>) return pick(a < splat(b), a, splat(b));
  return hn::Min(a, splat(b));
}
template <class Lanes, class Other>
HWY_INLINE Lanes max(Lanes a, Other b) {
  if constexpr (kRanksZeros<Lanes>) return pick(a > splat(b), a, splat(b));
  return hn::Max(a, splat(b));
}
HWY_INLINE Float sat(Float x) { return min(max(x, 0.F), 1.F); }
HWY_INLINE Float to_float(Int value) { return hn::ConvertTo(kFloats, value); }
HWY_INLINE int32_t lowest(Int value) { return hn::GetLane(hn::MinOfLanes(kInts, value)); }
HWY_INLINE int32_t highest(Int value) { return hn::GetLane(hn::MaxOfLanes(kInts, value)); }
HWY_INLINE int32_t total(Int value) { return hn::GetLane(hn::SumOfLanes(kInts, value)); }
HWY_INLINE std::array<int32_t, kLanes> to_array(Int value) {
  std::array<int32_t, kLanes> lanes;
  hn::StoreU(value, kInts, lanes.data());
  return lanes;
}

/// Writes the index of each lane that is in the mask and before `end`, and returns how many there
/// are. It may write a line of words.
HWY_INLINE size_t list_lanes(Mask mask, size_t first, size_t end, uint32_t* out) {
  const Mask wanted = mask & hn::FirstN(kFloats, std::min<size_t>(end - first, kLanes));
  // Highway's own CompressStore copies a table of 1 KiB in each call, as GCC 12 compiles
  // version 1.0.
  std::array<uint8_t, 8> bits{};
  hn::StoreMaskBits(kFloats, wanted, bits.data());
  return list_bits<kLanes>(bits[0] | bits[1] << 8, static_cast<uint32_t>(first), out);
}

/// Returns zero for a value that is too small to matter, which would otherwise decay into slow
/// subnormals.
HWY_INLINE Float flush(Float value) { return only(hn::Abs(value) > 1e-6F, value); }

template <Bits kBits>
HWY_INLINE Int get(Int word) {
  return hn::And(hn::ShiftRight<kBits.shift>(word), splat((1 << kBits.count) - 1));
}
template <Bits kBits, class Value>
HWY_INLINE Mask has(Int word, Value value) {
  const int32_t wanted = static_cast<int32_t>(value) << kBits.shift;
  return equal(hn::And(word, splat(kBits.mask())), splat(wanted));
}
/// Returns `word`, with `value` in its bits where the mask holds.
template <Bits kBits, class Value>
HWY_INLINE Int with(Int word, Mask mask, Value value) {
  const int32_t bits = static_cast<int32_t>(value) << kBits.shift;
  return pick(mask, hn::Or(hn::And(word, splat(~kBits.mask())), splat(bits)), word);
}

/// Returns 32 bits that look random.
HWY_INLINE Int hash(Int value) {
  auto bits = hn::BitCast(kWords, value);
  bits = hn::Xor(bits, hn::ShiftRight<16>(bits)) * hn::Set(kWords, 0x7feb352dU);
  bits = hn::Xor(bits, hn::ShiftRight<15>(bits)) * hn::Set(kWords, 0x846ca68bU);
  return hn::BitCast(kInts, hn::Xor(bits, hn::ShiftRight<16>(bits)));
}
/// Some bits of a hash as a number between -1 and 1, and never 0.
template <Bits kBits>
HWY_INLINE Float signed_noise(Int bits) {
  return (to_float(get<kBits>(bits)) + 0.5F) * (2.F / (1 << kBits.count)) - 1.F;
}

struct Vec {
  Float x;
  Float y;
};

HWY_INLINE Vec zero_vec() { return {splat(0.F), splat(0.F)}; }
HWY_INLINE Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y}; }
HWY_INLINE Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y}; }
HWY_INLINE Vec operator-(Vec v) { return {-v.x, -v.y}; }
HWY_INLINE Vec operator*(Vec v, Float scale) { return {v.x * scale, v.y * scale}; }
HWY_INLINE Vec operator*(Vec v, float scale) { return v * splat(scale); }
HWY_INLINE Float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y; }
HWY_INLINE Float cross(Vec a, Vec b) { return a.x * b.y - a.y * b.x; }
HWY_INLINE Vec left_of(Vec v) { return {-v.y, v.x}; }
HWY_INLINE Float length(Vec v) { return hn::Sqrt(dot(v, v)); }
HWY_INLINE Vec pick(Mask mask, Vec yes, Vec no) {
  return {pick(mask, yes.x, no.x), pick(mask, yes.y, no.y)};
}
HWY_INLINE Vec only(Mask mask, Vec v) { return {only(mask, v.x), only(mask, v.y)}; }
HWY_INLINE Vec flush(Vec v) { return {flush(v.x), flush(v.y)}; }
HWY_INLINE Vec mix(Vec from, Vec to, Float share) { return from + (to - from) * share; }

/// The direction of `v`, whose length is `size`; zero if it has none.
HWY_INLINE Vec unit(Vec v, Float size) { return v * only(size > 1e-6F, 1.F / max(size, 1e-6F)); }
HWY_INLINE Vec unit(Vec v) { return unit(v, length(v)); }
/// Shortens `v` to at most `limit`, keeping its direction.
HWY_INLINE Vec clamp_length(Vec v, Float limit) {
  return v * min(limit / max(length(v), 1e-12F), 1.F);
}

/// A position, in fixed-point units.
struct Point {
  Int x;
  Int y;
};

/// Returns the offset from `from` to `to`, in metres.
HWY_INLINE Vec offset(Point from, Point to) {
  return Vec{to_float(to.x - from.x), to_float(to.y - from.y)} * (1.F / kUnitsPerMeter);
}

// Reads near where the pass has just been.
HWY_INLINE Float peek(const Column<float>& c, ptrdiff_t i) {
  return hn::LoadU(kFloats, c.data() + i);
}
HWY_INLINE Int peek(const Words& c, ptrdiff_t i) {
  return hn::BitCast(kInts, hn::LoadU(kWords, c.words() + i));
}
HWY_INLINE Vec peek(const Columns2<float>& c, ptrdiff_t i) { return {peek(c.x, i), peek(c.y, i)}; }
HWY_INLINE Point peek(const Columns2<int32_t>& c, ptrdiff_t i) {
  return {peek(c.x, i), peek(c.y, i)};
}

/// A pass walks more columns at once than the processor can follow by itself. The far fetch is
/// beyond the next row, where a large crowd's neighbours are, and hides the wait for main memory.
HWY_INLINE void fetch_ahead(const Words& c, ptrdiff_t i) {
  const uintptr_t beyond = reinterpret_cast<uintptr_t>(c.words() + i) + 2048 * sizeof(uint32_t);
  __builtin_prefetch(c.words() + i + Words::kBackPadding / 2);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not lie so far past the column's end.
  __builtin_prefetch(reinterpret_cast<void*>(beyond), 0, 2);
}
template <class T>
HWY_INLINE void fetch_ahead(const Columns2<T>& c, ptrdiff_t i) {
  fetch_ahead(c.x, i);
  fetch_ahead(c.y, i);
}

template <class Columns>
HWY_INLINE auto load(const Columns& c, ptrdiff_t i) {
  fetch_ahead(c, i);
  return peek(c, i);
}
HWY_INLINE void store(Column<float>& c, ptrdiff_t i, Float v) {
  fetch_ahead(c, i);
  hn::Store(v, kFloats, c.data() + i);
}
HWY_INLINE void store(Column<int32_t>& c, ptrdiff_t i, Int v) {
  fetch_ahead(c, i);
  hn::Store(v, kInts, c.data() + i);
}
template <class T, class Pair>
HWY_INLINE void store(Columns2<T>& c, ptrdiff_t i, Pair v) {
  store(c.x, i, v.x);
  store(c.y, i, v.y);
}
