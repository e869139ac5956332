#include "document/file_watch.hpp"

#include "io/file_ledger.hpp"
#include "io/labels/label_set.hpp"

namespace txs::document {

FileVersion FileVersion::of(const std::string& path) {
    const bool rereadable = path != "-" && io::fileStatus(path).kind != io::FileKind::Other;
    return {path, rereadable ? io::fileStamp(path) : 0};
}

bool FileWatch::due(const FileVersion& shown, double now) {
    constexpr double lookSeconds = 0.25;
    constexpr double restSeconds = 0.1;
    constexpr double retrySeconds = 1;
    if (now < nextLook_) {
        return false;
    }
    nextLook_ = now + lookSeconds;
    const FileVersion there = FileVersion::of(shown.path);
    if (there == shown) {
        seen_ = there;
        tries_ = 0;
        return false;
    }
    if (there != seen_) {
        const bool restless = seen_.path == there.path && seen_ != shown && tries_ == 0;
        changingSince_ = restless ? changingSince_ : now;
        seen_ = there;
        seenAt_ = now;
        nextLook_ = now + restSeconds;
        // A program that never pauses is followed too.
        tries_ = now >= changingSince_ + retrySeconds ? 1 : 0;
        return tries_ == 1;
    }
    const bool wanted = tries_ == 0 || (tries_ == 1 && now >= seenAt_ + retrySeconds);
    tries_ += wanted ? 1 : 0;
    return wanted;
}

} // namespace txs::document
