#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "base/limits.h"

namespace hordewire {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if ('A' <= letter && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find(separator, at), text.size());
    if (end > at) parts.push_back(text.substr(at, end - at));
    at = end + 1;
  }
  return parts;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool continues_character = (code & 0xc0) == 0x80;
    if (result.size() >= kMaxNameBytes && !continues_character) return result + "...";
    result += code < 0x20 || code == 0x7f ? fmt::format("\\x{:02x}", code) : std::string{letter};
  }
  return result;
}

std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

std::string suggestion(std::string_view word, const std::vector<std::string>& choices) {
  if (choices.empty()) return "";
  const std::string wanted = lower_case(word.substr(0, kMaxNameBytes));
  const auto distance = [&](const std::string& to) {
    return edit_distance(wanted, lower_case(to));
  };
  const std::string& closest = *std::ranges::min_element(choices, {}, distance);
  if (!word.empty() && distance(closest) <= std::max<size_t>(1, (closest.size() + 1) / 3)) {
    return fmt::format("; did you mean {}?", closest);
  }
  const auto shown = std::span(choices).first(std::min<size_t>(choices.size(), 24));
  return fmt::format("; expected one of {}{}", fmt::join(shown, ", "),
                     shown.size() < choices.size() ? ", ..." : "");
}

std::string csv_field(std::string_view text) {
  std::string result = text.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char letter : text) result.append(letter == '"' ? 2 : 1, letter);
  return text.find_first_of(",\"\r\n") == std::string_view::npos ? result : '"' + result + '"';
}

std::string xml_text(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const bool markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    result += markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string{letter};
  }
  return result;
}

}  // namespace hordewire
