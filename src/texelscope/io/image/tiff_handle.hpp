#pragma once

#include <cstdarg>
#include <exception>
#include <string>

#include <tiffio.h>

#include "io/file.hpp"

namespace txs::io {

/// libtiff, shown a file whose header points straight at one directory. Any page then opens in the
/// same short time, and threads share nothing.
class TiffHandle {
public:
    TiffHandle(const InputFile& file, std::uint64_t directoryOffset);
    ~TiffHandle() { TIFFClose(tiff_); }
    TiffHandle(const TiffHandle&) = delete;
    TiffHandle& operator=(const TiffHandle&) = delete;

    [[nodiscard]] TIFF* get() const { return tiff_; }
    template <typename Value> [[nodiscard]] Value field(ttag_t tag) const {
        Value value{};
        TIFFGetFieldDefaulted(tiff_, tag, &value);
        return value;
    }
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
    std::string problem_;
    std::exception_ptr readFailure_;
    TIFF* tiff_ = nullptr;
};

} // namespace txs::io
