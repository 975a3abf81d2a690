#include "proto/wire/compact.h"

#include <algorithm>
#include <utility>

#include "base/prefetch.h"
#include "proto/wire/bytes.h"
#include "proto/wire/prediction.h"
#include "proto/wire/rice.h"

namespace hordewire {
namespace {

constexpr int kColumnIdBits = 4;
constexpr int kLayerBits = 2;
constexpr int kAgeBits = 4;
constexpr int kCountBits = 7;
constexpr uint32_t kMembership = 0;
static_assert(Record::kColumnCount < 1 << kColumnIdBits);
static_assert(kMaxBaselineAge < 1 << kAgeBits && kMaxChunkRecords < 1 << kCountBits);

/// How far some records are from what was expected: by row for the predictor, and by column for the
/// wire. Most blocks have no miss in a rare column, and then that part of the rows is not touched.
class Misses {
 public:
  void set(size_t index, Row row, Row expected) {
    usual_[index] = usual_miss(row, expected);
    for (size_t i = 0; i < rare_.size(); ++i) {
      if (!any_of(row.rare[i] ^ expected.rare[i])) [[likely]]
        continue;
      if (!std::exchange(has_rare_, true)) rare_ = {};
      rare_[i][index] = zigzag(row.rare[i] - expected.rare[i]);
    }
  }
  Row corrected(size_t index, Row expected) const {
    Row row{corrected_usual(expected, usual_[index]), expected.rare};
    for (size_t i = 0; has_rare_ && i < rare_.size(); ++i) row.rare[i] += unzigzag(rare_[i][index]);
    return row;
  }

  /// A column with nothing but zeros is left empty.
  void rows_to_columns() {
    to_columns(usual_, columns.data());
    for (size_t i = 0; has_rare_ && i < rare_.size(); ++i)
      to_columns(rare_[i], &columns[Record::first_of_rare_four(i)]);
  }
  /// An empty column counts as zeros.
  void columns_to_rows() {
    to_rows(columns.data(), usual_);
    has_rare_ = std::ranges::any_of(std::span(columns).subspan(Record::kFirstRare), &Group::size);
    for (size_t i = 0; has_rare_ && i < rare_.size(); ++i)
      to_rows(&columns[Record::first_of_rare_four(i)], rare_[i]);
  }

  size_t count = 0;
  std::array<Group, Record().values.size()> columns;

 private:
  using Fours = std::array<Four, kMaxChunkRecords + 1>;

  void to_columns(Fours& rows, Group* out) const {
    for (size_t i = count; i % 4 != 0; ++i) rows[i] = Four{};
    Four differs{};
    for (size_t i = 0, end = count; i < end; i += 4) {
      const auto [a, b, c, d] = transpose(rows[i], rows[i + 1], rows[i + 2], rows[i + 3]);
      differs |= rows[i] | rows[i + 1] | rows[i + 2] | rows[i + 3];
      out[0].set_four(i, a);
      out[1].set_four(i, b);
      out[2].set_four(i, c);
      out[3].set_four(i, d);
    }
    for (size_t lane = 0; lane < 4; ++lane) out[lane].resize(differs[lane] == 0 ? 0 : count);
  }

  void to_rows(const Group* in, Fours& rows) const {
    static constexpr std::array<uint32_t, kMaxChunkRecords + 1> kZeros{};
    const auto numbers = [&](size_t lane) {
      return in[lane].size() == 0 ? kZeros.data() : in[lane].values().data();
    };
    const auto [a, b, c, d] = std::array{numbers(0), numbers(1), numbers(2), numbers(3)};
    for (size_t i = 0, end = count; i < end; i += 4) {
      const auto fours =
          transpose(load_four(a + i), load_four(b + i), load_four(c + i), load_four(d + i));
      rows[i] = fours[0];
      rows[i + 1] = fours[1];
      rows[i + 2] = fours[2];
      rows[i + 3] = fours[3];
    }
  }

  Fours usual_;
  std::array<Fours, Record::kRareFours> rare_;
  bool has_rare_ = false;
};

/// A chunk as its difference from its baselines.
struct Delta {
  /// How many of the newer baseline's records are kept before each one that is removed.
  Group kept_runs;
  /// How many ids lie between each newcomer's and the one before.
  Group id_gaps;
  Misses survivors;
  Misses newcomers;
};

void compare(const Records& records, std::span<const Record> baseline, Predictor predictor,
             Delta& delta) {
  auto last = baseline.begin();
  auto run_began = last;
  const auto remove = [&] {
    delta.kept_runs.push(static_cast<uint32_t>(last - run_began));
    run_began = ++last;
  };
  size_t survivors = 0;
  Row previous{};
  uint32_t next_id = 0;
  for (auto record = records.begin(); record != records.end(); ++record) {
    const auto run_end = record + std::min({records.end() - record - 1, baseline.end() - last,
                                            static_cast<ptrdiff_t>(predictor.older_left())});
    while (record != run_end && record->id == last->id && predictor.is_in_step(*last)) {
      prefetch_beyond(*record);
      delta.survivors.set(survivors++, Row::of(*record++), predictor.survivor_in_step(*last++));
    }

    const Row row = Row::of(*record);
    while (last != baseline.end() && last->id < record->id) remove();
    if (last != baseline.end() && last->id == record->id) {
      delta.survivors.set(survivors++, row, predictor.survivor(*last++));
    } else {
      delta.newcomers.set(delta.newcomers.count++, row,
                          predictor.newcomer(std::exchange(previous, row)));
      delta.id_gaps.push(record->id - std::exchange(next_id, record->id + 1));
    }
  }
  while (last != baseline.end()) remove();
  delta.survivors.count = survivors;
}

/// Returns nothing if the removals or the ids do not suit the baseline.
std::optional<Records> rebuild(const Delta& delta, std::span<const Record> baseline,
                               Predictor predictor, Records records) {
  constexpr uint64_t kNever = UINT64_MAX;
  // Turns the gaps between rising numbers into the numbers, one at a time.
  const auto next_of = [](std::span<const uint32_t>& gaps, uint64_t from) {
    return gaps.empty() ? kNever : from + std::exchange(gaps, gaps.subspan(1)).front();
  };
  std::span<const uint32_t> kept_runs = delta.kept_runs.values();
  std::span<const uint32_t> id_gaps = delta.id_gaps.values();
  uint64_t removal = 0;
  for (const uint32_t run : kept_runs) removal += uint64_t{run} + 1;
  if (removal > baseline.size()) return {};
  removal = next_of(kept_runs, 0);
  uint64_t new_id = next_of(id_gaps, 0);

  records.resize(delta.survivors.count + delta.newcomers.count);
  Record* out = records.data();
  size_t survivors = 0;
  size_t newcomers = 0;
  Row previous{};
  const auto add_newcomers_below = [&](uint64_t id) {
    for (; new_id < id; new_id = next_of(id_gaps, new_id + 1), ++out) [[unlikely]] {
      out->id = static_cast<uint32_t>(new_id);
      previous = delta.newcomers.corrected(newcomers++, predictor.newcomer(previous));
      previous.write(*out);
    }
  };
  const auto add_survivor = [&](const Record& last, Row expected) {
    out->id = last.id;
    delta.survivors.corrected(survivors++, expected).write(*out++);
  };
  for (size_t index = 0; index < baseline.size(); ++index) {
    const Record* last = &baseline[index];
    const Record* run_end = &baseline[std::min<uint64_t>(
        {removal, baseline.size() - 1, index + predictor.older_left()})];
    for (; last != run_end && last->id < new_id && predictor.is_in_step(*last); ++last)
      add_survivor(*last, predictor.survivor_in_step(*last));

    index = last - baseline.data();
    if (index == removal) {
      removal = next_of(kept_runs, removal + 1);
      continue;
    }
    add_newcomers_below(last->id);
    if (new_id == last->id) return {};
    add_survivor(*last, predictor.survivor(*last));
  }
  add_newcomers_below(uint64_t{UINT32_MAX} + 1);
  if (new_id != kNever) return {};
  return records;
}

void append_column(std::string& block, size_t id, auto write) {
  std::array<char, 2 * BitWriter::kMostGroupBytes + 16> content;
  BitWriter writer(content.data());
  write(writer);
  const auto size = static_cast<size_t>(writer.end() - content.data());
  append_varint(block, size << kColumnIdBits | id);
  block.append(content.data(), size);
}

void append_columns(std::string& block, Delta& delta) {
  if (delta.kept_runs.size() + delta.id_gaps.size() > 0) {
    append_column(block, kMembership, [&](BitWriter& out) {
      out.put(delta.kept_runs.size(), kCountBits);
      out.put(delta.id_gaps.size(), kCountBits);
      out.put_group(delta.kept_runs);
      out.put_group(delta.id_gaps);
    });
  }
  delta.survivors.rows_to_columns();
  delta.newcomers.rows_to_columns();
  for (size_t column = 0; column < Record::kColumnCount; ++column) {
    if (delta.survivors.columns[column].size() + delta.newcomers.columns[column].size() == 0)
      continue;
    append_column(block, column + 1, [&](BitWriter& out) {
      for (Misses* misses : {&delta.survivors, &delta.newcomers}) {
        Group& group = misses->columns[column];
        group.size() > 0 ? out.put_group(group) : out.put_zeros(misses->count);
      }
    });
  }
}

bool read_columns(std::string_view bytes, size_t baseline_size, Delta& delta) {
  std::array<std::string_view, 1 << kColumnIdBits> columns;  // Unknown ones are never read.
  while (!bytes.empty()) {
    const auto head = take_varint(bytes);
    if (!head || *head >> kColumnIdBits > bytes.size()) return false;
    columns[*head % columns.size()] = bytes.substr(0, *head >> kColumnIdBits);
    bytes.remove_prefix(*head >> kColumnIdBits);
  }
  if (!columns[kMembership].empty()) {
    BitReader in(columns[kMembership]);
    const size_t removed = in.get(kCountBits);
    const size_t added = in.get(kCountBits);
    if (removed > baseline_size || baseline_size - removed + added > kMaxChunkRecords) return false;
    in.get_group(removed, delta.kept_runs);
    in.get_group(added, delta.id_gaps);
    if (!in.ok()) return false;
  }
  delta.survivors.count = baseline_size - delta.kept_runs.size();
  delta.newcomers.count = delta.id_gaps.size();
  for (size_t column = 0; column < Record::kColumnCount; ++column) {
    if (columns[column + 1].empty()) continue;
    BitReader in(columns[column + 1]);
    for (Misses* misses : {&delta.survivors, &delta.newcomers})
      in.get_group(misses->count, misses->columns[column]);
    if (!in.ok()) return false;
  }
  delta.survivors.columns_to_rows();
  delta.newcomers.columns_to_rows();
  return true;
}

}  // namespace

std::string encode_compact(const ChunkKey& key, const Records& records,
                           const Baselines& baselines) {
  std::string block;
  block.reserve(32 + 3 * records.size());
  append_varint(block, zigzag(key.tile_x));
  append_varint(block, zigzag(key.tile_y));
  append_varint(block, uint64_t{key.page} << kLayerBits | static_cast<uint64_t>(key.layer));
  block.push_back(static_cast<char>(baselines.older.age << kAgeBits | baselines.newer.age));
  Delta delta;
  run_at_best([&] {
    compare(records, records_of(baselines.newer), Predictor(key, baselines), delta);
    append_columns(block, delta);
  });
  return block;
}

std::optional<CompactHeader> read_compact_header(std::string_view block) {
  const auto x = take_varint(block);
  const auto y = take_varint(block);
  const auto page = take_varint(block);
  if (!x || !y || !page || block.empty()) return {};
  const uint32_t ages = static_cast<uint8_t>(block.front());
  const Baselines baselines{{ages % (1 << kAgeBits)}, {ages >> kAgeBits}};
  if (baselines.older.age != 0 &&
      (baselines.newer.age == 0 || baselines.older.age <= baselines.newer.age)) {
    return {};
  }
  const ChunkKey key{static_cast<Layer>(*page % (1 << kLayerBits)),
                     unzigzag(static_cast<uint32_t>(*x)), unzigzag(static_cast<uint32_t>(*y)),
                     static_cast<uint32_t>(*page >> kLayerBits)};
  return CompactHeader{key, baselines, block.substr(1)};
}

std::optional<Records> decode_compact(const CompactHeader& header, Records spare) {
  const std::span<const Record> baseline = records_of(header.baselines.newer);
  Delta delta;
  return run_at_best([&]() -> std::optional<Records> {
    if (!read_columns(header.columns, baseline.size(), delta)) return {};
    return rebuild(delta, baseline, Predictor(header.key, header.baselines), std::move(spare));
  });
}

}  // namespace hordewire
