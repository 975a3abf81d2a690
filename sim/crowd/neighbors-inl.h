// Finds who is near whom. Agents next to each other in the sort have neighbours next to each other
// too, so one load, shifted by the same count of places, brings a neighbour for most lanes at once.
// Each lane meets its neighbours in ascending order of index, whatever the other lanes do: that is
// what makes every vector width agree.

/// Candidates in one row, at most. It bounds the cost of a pile.
constexpr int32_t kRowLimit = 24;

/// The neighbours that are `shift` places from a block's agents.
struct Contact {
  /// In units, and never zero.
  Vec offset;
  /// Both radii; hugely negative in a lane that has no neighbour at this shift.
  Float radii;
  int32_t shift;
};

/// Counts the sorted keys below each lane's bound, for bounds that only ever rise.
class Ranker {
 public:
  Ranker() = default;
  Ranker(const int32_t* keys, size_t size, int32_t first_bound)
      : keys_(keys),
        cursor_(static_cast<int32_t>(std::lower_bound(keys, keys + size, first_bound) - keys)) {}

  HWY_INLINE Int rank(Int bounds, int32_t last_bound) {
    // A vector of agents passes about a vector of keys, so this usually runs once.
    constexpr int32_t kStride = kLanes + kLanes / 2;
    static_assert(kStride <= Words::kBackPadding);
    Int count = splat(cursor_);
    const int32_t* key = keys_ + cursor_;
    do {
#pragma GCC unroll 24
      for (int32_t i = 0; i < kStride; ++i) {
        count = count - hn::VecFromMask(kInts, splat(key[i]) < bounds);
      }
      key += kStride;
    } while (key[-1] < last_bound);
    cursor_ = to_array(count)[kLanes - 1];
    return count;
  }

 private:
  const int32_t* keys_ = nullptr;
  int32_t cursor_ = 0;
};

/// Lists the contacts of one block after another.
class ContactFinder {
 public:
  ContactFinder(const Step& step, Range range, std::span<const Pair> pairs)
      : keys_(step.rows.keys()), size_(static_cast<int32_t>(step.crowd.size())) {
    const RowGrid& grid = step.rows.grid();
    for (int32_t row = 0; row < 3; ++row) {
      const int32_t same_column = (row - 1) * grid.stride;
      windows_[row].low_bound = same_column - grid.reach;
      windows_[row].high_bound = same_column + grid.reach + 1;
      windows_[row].low = {keys_, step.crowd.size(), keys_[range.begin] + windows_[row].low_bound};
      windows_[row].high = {keys_, step.crowd.size(),
                            keys_[range.begin] + windows_[row].high_bound};
    }
    pairs_ = {std::ranges::lower_bound(pairs, range.begin, {}, &Pair::self), pairs.end()};
  }

  HWY_INLINE std::span<const Contact> find(const Block& self) {
    const Seeker seeker{self.position, self.tie_break() * 0.25F,
                        load(self.step.scratch.row_radius, self.at),
                        self.profile[self.profiles.sense]};
    const int32_t last_key = keys_[std::min(self.at + kLanes, size_) - 1];
    const Int key = min(hn::Load(kInts, keys_ + self.at), last_key);
    const Int index = hn::Iota(kInts, self.at);
    const Mask in_rows = self.live & (seeker.radius > 0.F);
    Contact* end = contacts_.data();
    for (Window& window : windows_) {
      const Int low = window.low.rank(key + window.low_bound, last_key + window.low_bound) - index;
      const Int high =
          window.high.rank(key + window.high_bound, last_key + window.high_bound) - index;
      const bool own_row = &window == &windows_[1];
      const Int middle = own_row ? splat(0) : hn::ShiftRight<1>(low + high);
      const Int first = max(low, middle - kRowLimit / 2);
      const Int last = min(high, middle + (kRowLimit / 2 + 1));
      end = scan(self, seeker, first, last, in_rows & less(first, last), end);
    }
    return {contacts_.data(), end};
  }

  /// Takes the block's next pair, which the rows cannot offer. False when there are no more.
  HWY_INLINE bool next_pair(const Block& self, Contact& contact) {
    if (pairs_.empty() || pairs_.front().self >= static_cast<uint32_t>(self.at + kLanes)) {
      return false;
    }
    const Pair pair = pairs_.front();
    pairs_ = pairs_.subspan(1);
    const auto shift = static_cast<int32_t>(pair.other - pair.self);
    const Mask lane = equal(hn::Iota(kInts, self.at), splat(static_cast<int32_t>(pair.self)));
    contact = {offset_to(self.step.crowd, self.position, self.tie_break() * 0.25F, self.at + shift),
               pick(lane, splat(pair.radii), splat(Scratch::kAbsent)), shift};
    return true;
  }

 private:
  /// The keys of one row that are near an agent's own, as differences from it.
  struct Window {
    int32_t low_bound = 0;
    int32_t high_bound = 0;
    Ranker low;
    Ranker high;
  };
  struct Seeker {
    Point position;
    Vec tie_break;
    Float radius;
    Float sense;
  };

  static HWY_INLINE Vec offset_to(const Crowd& crowd, Point from, Vec tie_break, int32_t at) {
    const Point other = peek(crowd.position, at);
    return Vec{to_float(other.x - from.x), to_float(other.y - from.y)} + tie_break;
  }

  /// Tries the shifts from `first` up to `last` for the lanes that are `waiting`.
  static HWY_INLINE Contact* scan(const Block& self, const Seeker& seeker, Int first, Int last,
                                  Mask waiting, Contact* out) {
    const Crowd& crowd = self.step.crowd;
    const Column<float>& radius = self.step.scratch.row_radius;
    while (any(waiting)) {
      // Lanes whose shifts are far from the rest, as at the end of a row, get a round of their own.
      const int32_t begin = lowest(pick(waiting, first, splat(INT32_MAX)));
      const Mask group = waiting & less(first, splat(begin + kGroupSpread));
      const Int group_last = pick(group, last, splat(begin));
      const int32_t end = highest(group_last);
      waiting = unless(waiting, group);
      for (int32_t shift = begin; shift < end; ++shift) {
        const Mask offered = unless(less(splat(shift), group_last), less(splat(shift), first));
        const Vec offset = offset_to(crowd, seeker.position, seeker.tie_break, self.at + shift);
        const Float radii = seeker.radius + peek(radius, self.at + shift);
        const Float reach = max(radii + seeker.sense, 0.F) * static_cast<float>(kUnitsPerMeter);
        const Mask near = offered & (dot(offset, offset) < reach * reach);
        *out = {offset, pick(near, radii, splat(Scratch::kAbsent)), shift};
        out += static_cast<int>(any(near)) & static_cast<int>(shift != 0);
      }
    }
    return out;
  }

  static constexpr int32_t kGroupSpread = kLanes + 4;

  const int32_t* keys_;
  int32_t size_;
  std::span<const Pair> pairs_;
  std::array<Window, 3> windows_;
  /// Each is some lane's neighbour, and one more is written and not kept.
  std::array<Contact, 3 * (kRowLimit + 1) * kLanes + 1> contacts_;
};
