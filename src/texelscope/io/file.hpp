#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace txs::io {

/// The whole file. Throws FileError.
std::string readFile(const std::string& path);

/// Writes under another name and renames on commit, so that a failure leaves the old file whole.
/// Every failure is a FileError.
class AtomicFile {
public:
    explicit AtomicFile(std::string path);
    /// Removes the temporary file unless it was committed.
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    void write(std::span<const std::byte> bytes);
    void commit();
    /// For a library that seeks and writes by itself.
    [[nodiscard]] int descriptor() const { return descriptor_; }

private:
    std::string path_;
    std::string temporaryPath_;
    int descriptor_ = -1;
};

/// Through an AtomicFile.
void writeFile(const std::string& path, std::string_view content);

} // namespace txs::io
