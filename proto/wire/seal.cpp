#include "proto/wire/seal.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <stdexcept>
#include <utility>

#include "base/assert.h"
#include "proto/wire/bytes.h"
#include "proto/wire/protocol.h"

namespace hordewire {
namespace {

constexpr int kNonceBytes = 12;
constexpr int kTagBytes = 16;
static_assert(kNonceBytes + kTagBytes == kSealBytes);

unsigned char* raw(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
const unsigned char* raw(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

void require(int status) {
  if (status != 1) throw std::runtime_error("OpenSSL failed to seal a datagram");
}

}  // namespace

std::string random_bytes(size_t count) {
  std::string bytes(count, 0);
  require(RAND_bytes(raw(bytes), static_cast<int>(count)));
  return bytes;
}

std::optional<uint32_t> connection_id_of(std::string_view datagram) {
  if (datagram.size() <= kSealBytes || datagram.size() > kMaxDatagramBytes) return {};
  return read_fixed<uint32_t>(&datagram.front());
}

/// One direction of AES-GCM, which keeps the schedule of the last key that it was given.
class Seal::Cipher {
 public:
  explicit Cipher(bool encrypts) {
    require(context_ ? EVP_CipherInit_ex(context_.get(), EVP_aes_128_gcm(), nullptr, nullptr,
                                         nullptr, encrypts)
                     : 0);
  }

  /// Runs over `in`, up to the tag.
  EVP_CIPHER_CTX* transform(const Key& key, std::string_view nonce, std::string_view in,
                            unsigned char* out) {
    const bool is_set = std::exchange(key_serial_, key.serial) == key.serial;
    int written = 0;
    require(EVP_CipherInit_ex(context_.get(), nullptr, nullptr, is_set ? nullptr : key.bytes.data(),
                              raw(nonce), -1));
    require(EVP_CipherUpdate(context_.get(), out, &written, raw(in), static_cast<int>(in.size())));
    return context_.get();
  }

 private:
  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
  uint64_t key_serial_ = 0;
};

struct Seal::CipherPair {
  Cipher sealing{true};
  Cipher opening{false};
};

Seal::Key::Key(std::string_view from) {
  HORDEWIRE_REQUIRE(from.size() == kKeyBytes);
  static std::atomic<uint64_t> made;

  std::ranges::copy(from, bytes.begin());
  serial = ++made;
}

Seal::Seal(uint32_t connection_id, std::string_view sending_key, std::string_view receiving_key,
           Ciphers ciphers)
    : own_ciphers_(ciphers == Ciphers::kOwn ? std::make_unique<CipherPair>() : nullptr),
      connection_id_(connection_id),
      sending_(sending_key),
      receiving_(receiving_key) {}
Seal::Seal(Seal&&) noexcept = default;
Seal& Seal::operator=(Seal&&) noexcept = default;
Seal::~Seal() = default;

Seal::CipherPair& Seal::ciphers() {
  if (own_ciphers_) return *own_ciphers_;
  thread_local CipherPair of_thread;
  return of_thread;
}

std::string Seal::seal(std::string_view payload) {
  std::string datagram;
  seal(payload, datagram);
  return datagram;
}

void Seal::seal(std::string_view payload, std::string& datagram) {
  datagram.clear();
  append_fixed(datagram, connection_id_);
  append_fixed(datagram, ++sent_);
  datagram.resize(payload.size() + kSealBytes);
  EVP_CIPHER_CTX* context =
      ciphers().sealing.transform(sending_, datagram, payload, raw(datagram) + kNonceBytes);
  unsigned char* tag = raw(datagram) + kNonceBytes + payload.size();
  int written = 0;
  require(EVP_CipherFinal_ex(context, tag, &written));
  require(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, kTagBytes, tag));
}

std::optional<Seal::Opened> Seal::open(std::string_view datagram, Buffer& buffer) {
  if (connection_id_of(datagram) != connection_id_) return {};
  const auto counter = read_fixed<uint64_t>(datagram.data() + sizeof connection_id_);
  if (counter <= newest_ && (newest_ - counter >= seen_.size() || seen_[newest_ - counter])) {
    return {};
  }
  const Opened opened{counter, {buffer.data(), datagram.size() - kSealBytes}};
  EVP_CIPHER_CTX* context = ciphers().opening.transform(
      receiving_, datagram, datagram.substr(kNonceBytes, opened.payload.size()),
      reinterpret_cast<unsigned char*>(buffer.data()));
  auto tag = read_fixed<std::array<unsigned char, kTagBytes>>(&*(datagram.end() - kTagBytes));
  require(EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()));
  int written = 0;
  if (EVP_CipherFinal_ex(context, tag.data(), &written) != 1) return {};
  if (counter > newest_) {
    seen_ <<= counter - newest_;
    newest_ = counter;
  }
  seen_[newest_ - counter] = true;
  return opened;
}

}  // namespace hordewire
