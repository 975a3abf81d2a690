#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace hordewire {

/// The numbers are those of `v1::ErrorCode`.
enum class FaultCode : uint8_t {
  kInvalid = 1,
  kNotFound,
  kConflict,
  kLimit,
  kUnavailable,
  kUnauthenticated,
  kDenied,
  kRateLimited
};

/// Bad input, as a value: what kind, where, and how to mend it.
struct Fault {
  FaultCode code = FaultCode::kInvalid;
  std::string field;
  std::string message;

  /// The same fault, as seen from the message that holds this one in `parent`.
  Fault within(std::string_view parent) const {
    const bool joined = field.empty() || parent.empty() || field.front() == '[';
    return {code, std::string(parent) + (joined ? "" : ".") + field, message};
  }
  Fault within(std::string_view list, size_t index) const {
    return within(std::string(list) + "[" + std::to_string(index) + "]");
  }
  std::string text() const { return field.empty() ? message : field + ": " + message; }
};

inline Fault invalid(std::string field, std::string message) {
  return {FaultCode::kInvalid, std::move(field), std::move(message)};
}

/// What a check returns: nothing if all is well.
using MaybeFault = std::optional<Fault>;

/// A value, or the fault that prevented it. Reading the wrong one throws.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : content_(std::move(value)) {}
  Result(Fault fault) : content_(std::move(fault)) {}

  explicit operator bool() const { return content_.index() == 0; }
  T& operator*() { return std::get<0>(content_); }
  const T& operator*() const { return std::get<0>(content_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }
  const Fault& fault() const { return std::get<1>(content_); }

 private:
  std::variant<T, Fault> content_;
};

}  // namespace hordewire
