#include "proto/wire/rice.h"

#include <algorithm>
#include <utility>

#include "base/assert.h"
#include "proto/wire/bytes.h"

// A Rice code's two parts travel apart: all the remainders, then all the quotients. So no number's
// place depends on the one before it, and both ends work on several at once.

namespace hordewire {
namespace {

/// A group of up to so many has one width for all its numbers, and no mode.
constexpr size_t kMostInAShortGroup = 4;
constexpr size_t kWidthBits = 5;
/// This code stands for a width of 32 bits.
constexpr uint32_t kFullWidth = 31;

// Any other starts with its mode: a Rice parameter, or one of these three.
constexpr size_t kModeBits = 5;
constexpr uint32_t kMostParameter = 23;
constexpr uint32_t kMasked = 29;
constexpr uint32_t kSparse = 30;
constexpr uint32_t kAllZero = 31;
constexpr size_t kSparseCountBits = 4;
/// A quotient stops here and its excess follows the group, which bounds the cost of an outlier.
constexpr uint32_t kEscape = 12;
/// Up to this parameter, four remainders go in one word.
constexpr uint32_t kMostNarrowParameter = 14;

using EightHalves = uint16_t __attribute__((vector_size(16)));
using SignedHalves = int16_t __attribute__((vector_size(16)));
using SixteenBytes = uint8_t __attribute__((vector_size(16)));

constexpr uint64_t low_bits(size_t count) { return (uint64_t{1} << count) - 1; }

Four at_most(Four four, uint32_t most) { return four < most ? four : most; }

std::array<Four, 4> widened(SixteenBytes bytes) {
  const auto low = std::bit_cast<EightHalves>(__builtin_shufflevector(
      bytes, SixteenBytes{}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  const auto high = std::bit_cast<EightHalves>(__builtin_shufflevector(
      bytes, SixteenBytes{}, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31));
  const auto first = [](EightHalves of) {
    return std::bit_cast<Four>(
        __builtin_shufflevector(of, EightHalves{}, 0, 8, 1, 9, 2, 10, 3, 11));
  };
  const auto second = [](EightHalves of) {
    return std::bit_cast<Four>(
        __builtin_shufflevector(of, EightHalves{}, 4, 12, 5, 13, 6, 14, 7, 15));
  };
  return {first(low), second(low), first(high), second(high)};
}

/// Sums a padded group's values, each cut off at `most`, which must be under 2²⁷.
uint64_t capped_sum(const Group& group, uint32_t most) {
  Four sum{};
  for (size_t i = 0; i < group.size(); i += 4) sum += at_most(group.four(i), most);
  return uint64_t{sum[0]} + sum[1] + sum[2] + sum[3];
}

/// What one pass over a padded group tells of how to write it.
struct Survey {
  explicit Survey(const Group& group) {
    Four zeros{};
    Four sums{};
    Four bits{};
    size_t i = 0;
    for (; i < group.size(); i += 4) {
      zeros -= group.four(i) == 0;
      sums += group.four(i);
      bits |= group.four(i);
    }
    not_zero = i - sum_of(zeros);
    bound = bits[0] | bits[1] | bits[2] | bits[3];
    sum = uint64_t{sums[0]} + sums[1] + sums[2] + sums[3];
  }

  size_t not_zero;
  /// No value of the group is greater than this.
  uint32_t bound;
  /// Right if the bound is under 2²⁷.
  uint64_t sum;
};

/// Chooses the Rice parameter from the mean of the values. They are cut off at a few times that
/// mean, so that an outlier, which is escaped, does not lengthen all the others.
uint32_t best_parameter(const Group& group, const Survey& survey) {
  const auto cut_off_at = [&](uint32_t most) {
    const uint64_t sum = survey.bound <= most ? survey.sum : capped_sum(group, most);
    return std::min<uint32_t>(std::bit_width(3 * sum / (5 * group.size())), kMostParameter);
  };
  uint32_t parameter = cut_off_at(8U << kMostParameter);
  while (parameter > 0) {
    const uint32_t lower = cut_off_at(kEscape << parameter);
    if (lower >= parameter) break;
    parameter = lower;
  }
  return parameter;
}

struct Codes {
  Codes then(Codes next) const { return {bits | next.bits << count, count + next.count}; }
  uint64_t bits;
  uint64_t count;
};

/// The codes of two quotients, indexed by `first | second << 4`.
constexpr std::array<Codes, 256> kQuotientPairs = [] {
  std::array<Codes, 256> pairs{};
  for (uint64_t first = 0; first <= kEscape; ++first) {
    for (uint64_t second = 0; second <= kEscape; ++second)
      pairs[first | second << 4] = {(1 | uint64_t{2} << second) << first, first + second + 2};
  }
  return pairs;
}();

/// Lists where the one-bits of a run of bytes are, modulo 256.
class OneBits {
 public:
  using Places = std::array<uint8_t, kMaxChunkRecords + 17>;

  /// The list is kept apart, so that the rest can stay in registers.
  explicit OneBits(Places& places) : places_(places) {}
  size_t count() const { return count_; }
  /// Requires a count of at most 8 over `kMaxChunkRecords`.
  void add(uint8_t byte) {
    const uint64_t places = kTable.places[byte] + start_ * uint64_t{0x0101'0101'0101'0101};
    std::memcpy(&places_[count_], &places, sizeof places);
    count_ += kTable.counts[byte];
    start_ += 8;
  }
  /// Makes up one-bits that directly follow the one at `index`, as far as `gaps` reads.
  void end_at(size_t index) {
    const SixteenBytes after =
        SixteenBytes{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16} + places_[index];
    std::memcpy(&places_[index + 1], &after, sizeof after);
  }
  /// How many zero-bits lie between each of sixteen one-bits and the next.
  SixteenBytes gaps(size_t first) const {
    const auto load = [&](size_t i) { return std::bit_cast<SixteenBytes>(load_four(&places_[i])); };
    return load(first + 1) - load(first) - 1;
  }

 private:
  struct Table {
    std::array<uint64_t, 256> places;
    std::array<uint8_t, 256> counts;
  };
  static constexpr Table kTable = [] {
    Table table{};
    for (size_t byte = 0; byte < table.counts.size(); ++byte) {
      for (uint64_t bit = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1) != 0) table.places[byte] |= bit << 8 * table.counts[byte]++;
      }
    }
    return table;
  }();

  Places& places_;
  size_t count_ = 0;
  uint8_t start_ = 0;
};

}  // namespace

void BitWriter::put_group(Group& group) {
  if (group.size() <= kMostInAShortGroup) return put_short(group.values());
  group.pad();
  const Survey survey(group);
  const size_t count = survey.not_zero;
  if (count == 0) return put_zeros(group.size());
  if (4 * count + 10 <= group.size() && count <= 1 << kSparseCountBits) return put_sparse(group);
  const uint32_t parameter = best_parameter(group, survey);
  // A mask takes a bit from every value, and spares each zero its code.
  const bool masked = (group.size() - count) * (parameter + 1) > group.size() + kModeBits;
  masked ? put_masked(group) : put_rice(group, parameter, survey.bound);
}

void BitWriter::put_zeros(size_t count) {
  if (count > 0) count <= kMostInAShortGroup ? put(0, kWidthBits) : put(kAllZero, kModeBits);
}

void BitWriter::put_short(std::span<const uint32_t> values) {
  if (values.empty()) return;
  uint32_t all = 0;
  for (const uint32_t value : values) all |= value;
  const uint32_t width = std::min<uint32_t>(std::bit_width(all), kFullWidth);
  put(width, kWidthBits);
  for (const uint32_t value : values) put(value, width == kFullWidth ? 32 : width);
}

void BitWriter::put_inner(Group& group) {
  if (group.size() <= kMostInAShortGroup) return put_short(group.values());
  group.pad();
  const Survey survey(group);
  put_rice(group, best_parameter(group, survey), survey.bound);
}

void BitWriter::put_rice(const Group& group, uint32_t parameter, uint32_t bound) {
  put(parameter, kModeBits);
  if (bound <= INT16_MAX && parameter <= kMostNarrowParameter) {
    if (parameter > 0) put_narrow_remainders(group, parameter);
    if (!put_narrow_quotients(group, parameter)) return;
  } else {
    for (const uint32_t value : group.values()) put(value & low_bits(parameter), parameter);
    for (const uint32_t value : group.values()) {
      const uint32_t quotient = std::min(value >> parameter, kEscape);
      put(uint64_t{1} << quotient, quotient + 1);
    }
  }
  for (const uint32_t value : group.values()) {
    if (value >> parameter >= kEscape) put_short({{(value >> parameter) - kEscape}});
  }
}

void BitWriter::put_narrow_remainders(const Group& group, uint32_t parameter) {
  const auto mask = static_cast<uint32_t>(low_bits(parameter));
  const auto joined = [&](size_t first) {
    const auto spread = std::bit_cast<TwoWords>(group.four(first) & mask);
    const TwoWords pairs = (spread & UINT32_MAX) | spread >> 32 << parameter;
    return pairs[0] | pairs[1] << 2 * parameter;
  };
  BitWriter out = *this;  // It stays in registers, where the bytes written might alias this.
  const size_t size = group.size();
  size_t i = 0;
  for (; 8 * parameter <= kMostBits && i + 8 <= size; i += 8) {
    // Each word has two pairs, 16 bits apart: of the first four values, and of the next.
    const auto spread =
        std::bit_cast<TwoWords>((group.four(i) & mask) | (group.four(i + 4) & mask) << 16);
    const TwoWords pairs = (spread & UINT32_MAX) | spread >> 32 << parameter;
    const TwoWords apart = (pairs & UINT16_MAX) | pairs >> 16 << 4 * parameter;
    out.put(apart[0] | apart[1] << 2 * parameter, size_t{8} * parameter);
  }
  for (; i < size; i += 4) out.put(joined(i), std::min<size_t>(size - i, 4) * parameter);
  *this = out;
}

/// Returns whether any was escaped.
bool BitWriter::put_narrow_quotients(const Group& group, uint32_t parameter) {
  BitWriter out = *this;
  const size_t size = group.size();
  SignedHalves most{};
  for (size_t i = 0; i < size; i += 8) {
    // Lane by lane: values 0, 4, 1, 5, 2, 6, 3 and 7.
    auto quotients =
        std::bit_cast<SignedHalves>(group.four(i) | group.four(i + 4) << 16) >> parameter;
    quotients = quotients < int16_t{kEscape} ? quotients : int16_t{kEscape};
    most = most > quotients ? most : quotients;
    const auto words = std::bit_cast<TwoWords>(quotients);
    const TwoWords pairs = words | words >> 28;
    const auto four_from = [&](int bit) {
      return kQuotientPairs[static_cast<uint8_t>(pairs[0] >> bit)].then(
          kQuotientPairs[static_cast<uint8_t>(pairs[1] >> bit)]);
    };
    const auto [first, second] = std::pair(four_from(0), four_from(16));
    if (i + 8 <= size && first.count + second.count <= kMostBits) [[likely]] {
      const Codes all = first.then(second);
      out.put(all.bits, all.count);
      continue;
    }
    // The zeros that pad the group have taken a bit each.
    const auto put_four = [&](Codes codes, size_t from) {
      const size_t count = codes.count - std::min<size_t>(std::max(from + 4, size) - size, 4);
      out.put(codes.bits & low_bits(count), count);
    };
    put_four(first, i);
    put_four(second, i + 4);
  }
  *this = out;
  return any_of(std::bit_cast<Four>(most == int16_t{kEscape}));
}

void BitWriter::put_sparse(const Group& group) {
  Group gaps;
  Group rest;
  size_t after_last = 0;
  for (size_t first = 0; first < group.size(); first += 4) {
    const Four four = group.four(first);
    if (!any_of(four)) continue;
    for (size_t lane = 0; lane < 4; ++lane) {
      if (four[lane] == 0) continue;
      gaps.push(static_cast<uint32_t>(first + lane - std::exchange(after_last, first + lane + 1)));
      rest.push(four[lane] - 1);
    }
  }
  put(kSparse | (gaps.size() - 1) << kModeBits, kModeBits + kSparseCountBits);
  put_inner(gaps);
  put_inner(rest);
}

void BitWriter::put_masked(const Group& group) {
  constexpr size_t kInAWord = 32;
  Group rest;
  size_t count = 0;
  put(kMasked, kModeBits);
  for (size_t first = 0; first < group.size(); first += kInAWord) {
    const size_t bits = std::min(kInAWord, group.size() - first);
    Four mask{};
    for (size_t i = 0; i < bits; i += 4) {
      const Four four = group.four(first + i);
      mask |= (four != 0) & Four{1, 2, 4, 8} << i;
    }
    for (const uint32_t value : group.values().subspan(first, bits)) {
      rest[count] = value - 1;
      count += value != 0 ? 1 : 0;
    }
    put(sum_of(mask), bits);
  }
  rest.resize(count);
  put_inner(rest);
}

BitReader::BitReader(std::string_view in) : size_(std::min(in.size(), kMostBytes)) {
  std::ranges::fill_n(std::ranges::copy(in.substr(0, size_), bytes_.begin()).out, sizeof(uint64_t),
                      0);
}

uint64_t BitReader::peek(size_t position) const {
  return read_fixed<uint64_t>(&bytes_[std::min(position / 8, size_)]) >> position % 8;
}

uint32_t BitReader::get(size_t bits) {
  return static_cast<uint32_t>(peek(std::exchange(position_, position_ + bits)) & low_bits(bits));
}

void BitReader::get_group(size_t count, Group& group) {
  HORDEWIRE_ASSERT(count <= kMaxChunkRecords);
  group.resize(count);
  if (count <= kMostInAShortGroup) return get_short({&group[0], count});
  const uint32_t mode = get(kModeBits);
  if (mode < kMasked) return get_rice(mode, group);
  std::fill_n(&group[0], count, 0);
  if (mode == kMasked) get_masked(group);
  if (mode == kSparse) get_sparse(group);
}

void BitReader::get_short(std::span<uint32_t> values) {
  if (values.empty()) return;
  const uint32_t width = get(kWidthBits);
  for (uint32_t& value : values) value = get(width == kFullWidth ? 32 : width);
}

void BitReader::get_inner(size_t count, Group& group) {
  group.resize(count);
  if (count <= kMostInAShortGroup) return get_short({&group[0], count});
  get_rice(get(kModeBits), group);
}

void BitReader::get_rice(uint32_t parameter, Group& group) {
  malformed_ |= parameter > kMostParameter;
  const size_t size = group.size();
  size_t remainder_at = std::exchange(position_, position_ + size * parameter);
  if (get_quotients(group)) {
    for (size_t i = 0; i < size; ++i) {
      if (group[i] < kEscape) continue;
      malformed_ |= group[i] > kEscape;
      get_short({&group[i], 1});
      group[i] += kEscape;
    }
  }
  const uint64_t mask = low_bits(parameter);
  if (parameter > kMostNarrowParameter) {
    for (size_t i = 0; i < size; ++i, remainder_at += parameter)
      group[i] = static_cast<uint32_t>(group[i] << parameter | (peek(remainder_at) & mask));
    return;
  }
  if (parameter == 0 || !ok()) return;  // The remainders must lie within the bytes.
  for (size_t i = 0; i < size; i += 4, remainder_at += size_t{4} * parameter) {
    const uint64_t word = read_fixed<uint64_t>(&bytes_[remainder_at / 8]) >> remainder_at % 8;
    const TwoWords pairs{word, word >> 2 * parameter};
    const TwoWords spread = (pairs & mask) | (pairs >> parameter & mask) << 32;
    group.set_four(i, group.four(i) << parameter | std::bit_cast<Four>(spread));
  }
}

/// Returns whether any is escaped.
bool BitReader::get_quotients(Group& group) {
  const size_t size = group.size();
  // The bit before the first is made a one, so that every quotient is a gap between two.
  size_t byte = std::min((position_ - 1) / 8, size_);
  const size_t before = (position_ - 1) % 8;
  OneBits::Places places;
  OneBits ones(places);
  ones.add(static_cast<uint8_t>((static_cast<uint8_t>(bytes_[byte]) >> before | 1) << before));
  while (ones.count() <= size && byte < size_) ones.add(static_cast<uint8_t>(bytes_[++byte]));
  malformed_ |= ones.count() <= size;
  while (ones.count() <= size) ones.add(UINT8_MAX);  // The group may have been cut short.
  position_ = 8 * byte + places[size] % 8 + 1;
  ones.end_at(size);
  SixteenBytes escaped{};
  for (size_t i = 0; i < size; i += 16) {
    const SixteenBytes quotients = ones.gaps(i);
    escaped |= quotients >= uint8_t{kEscape};
    const auto [a, b, c, d] = widened(quotients);
    group.set_four(i, a);
    group.set_four(i + 4, b);
    group.set_four(i + 8, c);
    group.set_four(i + 12, d);
  }
  return any_of(std::bit_cast<Four>(escaped));
}

void BitReader::get_masked(Group& group) {
  OneBits::Places places;
  OneBits ones(places);
  for (size_t first = 0; first < group.size(); first += 8)
    ones.add(static_cast<uint8_t>(get(std::min<size_t>(group.size() - first, 8))));
  Group rest;
  get_inner(ones.count(), rest);
  for (size_t i = 0; i < rest.size(); ++i) group[places[i]] = rest[i] + 1;
}

void BitReader::get_sparse(Group& group) {
  const size_t count = get(kSparseCountBits) + 1;
  Group gaps;
  Group rest;
  get_inner(count, gaps);
  get_inner(count, rest);
  size_t at = 0;
  for (size_t i = 0; i < count && !malformed_; ++i, ++at) {
    at += gaps[i];
    malformed_ = at >= group.size();
    if (!malformed_) group[at] = rest[i] + 1;
  }
}

}  // namespace hordewire
