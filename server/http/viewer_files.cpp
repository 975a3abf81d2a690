#include "server/http/viewer_files.h"

#include <algorithm>
#include <array>

#include "clients/viewer/embed/bundle.h"

namespace hordewire {
namespace {

/// The page may hold a backend's token. So it runs only its own script, talks only to this server,
/// cannot be framed, and cannot turn text into markup.
constexpr const char* kViewerPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

}  // namespace

HttpResponse ViewerFile::response() const {
  return {200,
          std::string(content_type),
          std::string(content),
          {{"Content-Security-Policy", kViewerPolicy},
           {"X-Content-Type-Options", "nosniff"},
           {"Referrer-Policy", "no-referrer"},
           {"Cache-Control", "no-cache"}}};
}

const ViewerFile* find_viewer_file(const std::vector<std::string>& path) {
  static const std::array<ViewerFile, 4> files{{
      {"index.html", "text/html; charset=utf-8", viewer_bundle::page()},
      {"viewer.js", "text/javascript; charset=utf-8", viewer_bundle::script()},
      {"viewer.css", "text/css; charset=utf-8", viewer_bundle::style()},
      {"icon.svg", "image/svg+xml", viewer_bundle::icon()},
  }};
  if (path.empty()) return files.data();
  const auto* const found = std::ranges::find(files, path.front(), &ViewerFile::name);
  return path.size() == 1 && found != files.end() ? found : nullptr;
}

}  // namespace hordewire
