#include "clients/c/src/frame.h"

namespace hordewire::capi {

void Frame::begin(RoomSource& source, double elapsed_seconds) {
  // If anything below throws, nothing may be left pointing at what it has moved.
  picture_ = {};
  crowd_.reset();
  targets_.clear();
  events_.clear();
  appearances_ = {};
  departures_ = {};

  picture_ = source.poll(elapsed_seconds);
  for (const Client::Target& target : picture_.targets) {
    targets_.push_back({target.id.c_str(), target.team.c_str(), target.x, target.y, target.z,
                        target.facing_deg, target.radius, target.active, target.user_data,
                        target.jumps});
  }
  std::swap(events_, source.events);
  events_.seal();
  source.turnover.publish();
  appearances_ = source.turnover.appearances();
  departures_ = source.turnover.departures();
  const uint64_t revision = status_.numbers.scene_revision;
  source.describe(status_);
  if (status_.numbers.scene_revision != revision) scene_ = {};
}

void Frame::begin_ended(hw_result error, const std::string& message) {
  events_.clear();
  appearances_ = {};
  departures_ = {};
  status_.numbers.state = HW_STATE_ENDED;
  status_.numbers.error = error;
  status_.error_message = message;
}

hw_status Frame::status() const {
  hw_status status = status_.numbers;
  status.room = status_.room.c_str();
  status.own_target = status_.own_target.c_str();
  status.error_message = status_.error_message.c_str();
  status.warnings = status_.warnings.c_str();
  return status;
}

const hw_crowd& Frame::crowd() {
  if (!crowd_) crowd_ = columns_.fill(picture_);
  return *crowd_;
}

}  // namespace hordewire::capi
