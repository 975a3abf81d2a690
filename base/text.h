#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hordewire {

inline constexpr std::string_view kBlanks = " \t\r\n";

inline std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// Removes the first word from trimmed text, and the blanks after it.
inline std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(kBlanks));
  text = trim(text.substr(word.size()));
  return word;
}

/// Returns nothing unless all of `word` is one finite number that fits.
template <class Number>
std::optional<Number> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) return {};
  return value;
}

std::string lower_case(std::string_view text);

/// The parts between separators that are not empty.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Cuts `text` short and escapes its control characters, so that it is safe in a log line.
std::string printable(std::string_view text);

/// Returns `printable(text)` in double quotes.
std::string in_quotes(std::string_view text);

/// "; did you mean X?" if one of `choices` is close to `word`, else a list of the first few.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

/// Returns `text` as one CSV field, which a spreadsheet will not take for a formula.
std::string csv_field(std::string_view text);

/// Returns `text` as XML character data.
std::string xml_text(std::string_view text);

}  // namespace hordewire
