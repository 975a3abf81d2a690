#include "proto/wire/seal.h"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>
#include <stdexcept>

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

/// Runs the cipher over `in`, up to the tag.
void transform(EVP_CIPHER_CTX* cipher, std::string_view nonce, std::string_view in,
               unsigned char* out) {
  int written = 0;
  require(EVP_CipherInit_ex(cipher, nullptr, nullptr, nullptr, raw(nonce), -1));
  require(EVP_CipherUpdate(cipher, out, &written, raw(in), static_cast<int>(in.size())));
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

void Seal::Free::operator()(EVP_CIPHER_CTX* context) const { EVP_CIPHER_CTX_free(context); }

Seal::Cipher Seal::make_cipher(std::string_view key, bool encrypts) {
  Cipher cipher(EVP_CIPHER_CTX_new());
  require(cipher && key.size() == kKeyBytes ? 1 : 0);
  require(EVP_CipherInit_ex(cipher.get(), EVP_aes_128_gcm(), nullptr, raw(key), nullptr, encrypts));
  return cipher;
}

Seal::Seal(uint32_t connection_id, std::string_view sending_key, std::string_view receiving_key)
    : connection_id_(connection_id),
      sending_(make_cipher(sending_key, true)),
      receiving_(make_cipher(receiving_key, false)) {}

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
  transform(sending_.get(), datagram, payload, raw(datagram) + kNonceBytes);
  unsigned char* tag = raw(datagram) + kNonceBytes + payload.size();
  int written = 0;
  require(EVP_CipherFinal_ex(sending_.get(), tag, &written));
  require(EVP_CIPHER_CTX_ctrl(sending_.get(), EVP_CTRL_GCM_GET_TAG, kTagBytes, tag));
}

std::optional<Seal::Opened> Seal::open(std::string_view datagram, Buffer& buffer) {
  if (connection_id_of(datagram) != connection_id_) return {};
  const auto counter = read_fixed<uint64_t>(datagram.data() + sizeof connection_id_);
  if (counter <= newest_ && (newest_ - counter >= seen_.size() || seen_[newest_ - counter])) {
    return {};
  }
  const Opened opened{counter, {buffer.data(), datagram.size() - kSealBytes}};
  transform(receiving_.get(), datagram, datagram.substr(kNonceBytes, opened.payload.size()),
            reinterpret_cast<unsigned char*>(buffer.data()));
  auto tag = read_fixed<std::array<unsigned char, kTagBytes>>(&*(datagram.end() - kTagBytes));
  require(EVP_CIPHER_CTX_ctrl(receiving_.get(), EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()));
  int written = 0;
  if (EVP_CipherFinal_ex(receiving_.get(), tag.data(), &written) != 1) return {};
  if (counter > newest_) {
    seen_ <<= counter - newest_;
    newest_ = counter;
  }
  seen_[newest_ - counter] = true;
  return opened;
}

}  // namespace hordewire
