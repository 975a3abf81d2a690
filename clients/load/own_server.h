#pragma once

#include <sys/types.h>

#include <memory>
#include <string>

#include "base/result.h"

namespace hordewire {

/// The `hordewire` beside this program, on a free loopback port. It ends with this object, or with
/// the process however that ends.
class OwnServer {
 public:
  static Result<std::unique_ptr<OwnServer>> start(const std::string& key_file, size_t rooms,
                                                  size_t connections);
  OwnServer(pid_t pid, int output) : pid_(pid), output_(output) {}
  OwnServer(const OwnServer&) = delete;
  OwnServer& operator=(const OwnServer&) = delete;
  ~OwnServer();

  const std::string& address() const { return address_; }

 private:
  pid_t pid_;
  int output_;
  std::string address_;
};

}  // namespace hordewire
