#include "server/hub/event_log.h"

#include "base/text.h"
#include "proto/schema/validate.h"

namespace hordewire {
namespace {

Result<uint64_t> kinds_of(const v1::EventFilter& filter) {
  const auto& choice = *v1::Event::descriptor()->FindOneofByName("kind");
  std::vector<std::string> names(choice.field_count());
  for (int i = 0; i < choice.field_count(); ++i) names[i] = choice.field(i)->name();
  uint64_t kinds = 0;
  for (const std::string& name : filter.kinds()) {
    const auto found = std::ranges::find(names, lower_case(name));
    if (found == names.end())
      return invalid("kinds", "unknown event " + in_quotes(name) + suggestion(name, names));
    kinds |= uint64_t{1} << choice.field(static_cast<int>(found - names.begin()))->number();
  }
  return kinds == 0 ? UINT64_MAX : kinds;
}

}  // namespace

std::vector<EventLog::Batch> EventLog::append(Batch batch) {
  newest_ = batch->last_seq();
  bytes_ += batch->memory_bytes();
  batches_.push_back(std::move(batch));
  std::vector<Batch> oldest;
  while (batches_.size() > 1 && (newest_ - dropped_ > kMaxEvents || bytes_ > kMaxBytes)) {
    dropped_ = batches_.front()->last_seq();
    bytes_ -= batches_.front()->memory_bytes();
    oldest.push_back(std::move(batches_.front()));
    batches_.pop_front();
  }
  return oldest;
}

Result<EventCursor> EventLog::open(const v1::EventFilter& filter, bool live) const {
  if (auto fault = validate(filter)) return *fault;
  const Result<uint64_t> kinds = kinds_of(filter);
  if (!kinds) return kinds.fault();
  if ((filter.epoch() != 0 && filter.epoch() != epoch_) || filter.after() > newest_) {
    return EventCursor{*kinds, dropped_, true};
  }
  return EventCursor{*kinds, filter.has_after() ? filter.after() : live ? newest_ : dropped_};
}

EventPage EventLog::read(EventCursor& cursor, const RelevancyFilter* relevancy) const {
  EventPage page = blank_page(cursor);
  page.gap = std::exchange(cursor.gap, false) || cursor.after < dropped_;
  if (relevancy) page.target = relevancy->target;
  size_t passed = 0;
  for (auto batch = std::ranges::upper_bound(batches_, cursor.after, {}, &EventBatch::last_seq);
       batch != batches_.end() && page.weight + passed < kPageWeight; ++batch) {
    page.next_after = cursor.after = (*batch)->last_seq();
    if (((*batch)->kinds() & cursor.kinds) == 0) {
      ++passed;
      continue;
    }
    page.parts.push_back(
        {*batch, relevancy ? relevancy->view((*batch)->targets()) : Disc::everything()});
    page.weight += (*batch)->weight();
  }
  // Passing a batch over takes about an eighth of the time that reading an event does.
  page.weight += passed / 8;
  return page;
}

}  // namespace hordewire
