#include "server/cli/log.h"

#include <google/protobuf/stubs/logging.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "proto/base/program.h"
#include "proto/schema/json.h"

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

}  // namespace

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
  google::protobuf::SetLogHandler(nullptr);
}

int report_end(const LogFlags& flags, const MaybeFault& fault) {
  if (!fault || flags.format != "json") return exit_code(fault);
  spdlog::error("{}", fault->text());
  return exit_code_of(fault->code);
}

}  // namespace hordewire
