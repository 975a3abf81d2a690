#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/room/room_port.h"
#include "sim/commands/simulation.h"

namespace hordewire {

/// The replies to recent requests that had an id, so that a retry does nothing twice.
class IdempotencyCache {
 public:
  struct Capacity {
    size_t replies;
    size_t bytes;
  };
  /// A backend's edits and controls are kept apart, so that nothing else can push them out.
  static constexpr Capacity kBackendCapacity{65'536, 64 * kMiB};
  static constexpr Capacity kOtherCapacity{4096, 8 * kMiB};

  /// For a new request, returns the handler that must get its reply, before this is destroyed. For
  /// a repeat returns none, and `done` gets the first reply as soon as there is one.
  ReplyHandler admit(const Submission& submission, ReplyHandler done,
                     const MemoryBudget& memory = {});
  bool knows(const Submission& submission) const {
    return entries_.contains({submission.subject, submission.request.request_id()});
  }
  /// Forgets a request's id, unless that request is still to be answered.
  void forget(const Submission& submission);

  /// Those to queries are left out, since asking again does no harm.
  void save(google::protobuf::RepeatedPtrField<stored::Answer>& out) const;
  void restore(const stored::Answer& saved);
  /// The answer has all but its reply.
  static stored::Answer answer_for(const Submission& submission);
  /// Tells one request from another with the same id.
  static uint64_t digest_of(const Submission& submission);

 private:
  struct Entry {
    uint64_t digest = 0;
    bool is_query = false;
    /// The reply is kept serialised.
    std::optional<std::string> reply;
    std::vector<ReplyHandler> waiting;
  };
  /// Entries are keyed by subject and request id.
  using Entries = std::map<std::pair<std::string, std::string>, Entry>;
  struct Pool {
    Capacity capacity;
    std::deque<Entries::iterator> answered;
    size_t bytes = 0;
  };

  void answer(Pool& pool, Entries::iterator entry, const SharedReply& reply);
  void keep(Pool& pool, Entries::iterator entry, std::string reply);

  Entries entries_;
  std::array<Pool, 2> pools_{Pool{kBackendCapacity}, Pool{kOtherCapacity}};
};

}  // namespace hordewire
