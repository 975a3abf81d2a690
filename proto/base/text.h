#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hordewire {

std::string lower_case(std::string_view text);

/// For a number on a command line, whose parser would read 010 as octal.
std::string without_leading_zeros(std::string text);

/// The parts between separators that are not empty.
std::vector<std::string_view> split(std::string_view text, char separator);

/// `text` cut short and with control characters escaped, so that it is safe in a log line.
std::string printable(std::string_view text);

/// `printable(text)` in double quotes.
std::string in_quotes(std::string_view text);

/// "; did you mean X?" if one of `choices` is close to `word`, else a list of the first few.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

/// `text` as one CSV field, which a spreadsheet will not take for a formula.
std::string csv_field(std::string_view text);

/// `text` as XML character data.
std::string xml_text(std::string_view text);

}  // namespace hordewire
