#pragma once

#include <openssl/ssl.h>

namespace hordewire {

/// Has `context` trust what this system does, which need not be where OpenSSL was built to look.
void trust_system_certificates(SSL_CTX* context);

}  // namespace hordewire
