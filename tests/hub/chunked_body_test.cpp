#include "server/http/chunked_body.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

namespace hordewire {
namespace {

TEST(ChunkedBody, AnyChunkingInAnyPiecesGivesTheBodyAndLeavesWhatFollows) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string body;
    std::string wire;
    for (size_t chunks = random() % 6; chunks > 0; --chunks) {
      std::string data(1 + random() % 40, 0);
      for (char& byte : data) byte = "\r\n0a;"[random() % 5];
      wire += fmt::format("{:X}{}\r\n{}\r\n", data.size(), random() % 2 == 0 ? "" : " ;a=b", data);
      body += data;
    }
    wire += random() % 2 == 0 ? "0\r\n\r\nnext" : "000\r\nAuthorization: x\r\n\r\nnext";
    ChunkedBody reader(body.size());
    std::string input;
    for (size_t at = 0, piece = 0; at < wire.size(); at += piece) {
      input += wire.substr(at, piece = 1 + random() % 9);
      ASSERT_FALSE(reader.read(input));
    }
    EXPECT_TRUE(reader.is_complete());
    EXPECT_EQ(reader.take(), body);
    EXPECT_EQ(input, "next");
  }
}

TEST(ChunkedBody, WhatIsMalformedOrUnboundedIsRefusedWithItsCause) {
  std::string padded;
  std::string trailers = "0\r\n";
  for (int i = 0; i < 20; ++i) {
    padded += "1;" + std::string(1000, 'x') + "\r\na\r\n";
    trailers += "X: " + std::string(1000, 'x') + "\r\n";
  }
  for (auto [input, words] : std::vector<std::pair<std::string, std::string>>{
           {"zz\r\n", "hexadecimal"},
           {"-1\r\n", "hexadecimal"},
           {"\r\n", "hexadecimal"},
           {"1\na", "CRLF"},
           {"1;\rx\r\n", "CRLF"},
           {"1\r\nab\r\n", "longer than its size"},
           {"65\r\n", "limit is 100"},
           {"fffffffffffffffff\r\n", "limit is 100"},
           {std::string(5000, '0'), "extensions or trailers"},
           {padded, "extensions or trailers"},
           {trailers, "extensions or trailers"}}) {
    EXPECT_THAT(ChunkedBody(100).read(input).value().message, testing::HasSubstr(words));
  }
}

}  // namespace
}  // namespace hordewire
