#ifdef _WIN32
// These come before OpenSSL's headers, which take back some names that they define.
#include <winsock2.h>
// clang-format off
#include <wincrypt.h>
// clang-format on
#endif

#include <openssl/err.h>

#include <cstdlib>
#include <initializer_list>

#include "clients/cpp/src/trust.h"

namespace hordewire {

#ifdef _WIN32

// OpenSSL's own paths are left out here, since any user could create a folder of that name.
void trust_system_certificates(SSL_CTX* context) {
  const HCERTSTORE roots = CertOpenSystemStoreA(0, "ROOT");
  if (!roots) return;
  for (PCCERT_CONTEXT root = nullptr; (root = CertEnumCertificatesInStore(roots, root));) {
    const unsigned char* bytes = root->pbCertEncoded;
    X509* certificate = d2i_X509(nullptr, &bytes, static_cast<long>(root->cbCertEncoded));
    if (certificate) X509_STORE_add_cert(SSL_CTX_get_cert_store(context), certificate);
    X509_free(certificate);
  }
  CertCloseStore(roots, 0);
  ERR_clear_error();
}

#else

void trust_system_certificates(SSL_CTX* context) {
  SSL_CTX_set_default_verify_paths(context);
  // Fedora and openSUSE keep theirs in these, unless the user has named another file.
  for (const char* bundle : {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (!std::getenv(X509_get_default_cert_file_env())) SSL_CTX_load_verify_file(context, bundle);
  }
  ERR_clear_error();
}

#endif

}  // namespace hordewire
