#pragma once

#include "server/http/message.h"
#include "server/hub/settings.h"

namespace hordewire {

/// A server with no key trusts whoever can reach it, and a browser lets any site's page reach
/// loopback. So such a server refuses pages of other origins, and names that are not its own, which
/// a site can point at loopback to pass as the same origin.
MaybeFault check_origin(const HttpHead& head, const Settings& settings);

/// Lets the page that asked read the response, if it passes `check_origin`.
void allow_origin(const HttpHead& head, const Settings& settings, HttpResponse& response);

}  // namespace hordewire
