#pragma once

// Every stored file is a mark and then records, of which the first is a `Header`.

#include <optional>
#include <string>
#include <string_view>

#include "hordewire/store/v1/store.pb.h"
#include "server/store/disk.h"
#include "sim/commands/checkpoint.h"

namespace hordewire {

inline constexpr uint32_t kFormatVersion = 1;
/// A record's length, the checksum of that, and the checksum of its content.
inline constexpr size_t kRecordHeadBytes = 12;

/// Returns the mark and the header with which every file begins.
std::string start_of_file(uint64_t position);
/// Requires a message of under 2 GiB.
void append_record(std::string& file, const google::protobuf::MessageLite& message);

class RecordReader {
 public:
  /// A file that ends inside its header has no records, and is torn.
  static Result<RecordReader> open(FilePath path, std::string bytes, uint64_t position);

  /// Returns false at the end, and at a bad record that nothing good follows, which is what a crash
  /// leaves. Any other damage is a fault.
  Result<bool> next(google::protobuf::MessageLite& message);
  /// Once `next` has returned false, returns how many bytes it could not use.
  size_t torn_bytes() const { return bytes_.size() - offset_; }
  std::string_view torn_tail() const { return std::string_view(bytes_).substr(offset_); }
  const stored::Header& header() const { return header_; }
  /// Names the file and the offset of the next record.
  Fault fault_here(const std::string& problem) const;

 private:
  RecordReader(FilePath path, std::string bytes)
      : path_(std::move(path)), bytes_(std::move(bytes)) {}
  /// The length that a sound head at `offset` gives.
  std::optional<size_t> length_at(size_t offset) const;

  FilePath path_;
  std::string bytes_;
  size_t offset_ = 0;
  stored::Header header_;
};

}  // namespace hordewire
