#include "server/net/agones.h"

#include <spdlog/spdlog.h>

#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include "base/text.h"

namespace hordewire {
namespace {

constexpr auto kHealthPeriod = std::chrono::seconds(2);
constexpr auto kSidecarRetry = std::chrono::milliseconds(250);
constexpr auto kSidecarTimeout = std::chrono::seconds(2);
constexpr size_t kMaxSidecarLineBytes = 1024;

}  // namespace

void Agones::handle_time() {
  if (has_shut_down_ || Clock::now() < due_) return;
  if (path_.empty()) return call();
  error_code ignored;
  socket_.close(ignored);  // Its handler reports it.
}

void Agones::shut_down() {
  next_path_ = "/shutdown";
  due_ = {};
  handle_time();
}

void Agones::call() {
  path_ = next_path_;
  due_ = Clock::now() + kSidecarTimeout;
  bytes_ = fmt::format(
      "POST {} HTTP/1.1\r\nHost: localhost:{}\r\nConnection: close\r\n"
      "Content-Type: application/json\r\nContent-Length: 2\r\n\r\n{{}}",
      path_, sidecar_.port());
  socket_.async_connect(sidecar_, [this](error_code refused) {
    if (refused) return finish(refused.message());
    asio::async_write(socket_, asio::buffer(bytes_), [this](error_code error, size_t) {
      error ? finish(error.message()) : read_answer();
    });
  });
}

void Agones::read_answer() {
  bytes_.clear();
  asio::async_read_until(
      socket_, asio::dynamic_buffer(bytes_, kMaxSidecarLineBytes), '\r',
      [this](error_code error, size_t length) {
        if (error == asio::error::operation_aborted) return finish("no answer");
        if (error) return finish(error.message());
        const std::string_view line(bytes_.data(), length - 1);
        finish(line.starts_with("HTTP/1.1 200") ? "" : "it answered " + in_quotes(line));
      });
}

void Agones::finish(const std::string& trouble) {
  error_code ignored;
  socket_.close(ignored);
  const std::string_view path = std::exchange(path_, {});
  const bool was_failing = std::exchange(is_failing_, !trouble.empty());
  if (is_failing_) {
    if (!was_failing)
      spdlog::warn("Agones: {} on port {}: {}; trying again", path, sidecar_.port(), trouble);
    due_ = Clock::now() + kSidecarRetry;
    return;
  }
  if (was_failing || path != "/health") spdlog::info("Agones: {} was accepted", path);
  has_shut_down_ = path == "/shutdown";
  if (next_path_ == "/ready") next_path_ = "/health";
  due_ = next_path_ == path ? Clock::now() + kHealthPeriod : Instant();
}

}  // namespace hordewire
