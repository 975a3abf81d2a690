#include "server/cli/log.h"

#include <fcntl.h>
#include <poll.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "base/program.h"
#include "proto/schema/json.h"

#if GOOGLE_PROTOBUF_VERSION < 4022000
#include <google/protobuf/stubs/logging.h>
#else
#include <absl/log/globals.h>
#endif

namespace hordewire {
namespace {

class JsonMessage final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    out.append(to_text(std::string(entry.payload.begin(), entry.payload.end())));
  }
  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<JsonMessage>();
  }
};

/// Passes a line on only if standard error can take it at once.
class DroppingSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit DroppingSink(spdlog::sink_ptr next) : next_(std::move(next)) {}
  uint64_t dropped() const { return dropped_; }

 private:
  // A pipe that polls as writable takes 4 KiB, and escaping for JSON may double a line.
  static constexpr size_t kLongestMessage = 1900;

  void sink_it_(const spdlog::details::log_msg& entry) override {
    pollfd error{STDERR_FILENO, POLLOUT, 0};
    if (poll(&error, 1, 0) != 1 || error.revents != POLLOUT) {
      ++dropped_;
      return;
    }
    spdlog::details::log_msg cut = entry;
    cut.payload = {entry.payload.data(), std::min(entry.payload.size(), kLongestMessage)};
    next_->log(cut);
  }
  void flush_() override { next_->flush(); }

  spdlog::sink_ptr next_;
  std::atomic<uint64_t> dropped_ = 0;
};

}  // namespace

std::function<uint64_t()> never_wait_for_the_log() {
  std::signal(SIGPIPE, SIG_IGN);
  // A standard stream that is closed would lend its number to a socket or a journal.
  int spare = 0;
  while ((spare = open("/dev/null", O_RDWR)) >= 0 && spare <= STDERR_FILENO) continue;
  close(spare);
  spdlog::sink_ptr& sink = spdlog::default_logger()->sinks().front();
  const auto guard = std::make_shared<DroppingSink>(sink);
  sink = guard;
  return [guard] { return guard->dropped(); };
}

void start_logging(const LogFlags& flags) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("hordewire"));
  spdlog::set_level(spdlog::level::from_str(flags.level));
  if (flags.format == "json") {
    auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
    formatter->add_flag<JsonMessage>('*').set_pattern(
        R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%*})");
    spdlog::set_formatter(std::move(formatter));
  } else {
    spdlog::set_pattern("%Y-%m-%d %T.%e %^%l%$ %v");
  }
  // A malformed message is answered; protobuf's own log would let any client fill the server's.
#if GOOGLE_PROTOBUF_VERSION < 4022000
  google::protobuf::SetLogHandler(nullptr);
#else
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
#endif
}

int report_end(const LogFlags& flags, const MaybeFault& fault) {
  if (!fault || flags.format != "json") return exit_code(fault);
  spdlog::error("{}", fault->text());
  return exit_code_of(fault->code);
}

}  // namespace hordewire
