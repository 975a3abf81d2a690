#pragma once

#include <string>

#include "server/http/message.h"
#include "server/http/viewer_files.h"

namespace hordewire {

/// What a method and a path ask for.
struct HttpRoute {
  enum class Kind : uint8_t {
    kNone,
    kViewer,
    kHealth,
    kReadiness,
    kOpenApi,
    kStream,
    kMetrics,
    kEvents,
    kCall
  };

  static HttpRoute find(const std::string& method, const std::vector<std::string>& path);

  Kind kind = Kind::kNone;
  /// The methods that the path takes, as the `Allow` header lists them.
  std::string methods;
  std::string room;
  /// A call names a command, or else a batch.
  std::string command;
  const ViewerFile* file = nullptr;
};

}  // namespace hordewire
