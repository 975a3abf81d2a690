#pragma once

// Boost 1.74's Asio uses std::exchange without including it.
// clang-format off
#include <utility>
// clang-format on

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>

namespace hordewire {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

}  // namespace hordewire
