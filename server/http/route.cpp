#include "server/http/route.h"

namespace hordewire {

HttpRoute HttpRoute::find(const std::string& method, const std::vector<std::string>& path) {
  using Parts = std::vector<std::string>;
  constexpr const char* kGet = "GET, HEAD";
  if (const ViewerFile* file = find_viewer_file(path))
    return {.kind = Kind::kViewer, .methods = kGet, .file = file};
  if (path == Parts{"healthz"}) return {Kind::kHealth, kGet};
  if (path == Parts{"readyz"}) return {Kind::kReadiness, kGet};
  if (path == Parts{"metrics"}) return {Kind::kMetrics, kGet};
  if (path == Parts{"v1", "openapi.json"}) return {Kind::kOpenApi, kGet};
  if (path == Parts{"v1", "stream"}) return {Kind::kStream, "GET"};
  if (path.size() < 2 || path.size() > 4 || path[0] != "v1" || path[1] != "rooms") return {};
  if (path.size() == 2) return {Kind::kCall, kGet, "", "list_rooms"};
  if (path.size() == 3)
    return {Kind::kCall, "PUT, DELETE", path[2], method == "PUT" ? "create_room" : "close_room"};
  if (path[3] == "events") return {Kind::kEvents, "GET", path[2]};
  return {Kind::kCall, "POST", path[2], path[3]};
}

}  // namespace hordewire
