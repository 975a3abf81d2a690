#pragma once

// A run's result, for people.

#include <string>

#include "proto/schema/json.h"

namespace hordewire {

std::string progress_line(const OrderedJson& second);
std::string summary_text(const OrderedJson& result);
/// Returns one file, with no scripts and no outside requests.
std::string report_html(const OrderedJson& result);

/// "passed", "failed" or "inconclusive".
std::string verdict_of(const OrderedJson& result);

}  // namespace hordewire
