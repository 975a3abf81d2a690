#include "clients/load/threshold.h"

#include <charconv>

#include "base/text.h"
#include "clients/load/result.h"

namespace hordewire {

Result<Threshold> Threshold::parse(const std::string& text) {
  Threshold threshold;
  std::string& tight = threshold.text_ = lower_case(text);
  std::erase(tight, ' ');
  const size_t relation = std::min(tight.find_first_of("<>="), tight.size());
  const size_t number = std::min(tight.find_first_not_of("<>=", relation), tight.size());
  threshold.relation_ = tight.substr(relation, number - relation);
  const auto [end, error] =
      std::from_chars(tight.data() + number, tight.data() + tight.size(), threshold.bound_);
  constexpr std::array<std::string_view, 5> kRelations{"<", "<=", ">", ">=", "=="};
  if (std::ranges::count(kRelations, threshold.relation_) == 0 || error != std::errc() ||
      end != tight.data() + tight.size() || !std::isfinite(threshold.bound_)) {
    return invalid(
        "--threshold",
        in_quotes(text) +
            " is not a figure, one of < <= > >= == and a number, such as 'tick_ms.p99<16'");
  }
  const std::string wanted = tight.substr(0, relation);
  const OrderedJson all = figures_between({}, {}).flatten();
  std::vector<std::string> names;
  for (const auto& [pointer, value] : all.items()) {
    std::ranges::replace(names.emplace_back(pointer.substr(1)), '/', '.');
    if (names.back() != wanted) continue;
    threshold.figure_ = OrderedJson::json_pointer(pointer);
    return threshold;
  }
  return invalid("--threshold", "no figure " + in_quotes(wanted) + suggestion(wanted, names));
}

OrderedJson Threshold::judge(const OrderedJson& figures) const {
  const OrderedJson& spread = figures.at(figure_.parent_pointer());
  if (spread.contains("max") && spread["max"] == 0) {
    return {{"threshold", text_}, {"value", nullptr}, {"passed", false}};
  }
  const double value = figures.at(figure_);
  const bool passed = value == bound_ ? relation_.ends_with('=')
                                      : relation_.starts_with(value < bound_ ? '<' : '>');
  return {{"threshold", text_}, {"value", figures.at(figure_)}, {"passed", passed}};
}

bool Threshold::is_missed_by_the_tester(const OrderedJson& figures) const {
  if (!text_.starts_with("command_ms") || !relation_.starts_with('<')) return false;
  const double value = figures.at(figure_);
  const double lag = figures["tester_lag_ms"][figure_.back()];
  return value > bound_ && lag > kMostTesterLagMs && value - lag < bound_;
}

}  // namespace hordewire
