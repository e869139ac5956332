#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "io/file_ledger.hpp"

namespace txs::io {

/// Owned bytes that start undefined, so that a large block is not filled twice.
class Buffer {
public:
    Buffer() = default;
    explicit Buffer(std::size_t size);
    static Buffer copyOf(std::string_view bytes);

    [[nodiscard]] std::uint8_t* data() { return data_.get(); }
    [[nodiscard]] const std::uint8_t* data() const { return data_.get(); }
    [[nodiscard]] std::size_t size() const { return data_ ? size_ : 0; }
    [[nodiscard]] std::string_view view() const {
        return {reinterpret_cast<const char*>(data_.get()), size()};
    }

private:
    std::unique_ptr<std::uint8_t[]> data_;
    std::size_t size_ = 0;
};

/// A file that threads read at any offset. A small one costs four system calls in all, and it or
/// a pipe is held in memory from the start. Every failure is a FileError, and so is a read from a
/// file that has changed since it was opened.
class InputFile {
public:
    explicit InputFile(std::string path);
    /// Bytes already in memory. `name` is for messages.
    InputFile(std::string name, Buffer content);
    /// Named "-". A pipe is read to its end.
    static InputFile standardInput();
    InputFile(InputFile&& other) noexcept;
    InputFile& operator=(InputFile&&) = delete;
    ~InputFile();

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    /// As it was when it was opened.
    [[nodiscard]] const FileStatus& status() const { return opened_; }
    /// The first 32 KiB, or more.
    [[nodiscard]] std::string_view head() const { return head_.view(); }
    /// Exactly `count` bytes.
    void read(std::uint64_t offset, std::size_t count, void* into) const;
    /// The whole content. Only `name` and `size` may be used afterwards.
    Buffer takeAll();
    /// Some of the bytes, as a file of their own that may outlive this one.
    [[nodiscard]] InputFile part(std::string name, std::uint64_t offset, std::uint64_t size) const;

private:
    /// Takes the descriptor, or -1 with errno set.
    void load(int descriptor);
    void close();

    std::string name_;
    Buffer head_;
    std::uint64_t size_ = 0;
    /// Closed once `head_` holds everything.
    int descriptor_ = -1;
    /// Where a part starts in the descriptor's file.
    std::uint64_t start_ = 0;
    FileStatus opened_;
};

/// Serves small reads, mostly in rising order, from one block of a file.
class FileWindow {
public:
    FileWindow(const InputFile& file, std::size_t blockBytes) : file_(file), block_(blockBytes) {}

    /// Valid until the next call.
    const std::uint8_t* at(std::uint64_t offset, std::size_t size) {
        if (offset < start_ || offset > end_ || size > end_ - offset) {
            moveTo(offset, size);
        }
        return block_.data() + (offset - start_);
    }

private:
    void moveTo(std::uint64_t offset, std::size_t size);

    const InputFile& file_;
    Buffer block_;
    std::uint64_t start_ = 0;
    std::uint64_t end_ = 0;
};

/// The whole file. Throws FileError.
std::string readFile(const std::string& path);
std::string readFile(const InputFile& file);

/// Writes under another name and renames on commit, so that a failure leaves the old file whole.
/// A replaced file keeps its permissions, a symbolic link is followed, and a device or a pipe is
/// written directly. It follows the FilePolicy. Every failure is a FileError.
class AtomicFile {
public:
    explicit AtomicFile(std::string path);
    /// Removes the temporary file unless it was committed.
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    void write(std::span<const std::byte> bytes);
    /// For a format that goes back to finish its header. A pipe cannot take it.
    void writeAt(std::uint64_t offset, std::span<const std::byte> bytes);
    void commit();

private:
    /// Returns a descriptor, or -1 with errno set.
    int create();
    [[nodiscard]] bool sameAsTarget() const;

    std::string path_;
    std::string targetPath_;
    /// Empty when writing directly.
    std::string temporaryPath_;
    bool replacing_ = false;
    int descriptor_ = -1;
};

/// Through an AtomicFile.
void writeFile(const std::string& path, std::string_view content);

} // namespace txs::io
