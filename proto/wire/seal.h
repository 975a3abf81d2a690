#pragma once

// A datagram is a connection id, a counter, and a payload under AES-128-GCM. The first twelve bytes
// are the nonce, so none can be changed unnoticed.

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "proto/wire/protocol.h"

struct evp_cipher_ctx_st;

namespace hordewire {

inline constexpr size_t kKeyBytes = 16;

/// From the system's secure generator.
std::string random_bytes(size_t count);

/// Nothing if the datagram is too short or too long to be one of ours.
std::optional<uint32_t> connection_id_of(std::string_view datagram);

/// One end of a connection's datagrams.
class Seal {
 public:
  struct Opened {
    uint64_t counter = 0;
    std::string_view payload;
  };
  using Buffer = std::array<char, kMaxDatagramBytes - kSealBytes>;

  /// Requires keys of `kKeyBytes`.
  Seal(uint32_t connection_id, std::string_view sending_key, std::string_view receiving_key);

  std::string seal(std::string_view payload);
  /// The same in the storage of `datagram`, since allocating one costs more than sealing it.
  void seal(std::string_view payload, std::string& datagram);
  /// Nothing for a datagram that is forged, damaged, repeated or very late. The payload is in
  /// `buffer`.
  std::optional<Opened> open(std::string_view datagram, Buffer& buffer);
  /// These start to fetch the keys' state.
  void expect_sealing() const { expect(sending_); }
  void expect_opening() const { expect(receiving_); }

 private:
  struct Free {
    void operator()(evp_cipher_ctx_st* context) const;
  };
  using Cipher = std::unique_ptr<evp_cipher_ctx_st, Free>;
  static void expect(const Cipher& cipher) { __builtin_prefetch(cipher.get()); }
  static Cipher make_cipher(std::string_view key, bool encrypts);

  uint32_t connection_id_;
  Cipher sending_;
  Cipher receiving_;
  uint64_t sent_ = 0;
  uint64_t newest_ = 0;
  /// Bit i: the datagram i before the newest has been opened.
  std::bitset<1024> seen_;
};

}  // namespace hordewire
