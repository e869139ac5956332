#include "io/image/tiff_handle.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <new>

#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/image/tiff_tags.hpp"

namespace txs::io {

TiffHandle::TiffHandle(const InputFile& file, std::uint64_t directoryOffset, bool fewBlocks)
    : file_(file) {
    const TiffHeader stored(file);
    header_ = file.head().substr(0, stored.wordBytes);
    appendUnsigned(header_, directoryOffset, stored.wordBytes, stored.order);

    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    if (!options) {
        throw std::bad_alloc();
    }
    constexpr std::uint64_t modestBytes = std::uint64_t{256} << 20;
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(),
                                        static_cast<tmsize_t>(modestBytes + 4 * file.size()));
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), onError, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), onWarning, this);
    tiff_ = TIFFClientOpenExt(
        "TIFF", fewBlocks ? "rmcO" : "rmc", this, read,
        [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, seek,
        [](thandle_t) { return 0; },
        [](thandle_t handle) -> toff_t { return static_cast<TiffHandle*>(handle)->file_.size(); },
        nullptr, nullptr, options.get());
    if (tiff_ != nullptr) {
        // Whatever libtiff passed over was in tags that the pixels do not need.
        problem_.clear();
        ranOut_ = false;
    }
    check(tiff_ != nullptr);
}

bool TiffHandle::keepDifferences() const {
    const auto compression = field<std::uint16_t>(TIFFTAG_COMPRESSION);
    const auto bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    if ((compression == COMPRESSION_LZW || compression == COMPRESSION_ADOBE_DEFLATE ||
         compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ZSTD) &&
        (bits == 8 || bits == 16 || bits == 32) &&
        field<std::uint16_t>(TIFFTAG_PREDICTOR) == PREDICTOR_HORIZONTAL) {
        keepsDifferences_ = TIFFSetField(tiff_, TIFFTAG_PREDICTOR, PREDICTOR_NONE) != 0;
    }
    return keepsDifferences_;
}

void TiffHandle::check(bool succeeded) const {
    if (succeeded && problem_.empty()) {
        return;
    }
    if (readFailure_) {
        std::rethrow_exception(readFailure_);
    }
    if (ranOut_) {
        failTruncated();
    }
    failDamaged(problem_.empty() ? "a TIFF page cannot be decoded" : problem_);
}

tmsize_t TiffHandle::read(thandle_t handle, void* into, tmsize_t wanted) {
    auto& self = *static_cast<TiffHandle*>(handle);
    const std::uint64_t start = std::min(self.position_, self.file_.size());
    const std::size_t count =
        std::min(static_cast<std::uint64_t>(wanted), self.file_.size() - start);
    self.ranOut_ |= static_cast<tmsize_t>(count) < wanted;
    try {
        self.file_.read(start, count, into);
    } catch (...) {
        self.readFailure_ = std::current_exception();
        return -1;
    }
    if (start < self.header_.size()) {
        self.header_.copy(static_cast<char*>(into), count, start);
    }
    self.position_ += count;
    return static_cast<tmsize_t>(count);
}

toff_t TiffHandle::seek(thandle_t handle, toff_t offset, int whence) {
    auto& self = *static_cast<TiffHandle*>(handle);
    const toff_t base = whence == SEEK_CUR   ? self.position_
                        : whence == SEEK_END ? self.file_.size()
                                             : 0;
    return self.position_ = base + offset;
}

int TiffHandle::onError(TIFF*, void* handle, const char*, const char* format, va_list values) {
    std::string& problem = static_cast<TiffHandle*>(handle)->problem_;
    if (problem.empty()) {
        std::array<char, 160> text{};
        std::vsnprintf(text.data(), text.size(), format, values);
        problem = printableExcerpt(text.data());
    }
    return 1;
}

/// The JPEG and fax decoders only warn when they make pixels up.
int TiffHandle::onWarning(TIFF* tiff, void* handle, const char* module, const char* format,
                          va_list values) {
    const std::string_view source = module != nullptr ? module : "";
    const bool damage = source == "JPEGLib" || source.starts_with("Fax") ||
                        std::string_view(format).starts_with("Improper JPEG strip");
    return damage ? onError(tiff, handle, module, format, values) : 1;
}

std::unique_ptr<TiffHandle> IdleTiffHandles::take(const InputFile& file,
                                                  std::uint64_t directoryOffset) {
    {
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::find_if(
            idle_, [&](const auto& idle) { return idle.first == directoryOffset; });
        if (found != idle_.end()) {
            std::unique_ptr<TiffHandle> handle = std::move(found->second);
            idle_.erase(found);
            return handle;
        }
    }
    return std::make_unique<TiffHandle>(file, directoryOffset, true);
}

void IdleTiffHandles::keep(std::uint64_t directoryOffset, std::unique_ptr<TiffHandle> handle) {
    constexpr std::size_t mostIdle = 32;
    const std::scoped_lock lock(mutex_);
    if (idle_.size() == mostIdle) {
        idle_.erase(idle_.begin());
    }
    idle_.emplace_back(directoryOffset, std::move(handle));
}

} // namespace txs::io
