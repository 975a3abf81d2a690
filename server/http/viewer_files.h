#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "server/http/message.h"

namespace hordewire {

/// One of the viewer's files, which are built into the program.
struct ViewerFile {
  HttpResponse response() const;

  std::string_view name;
  std::string_view content_type;
  std::string_view content;
};

/// Returns null if `path` names no file. The empty path is the page.
const ViewerFile* find_viewer_file(const std::vector<std::string>& path);

}  // namespace hordewire
