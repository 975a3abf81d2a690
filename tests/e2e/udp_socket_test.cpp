#include "server/net/udp_socket.h"

#include <gtest/gtest.h>

#include <random>

namespace hordewire {
namespace {

using asio::ip::udp;

/// The server's socket, and two plain ones whose addresses it has learnt.
class Bursts : public testing::Test {
 protected:
  Bursts() {
    // The kernel hands out the lowest free descriptor, so the server's is the one that this frees.
    udp::socket scout(context_, udp::endpoint(asio::ip::address_v4::loopback(), 0));
    const udp::endpoint at = scout.local_endpoint();
    descriptor_ = scout.native_handle();
    scout.close();
    server_.bind({at.address(), at.port()});
    server_.receive([this](std::span<const UdpSocket::Datagram> batch) {
      for (const UdpSocket::Datagram& datagram : batch) addresses_.push_back(datagram.from);
    });
    for (size_t i = 0; i < 2; ++i) {
      udp::socket& client = clients_.emplace_back(context_, udp::v4());
      client.connect(at);
      client.send(asio::buffer("hello"));
      while (addresses_.size() == i) context_.run_one();
    }
  }

  void send_and_compare() {
    std::mt19937 random(5);
    for (int round = 0; round < 40; ++round) {
      std::array<std::vector<std::string>, 2> sent;
      size_t to = 0;
      size_t length = 1 + random() % 1200;
      const size_t steadiness = round % 4 == 0 ? 1000 : 5;
      for (char fill = 0; fill < 60; ++fill) {
        if (random() % steadiness == 0) to = 1 - to;
        if (random() % steadiness == 0) length = 1 + random() % 1200;
        server_.send(addresses_[to], sent[to].emplace_back(length, fill));
      }
      context_.poll();
      for (to = 0; to < 2; ++to) {
        for (const std::string& expected : sent[to]) {
          std::string got(2000, 0);
          pollfd ready{clients_[to].native_handle(), POLLIN, 0};
          ASSERT_EQ(poll(&ready, 1, 10'000), 1);
          got.resize(clients_[to].receive(asio::buffer(got)));
          ASSERT_EQ(got, expected);
        }
      }
    }
    EXPECT_TRUE(counters_.drops.empty());
  }

  asio::io_context context_;
  Counters counters_;
  UdpSocket server_{context_, counters_};
  int descriptor_ = -1;
  std::vector<udp::socket> clients_;
  std::vector<Address> addresses_;
};

TEST_F(Bursts, ArriveAsTheDatagramsThatWereSent) { send_and_compare(); }

TEST_F(Bursts, GoOneByOneWhereTheKernelRefusesThem) {
  const int on = 1;  // It cannot split a burst without checksums.
  ASSERT_EQ(setsockopt(descriptor_, SOL_SOCKET, SO_NO_CHECK, &on, sizeof on), 0);
  send_and_compare();
}

}  // namespace
}  // namespace hordewire
