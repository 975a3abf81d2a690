#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/nav/breaches.h"
#include "sim/nav/flow_field.h"
#include "sim/nav/link_queue.h"

namespace hordewire {

/// One run of Dijkstra's algorithm over a grid, written into a flow field a budget at a time. Steps
/// cost small whole numbers, so the queue is a ring of buckets, as in Dial's algorithm. Comments
/// call such a pass a flood.
class DijkstraPass {
 public:
  struct Job {
    NavGrid* grid = nullptr;
    FlowField* field = nullptr;
    std::vector<Source> sources;
    /// Whether cells record which source they lead to.
    bool shared = false;
    /// Whether they record how far that is.
    bool measures = false;
    /// The flood ends a little after it has covered these cells. With no list it is never complete.
    std::optional<std::vector<Cell>> wanted;
    /// The pass ends at the latest when its routes are this long.
    double reach_m = Rect::kInfinity;
    /// Routes go through breakable obstacles at this price, unless it is 0.
    double metres_per_health = 0;
    /// They never go through the obstacles with these ids.
    std::vector<Tag> spared;
    /// Zones cost what they do in this terrain of the level.
    uint16_t terrain = 0;
    /// Routes take the links of this profile, and price them by this speed, unless that is 0.
    uint8_t link_user = 0;
    double speed = 0;
  };
  enum class Outcome : uint8_t {
    kComplete,  // It covered all that was wanted or could be reached, and the rest is forgotten.
    kJoined,    // It stopped at its reach, and older steps beyond that lead into it.
    kCutOff,    // It stopped at its reach, and older steps lead to where a source used to be.
  };

  void start(Job job);
  /// Floods until `work` reaches `budget`. Returns whether it is time to `finish`.
  bool advance(const Level& level, int64_t& work, int64_t budget);
  Outcome finish();
  bool measures() const { return job_.measures; }
  /// How long the routes are that it is settling now.
  double reach_m() const;

  /// Once it has been read back, a pass must be given its grid and its field again.
  static void serialize(auto& self, auto& archive) {
    archive(self.job_.sources, self.job_.shared, self.job_.measures, self.job_.wanted,
            self.job_.reach_m, self.job_.terrain, self.bucket_mask_, self.pages_, self.buckets_,
            self.seeded_, self.waiting_, self.cost_, self.excess_, self.last_cost_, self.breaches_,
            self.links_);
  }
  /// Returns false if they lack a page that the pass has entered.
  bool attach(NavGrid& grid, FlowField& field);

 private:
  // There must be more buckets than the dearest step costs.
  static constexpr uint8_t kBucketsInTheOpen = 8;
  static constexpr uint8_t kBuckets = 128;
  static_assert(FlowField::kPerDiagonal * Zone::kMostCost / Zone::kOpenCost < kBuckets);
  // A cell's state is one of these, or else the bucket that it waits in.
  static constexpr uint8_t kUnseen = kBuckets;
  static constexpr uint8_t kSettled = kBuckets + 1;

  struct Page {
    Cell at;
    uint32_t number = 0;
    const NavGrid::Page* nav = nullptr;
    FlowField::Page* out = nullptr;
    uint16_t* targets = nullptr;
    uint16_t* distances = nullptr;
    /// This is null where all is open ground.
    const uint8_t* costs = nullptr;
    bool has_portals = false;
    std::array<uint8_t, kCellsPerPage> state;
    static void serialize(auto& self, auto& archive) {
      archive(self.at, self.number, self.has_portals, self.state);
    }
  };
  /// A cell that waits in a bucket, with what will be written when it is settled.
  struct Visit {
    uint32_t place;  // The page's number, then the cell's index.
    uint16_t target;
    uint8_t mark;
  };

  Page* enter(Cell at, const Level& level, int64_t& work);
  void seed(const Source& source, const Level& any_floor, int64_t& work);
  void set_cost(uint32_t cost);
  void offer(Page& page, size_t index, uint32_t more, Visit visit);
  void enqueue(Page& page, size_t index, uint32_t more, Visit visit);
  void prefetch(Visit visit) const;
  void settle(Visit visit, const Level& level, int64_t& work);
  std::optional<Vec2> node_at(Cell cell, const Level& level, int64_t& work);
  void pass_portal(Cell cell, Visit visit, const Level& level, int64_t& work);
  void open_link(const Level& level, int64_t& work);
  uint32_t next_cost() const;
  void open_breach(const Level& level, int64_t& work);
  bool has_frontier() const { return waiting_ > 0 || !breaches_.empty() || !links_.empty(); }
  bool has_gone_far_enough() const { return last_cost_ && cost_ >= *last_cost_; }
  bool covered(Cell cell) const;
  bool is_complete() const;
  void forget_the_rest();

  Job job_;
  PageMap<Page> pages_;
  std::array<std::vector<Visit>, kBuckets> buckets_;
  uint8_t bucket_mask_ = kBucketsInTheOpen - 1;
  size_t seeded_ = 0;
  size_t waiting_ = 0;
  uint32_t cost_ = 0;
  /// For each state, how much more than `cost_` such a cell costs so far.
  std::array<uint8_t, kSettled + 1> excess_{};
  std::optional<uint32_t> last_cost_;
  Breaches breaches_;
  LinkQueue links_;
};

}  // namespace hordewire
