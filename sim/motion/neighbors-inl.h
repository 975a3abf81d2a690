// Finds who is near whom. Agents next to each other in the sort have neighbours next to each other
// too, so one load, shifted by the same count of places, brings a neighbour for most lanes at once.
// Each lane meets its neighbours in ascending order of index, whatever the other lanes do: that is
// what makes every vector width agree.

/// An agent looks at no more candidates than this in one row, which bounds the cost of a pile. A
/// limit of 16 makes a pile a tenth cheaper, but changes how ordinary crowds move.
constexpr int32_t kRowLimit = 24;

/// The neighbours that are `shift` places from a block's agents.
struct Contact {
  /// The offset is in fixed-point units, and is never zero.
  Vec offset;
  /// The sum of both radii. It is hugely negative in a lane that has no neighbour at this shift.
  Float radii;
  int32_t shift;
};

/// Stands in for the offset between two agents on the very same point. It turns round in every
/// step, or one whose own way out leads into a corner would stay there for ever.
HWY_INLINE Vec parting(const Block& self) {
  return self.tie_break() * (self.step.number % 2 == 0 ? 0.25F : -0.25F);
}

/// Counts the sorted keys below each lane's bound, for bounds that only ever rise.
class Ranker {
 public:
  Ranker() = default;
  Ranker(const int32_t* keys, size_t size, int32_t first_bound)
      : keys_(keys),
        cursor_(static_cast<int32_t>(std::lower_bound(keys, keys + size, first_bound) - keys)) {}

  /// Passes a long run of keys quickly.
  void skip_to(int32_t bound, int32_t size) {
    constexpr int32_t kLeap = Words::kBackPadding;
    while (cursor_ + kLeap < size && keys_[cursor_ + kLeap] < bound) cursor_ += kLeap;
  }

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

/// The shifts that each lane has yet to try in one row, and the round that comes next.
struct Shifts {
  static HWY_INLINE Shifts of(Int first, Int last, Mask wanted) {
    Shifts shifts;
    shifts.first = first;
    shifts.last = last;
    shifts.waiting = wanted & less(first, last);
    shifts.plan_round();
    return shifts;
  }

  /// Lanes whose shifts are far from the rest, as at the end of a row, get a round of their own.
  HWY_INLINE void plan_round() {
    constexpr int32_t kSpread = kLanes + 4;
    begin = lowest(pick(waiting, first, splat(INT32_MAX - kSpread)));
    const Mask group = waiting & less(first, splat(begin + kSpread));
    round_last = pick(group, last, splat(begin));
    end = highest(round_last);
    waiting = unless(waiting, group);
  }

  Int first;
  Int last;
  Int round_last;
  /// The lanes that are left for a later round.
  Mask waiting;
  int32_t begin;
  int32_t end;
};

/// Lists the contacts of one block after another.
class ContactFinder {
 public:
  ContactFinder(const Step& step, Range range, std::span<const Pair> pairs, Words& space)
      : keys_(step.rows.keys()), size_(static_cast<int32_t>(step.crowd.size())) {
    if (!space.allocated())
      space.reserve(kMostContacts * sizeof(Contact) / sizeof(uint32_t), 0, allocate_sparse);
    contacts_ = reinterpret_cast<Contact*>(space.words());
    const RowGrid& grid = step.rows.grid();
    reach_ = grid.reach;
    below_ = band_at(-grid.stride, range);
    above_ = band_at(grid.stride, range);
    pairs_ = {std::ranges::lower_bound(pairs, range.begin, {}, &Pair::self), pairs.end()};
  }

  /// Call this before the first block after some that have been left out.
  void skip_to(size_t first) {
    for (KeyBand* band : {&below_, &above_}) {
      band->low.skip_to(keys_[first] + band->low_bound, size_);
      band->high.skip_to(keys_[first] + band->high_bound, size_);
    }
    while (!pairs_.empty() && pairs_.front().self < first) pairs_ = pairs_.subspan(1);
  }

  HWY_INLINE std::span<const Contact> find(const Block& self) {
    const Seeker seeker{self.position, parting(self), load(self.step.scratch.row_radius, self.at),
                        self.profile[self.profiles.sense]};
    const int32_t last_key = keys_[std::min(self.at + kLanes, size_) - 1];
    const Int key = min(hn::Load(kInts, keys_ + self.at), last_key);
    const Int index = hn::Iota(kInts, self.at);
    const Mask in_rows = self.live & (seeker.radius > 0.F);
    // All three first, so that none waits for a scan's mispredicted end.
    const std::array rows{below_.shifts(key, last_key, index, in_rows), own_row(self, key, in_rows),
                          above_.shifts(key, last_key, index, in_rows)};
    Contact* end = contacts_;
    if (HWY_UNLIKELY(self.step.crowd.z.allocated())) return find_among_floors(self, seeker, rows);
    for (const Shifts& row : rows) end = scan<false>(self, seeker, row, end);
    return {contacts_, end};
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
    contact = {offset_to(self.step.crowd, self.position, parting(self), self.at + shift),
               pick(lane, splat(pair.radii), splat(Scratch::kAbsent)), shift};
    return true;
  }

 private:
  /// Each is some lane's neighbour, and one more is written and not kept.
  static constexpr size_t kMostContacts = 3 * (kRowLimit + 1) * kLanes + 1;

  /// The keys of the next row that are near an agent's own, as differences from it.
  struct KeyBand {
    HWY_INLINE Shifts shifts(Int key, int32_t last_key, Int index, Mask wanted) {
      const Int first = low.rank(key + low_bound, last_key + low_bound) - index;
      const Int last = high.rank(key + high_bound, last_key + high_bound) - index;
      const Int middle = hn::ShiftRight<1>(first + last);
      return Shifts::of(max(first, middle - kRowLimit / 2), min(last, middle + (kRowLimit / 2 + 1)),
                        wanted);
    }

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

  KeyBand band_at(int32_t same_column, Range range) const {
    const int32_t low = same_column - reach_;
    const int32_t high = same_column + reach_ + 1;
    const auto size = static_cast<size_t>(size_);
    return {low,
            high,
            {keys_, size, keys_[range.begin] + low},
            {keys_, size, keys_[range.begin] + high}};
  }

  /// In its own row an agent's neighbours are right beside it, so counting them is enough.
  HWY_INLINE Shifts own_row(const Block& self, Int key, Mask wanted) const {
    constexpr int32_t kAtOnce = 4;
    static_assert(kRowLimit / 2 % kAtOnce == 0 && kRowLimit / 2 <= Words::kFrontPadding);
    const int32_t* own = keys_ + self.at;
    Int first = splat(0);
    Int last = splat(1);
    for (int32_t done = 0; done < kRowLimit / 2; done += kAtOnce) {
      Mask more = wanted;
#pragma GCC unroll 4
      for (int32_t i = 1; i <= kAtOnce; ++i) {
        const Mask left = less(key - (reach_ + 1), hn::LoadU(kInts, own - done - i));
        const Mask right = less(hn::LoadU(kInts, own + done + i), key + (reach_ + 1));
        first = first - only(left, splat(1));
        last = last + only(right, splat(1));
        more = wanted & (left | right);
      }
      if (!any(more)) break;
    }
    return Shifts::of(max(first, hn::Neg(hn::Iota(kInts, self.at))), last, wanted);
  }

  HWY_INLINE std::span<const Contact> find_among_floors(const Block& self, const Seeker& seeker,
                                                        const std::array<Shifts, 3>& rows) {
    Contact* end = contacts_;
    for (const Shifts& row : rows) end = scan<true>(self, seeker, row, end);
    return {contacts_, end};
  }

  template <bool kHasHeights>
  static HWY_INLINE Contact* scan(const Block& self, const Seeker& seeker, Shifts row,
                                  Contact* HWY_RESTRICT out) {
    const Crowd& crowd = self.step.crowd;
    const Column<float>& radius = self.step.scratch.row_radius;
    for (;; row.plan_round()) {
      for (int32_t shift = row.begin; shift < row.end; ++shift) {
        const Mask offered =
            unless(less(splat(shift), row.round_last), less(splat(shift), row.first));
        const Vec offset = offset_to(crowd, seeker.position, seeker.tie_break, self.at + shift);
        const Float radii = seeker.radius + peek(radius, self.at + shift);
        const Float reach = max(radii + seeker.sense, 0.F) * static_cast<float>(kUnitsPerMeter);
        Mask near = offered & (dot(offset, offset) < reach * reach);
        if constexpr (kHasHeights)
          near = near & (hn::Abs(peek(crowd.z, self.at + shift) - peek(crowd.z, self.at)) <
                         static_cast<float>(kLeastHeadroomM));
        *out = {offset, pick(near, radii, splat(Scratch::kAbsent)), shift};
        out += static_cast<int>(any(near)) & static_cast<int>(shift != 0);
      }
      if (!any(row.waiting)) return out;
    }
  }

  const int32_t* keys_;
  int32_t size_;
  int32_t reach_;
  std::span<const Pair> pairs_;
  KeyBand below_;
  KeyBand above_;
  Contact* contacts_;
};
