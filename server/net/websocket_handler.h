#pragma once

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/message.hpp>

#include "server/net/connection.h"

namespace hordewire {

namespace http = boost::beast::http;

/// Why `request` cannot open a WebSocket, if there is a reason.
MaybeFault check_upgrade(const http::request<http::empty_body>& request);
/// Answers an upgrade that has been checked, and takes the connection over.
void serve_websocket(const std::shared_ptr<Connection>& connection,
                     const http::request<http::empty_body>& request);

}  // namespace hordewire
