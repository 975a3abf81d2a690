#include "server/room/idempotency_cache.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "proto/schema/reflect.h"

namespace hordewire {
namespace {

SharedReply revive(const std::string& bytes, const MemoryBudget& memory) {
  // As a message and then as text, a reply takes this many times its bytes.
  constexpr size_t kRevivedTimesStored = 12;
  const Result<MemoryBudget::Hold> hold =
      memory.reserve(bytes.size() > 16 * kKiB ? kRevivedTimesStored * bytes.size() : 0);
  if (!hold) return error_reply(hold.fault());
  std::shared_ptr<v1::Reply> reply = make_reply();
  if (!reply->ParseFromString(bytes)) reply->Clear();
  return {std::move(reply), {*hold}};
}

}  // namespace

// It is stored, so it must stay as it is.
uint64_t IdempotencyCache::digest_of(const Submission& submission) {
  if (submission.digest) return *submission.digest;
  Hasher hasher;
  for (const v1::Command& command : submission.request.commands()) {
    std::string bytes;
    {
      google::protobuf::io::StringOutputStream sink(&bytes);
      google::protobuf::io::CodedOutputStream out(&sink);
      out.SetSerializationDeterministic(true);  // A scene's profiles are a map.
      command.SerializeToCodedStream(&out);
    }
    hasher.add_text(bytes);
  }
  return hasher.digest();
}

ReplyHandler IdempotencyCache::admit(const Submission& submission, ReplyHandler done,
                                     const MemoryBudget& memory) {
  const v1::Request& request = submission.request;
  if (request.request_id().empty()) return done;
  const uint64_t digest = digest_of(submission);
  const auto [at, is_new] = entries_.try_emplace({submission.subject, request.request_id()},
                                                 Entry{digest, submission.is_query()});
  Entry& entry = at->second;
  if (entry.digest != digest) {
    done(error_reply({FaultCode::kConflict, "request_id", "was used for a different request"}));
  } else if (entry.reply) {
    done(revive(*entry.reply, memory));
  } else {
    entry.waiting.push_back(std::move(done));
  }
  if (!is_new) return {};
  const bool is_backend_edit = submission.from_backend && !submission.is_query();
  return [this, place = at, is_backend_edit](const SharedReply& reply) {
    answer(pools_[is_backend_edit ? 0 : 1], place, reply);
  };
}

void IdempotencyCache::answer(Pool& pool, Entries::iterator entry, const SharedReply& reply) {
  const std::vector<ReplyHandler> waiting = std::exchange(entry->second.waiting, {});
  const bool is_bulky_query = entry->second.is_query && reply.bytes() > pool.capacity.bytes;
  if (reply->error().code() == v1::ERROR_CODE_UNAVAILABLE || is_bulky_query) {
    entries_.erase(entry);  // Nothing was changed, so a retry does no harm.
  } else {
    keep(pool, entry, reply->SerializeAsString());
  }
  for (const ReplyHandler& done : waiting) done(reply);
}

void IdempotencyCache::keep(Pool& pool, Entries::iterator entry, std::string reply) {
  pool.bytes += entry->second.reply.emplace(std::move(reply)).size();
  pool.answered.push_back(entry);
  while (pool.answered.size() > pool.capacity.replies ||
         (pool.bytes > pool.capacity.bytes && pool.answered.size() > 1)) {
    pool.bytes -= pool.answered.front()->second.reply->size();
    entries_.erase(pool.answered.front());
    pool.answered.pop_front();
  }
}

void IdempotencyCache::forget(const Submission& submission) {
  const auto entry = entries_.find({submission.subject, submission.request.request_id()});
  if (entry == entries_.end() || !entry->second.reply) return;
  for (Pool& pool : pools_)
    pool.bytes -= std::erase(pool.answered, entry) * entry->second.reply->size();
  entries_.erase(entry);
}

void IdempotencyCache::save(google::protobuf::RepeatedPtrField<stored::Answer>& out) const {
  for (const Pool& pool : pools_) {
    for (const Entries::iterator entry : pool.answered) {
      if (entry->second.is_query) continue;
      stored::Answer& saved = *out.Add();
      saved.set_subject(entry->first.first);
      saved.set_request_id(entry->first.second);
      saved.set_digest(entry->second.digest);
      saved.set_reply(*entry->second.reply);
      saved.set_from_backend(&pool == pools_.data());
    }
  }
}

void IdempotencyCache::restore(const stored::Answer& saved) {
  if (saved.request_id().empty()) return;
  const auto [at, is_new] =
      entries_.try_emplace({saved.subject(), saved.request_id()}, Entry{saved.digest()});
  if (is_new) keep(pools_[saved.from_backend() ? 0 : 1], at, saved.reply());
}

stored::Answer IdempotencyCache::answer_for(const Submission& submission) {
  stored::Answer saved;
  if (submission.request.request_id().empty()) return saved;
  saved.set_subject(submission.subject);
  saved.set_request_id(submission.request.request_id());
  saved.set_digest(digest_of(submission));
  saved.set_from_backend(submission.from_backend);
  return saved;
}

}  // namespace hordewire
