#pragma once

#include <cstdarg>
#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <tiffio.h>

#include "io/file.hpp"

namespace txs::io {

/// libtiff, shown a file whose header points straight at one directory. Any page then opens in the
/// same short time, and threads share nothing.
class TiffHandle {
public:
    /// With `fewBlocks`, the places of strips and tiles are read only as they are needed.
    TiffHandle(const InputFile& file, std::uint64_t directoryOffset, bool fewBlocks = false);
    ~TiffHandle() { TIFFClose(tiff_); }
    TiffHandle(const TiffHandle&) = delete;
    TiffHandle& operator=(const TiffHandle&) = delete;

    [[nodiscard]] TIFF* get() const { return tiff_; }
    template <typename Value> [[nodiscard]] Value field(ttag_t tag) const {
        Value value{};
        TIFFGetFieldDefaulted(tiff_, tag, &value);
        return value;
    }
    /// Whether its rows now come as the differences of the horizontal predictor. libtiff takes
    /// longer to add those up than to decompress them. Call it before any block is read.
    [[nodiscard]] bool keepDifferences() const;
    /// Throws unless `succeeded`, and also if libtiff carried on past damaged pixels.
    void check(bool succeeded) const;

private:
    static tmsize_t read(thandle_t handle, void* into, tmsize_t wanted);
    static toff_t seek(thandle_t handle, toff_t offset, int whence);
    static int onError(TIFF*, void* handle, const char* module, const char* format, va_list values);
    static int onWarning(TIFF*, void* handle, const char* module, const char* format,
                         va_list values);

    const InputFile& file_;
    std::string header_;
    std::uint64_t position_ = 0;
    bool ranOut_ = false;
    mutable bool keepsDifferences_ = false;
    std::string problem_;
    std::exception_ptr readFailure_;
    TIFF* tiff_ = nullptr;
};

/// Handles on one file that are kept between windows, since opening one takes as long as a small
/// tile. Threads may share it.
class IdleTiffHandles {
public:
    /// An idle one, or else a new one.
    std::unique_ptr<TiffHandle> take(const InputFile& file, std::uint64_t directoryOffset);
    /// Only one that has not failed.
    void keep(std::uint64_t directoryOffset, std::unique_ptr<TiffHandle> handle);

private:
    std::mutex mutex_;
    /// The latest is last.
    std::vector<std::pair<std::uint64_t, std::unique_ptr<TiffHandle>>> idle_;
};

} // namespace txs::io
