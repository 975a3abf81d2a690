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

namespace hordewire {

inline constexpr size_t kKeyBytes = 16;

/// Returns bytes from the system's secure generator.
std::string random_bytes(size_t count);

/// Returns nothing if the datagram is too short or too long to be one of ours.
std::optional<uint32_t> connection_id_of(std::string_view datagram);

/// Encrypts and authenticates the datagrams at one end of a connection.
class Seal {
 public:
  struct Opened {
    uint64_t counter = 0;
    std::string_view payload;
  };
  using Buffer = std::array<char, kMaxDatagramBytes - kSealBytes>;

  /// Whose working memory the cipher uses.
  enum class Ciphers : uint8_t {
    kOwn,
    /// The thread's, which suits one with many connections: fetching each key's schedule from
    /// memory takes longer than working it out again. A library cannot be unloaded after this.
    kOfThread
  };

  /// Requires keys of `kKeyBytes`.
  Seal(uint32_t connection_id, std::string_view sending_key, std::string_view receiving_key,
       Ciphers ciphers = Ciphers::kOwn);
  Seal(Seal&&) noexcept;
  Seal& operator=(Seal&&) noexcept;
  ~Seal();

  std::string seal(std::string_view payload);
  /// The same in the storage of `datagram`, since allocating one costs more than sealing it.
  void seal(std::string_view payload, std::string& datagram);
  /// Returns nothing for a datagram that is forged, damaged, repeated or very late. The payload is
  /// in `buffer`.
  std::optional<Opened> open(std::string_view datagram, Buffer& buffer);

 private:
  struct Key {
    explicit Key(std::string_view from);
    std::array<unsigned char, kKeyBytes> bytes{};
    /// No other key of this process has the same serial.
    uint64_t serial;
  };
  class Cipher;
  struct CipherPair;

  CipherPair& ciphers();

  /// This is null if it uses the thread's.
  std::unique_ptr<CipherPair> own_ciphers_;
  uint32_t connection_id_;
  Key sending_;
  Key receiving_;
  uint64_t sent_ = 0;
  uint64_t newest_ = 0;
  /// Bit i: the datagram i before the newest has been opened.
  std::bitset<1024> seen_;
};

}  // namespace hordewire
