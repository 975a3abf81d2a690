#include "server/room/recorder.h"

namespace hordewire {
namespace {

/// What an entry adds to its request, an error's text included.
constexpr size_t kEntryOverheadBytes = 16 * kKiB;
static_assert(kEntryOverheadBytes < Journal::kMarginBytes);
constexpr auto kMendEvery = std::chrono::seconds(2);

/// Returns the most that the request's `RewoundHits` can take. One that could hit more is refused.
size_t bytes_for_hits(const v1::Request& request, size_t agents) {
  constexpr size_t kBytesForAList = 12;
  constexpr size_t kBytesForAnId = 5;
  size_t lists = 0;
  size_t ids = 0;
  for (const v1::Command& command : request.commands()) {
    agents += std::max<size_t>(command.spawn().count(), command.spawn().positions_size());
    lists += is_rewound(command.damage()) ? 1 : 0;
    ids += most_rewound_hits(command.damage(), agents);
  }
  return kBytesForAList * lists + kBytesForAnId * std::min(ids, kMaxRewoundHits);
}

}  // namespace

Recorder::Recorder(const RoomState& state, std::shared_ptr<Journal> journal,
                   Duration checkpoint_every, Instant now)
    : state_(state),
      journal_(std::move(journal)),
      checkpoint_every_(checkpoint_every),
      checkpoint_at_(now),
      tick_(state.tick()),
      event_seq_(state.simulation().registry().event_seq) {}

Result<bool> Recorder::make_space(const Submission& submission) {
  if (submission.is_query() || state_.is_repeat(submission)) return true;
  return journal_->has_space(
      submission.request.ByteSizeLong() +
      bytes_for_hits(submission.request, state_.simulation().world().crowd().size()) +
      kEntryOverheadBytes);
}

void Recorder::note_served(const Submission& submission, const v1::Error& error) {
  const bool refused = error.code() != v1::ERROR_CODE_UNSPECIFIED;
  if (submission.is_query() || (refused && submission.request.request_id().empty())) return;
  stored::Entry entry;
  save_submission(submission, *entry.mutable_submission());
  if (refused) *entry.mutable_refusal() = error;
  *entry.mutable_hits() = state_.last_hits();
  stamp(entry);
  journal_->append(entry);
  note_appended(entry);
}

void Recorder::note_client(const std::string& subject, bool joined) {
  stored::Entry entry;
  entry.mutable_presence()->set_subject(subject);
  entry.mutable_presence()->set_joined(joined);
  try_append(std::move(entry));
}

// A hash reads the whole crowd, so one for every tick would cost a fifth of it.
void Recorder::note_tick() {
  if (state_.tick() % state_.info.tick_hz == 0) append_hash();
}

void Recorder::commit(std::vector<Journal::News> news) {
  if (!news.empty() && !is_recorded()) try_append({});
  journal_->commit(std::move(news));
}

void Recorder::handle_time(Instant now) {
  journal_->handle_time(now);
  const Duration waited = now - checkpoint_at_;
  const bool due = journal_->is_broken()
                       ? waited >= kMendEvery
                       : bytes_to_redo_ >= (waited >= checkpoint_every_ ? 1 : kMostBytesToRedo);
  if (std::shared_ptr<stored::Checkpoint> buffer = due ? journal_->lend_checkpoint() : nullptr) {
    store(std::move(buffer));
    checkpoint_at_ = now;
  }
}

void Recorder::finish() {
  if (journal_->wants_last_checkpoint()) return store(std::make_shared<stored::Checkpoint>());
  append_hash();
  journal_->commit({});
}

void Recorder::store(std::shared_ptr<stored::Checkpoint> checkpoint) {
  append_hash();
  state_.save(*checkpoint);
  journal_->store(std::move(checkpoint));
  bytes_to_redo_ = 0;
}

void Recorder::stamp(stored::Entry& entry) const {
  entry.set_tick(state_.tick());
  entry.set_event_seq(state_.simulation().registry().event_seq);
}

void Recorder::try_append(stored::Entry entry) {
  stamp(entry);
  if (journal_->try_append(entry)) note_appended(entry);
}

void Recorder::note_appended(const stored::Entry& entry) {
  tick_ = entry.tick();
  event_seq_ = entry.event_seq();
  bytes_to_redo_ += kRecordHeadBytes + entry.GetCachedSize();
}

void Recorder::append_hash() {
  stored::Entry entry;
  entry.set_state_hash(state_.simulation().state_hash());
  try_append(std::move(entry));
}

bool Recorder::is_recorded() const {
  return tick_ == state_.tick() && event_seq_ == state_.simulation().registry().event_seq;
}

}  // namespace hordewire
