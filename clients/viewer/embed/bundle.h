#pragma once

#include <string_view>

/// The viewer's files. clients/viewer/tools/build.mjs writes the definitions.
namespace hordewire::viewer_bundle {

std::string_view page();
std::string_view script();
std::string_view style();
std::string_view icon();

}  // namespace hordewire::viewer_bundle
