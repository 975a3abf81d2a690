#pragma once

#include <map>
#include <string>
#include <vector>

#include "hordewire/hordewire.h"
#include "hordewire/v1/commands.pb.h"

namespace hordewire::capi {

/// The commands that were sent without waiting, and their replies. Each ticket gets exactly one.
class Mailbox {
 public:
  /// Returns the ticket for a command of this name.
  int64_t expect(std::string command);
  /// Does nothing for a ticket that has had its reply.
  void deliver(int64_t ticket, const v1::Reply& reply);
  /// Answers all that are still awaited, with a failure for which the protocol has no code.
  void abandon(const std::string& why);
  /// Replaces `replies` with those that have been delivered since the last call.
  void publish();
  const std::vector<hw_reply>& replies() const { return replies_; }

 private:
  struct Letter {
    int64_t ticket;
    hw_result result;
    std::string json;
  };

  int64_t tickets_ = 0;
  std::map<int64_t, std::string> awaited_;
  std::vector<Letter> delivered_;
  std::vector<Letter> published_;
  std::vector<hw_reply> replies_;
};

}  // namespace hordewire::capi
