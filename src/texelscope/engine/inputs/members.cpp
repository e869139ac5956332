#include "engine/inputs/members.hpp"

#include <algorithm>
#include <utility>

#include "io/image/image_file.hpp"
#include "io/video/video_file.hpp"

namespace txs::engine {

Members::Members(const std::string& archive, Selection selection, const std::atomic<bool>* stop)
    : selection_(std::move(selection)), reader_(io::InputFile(archive), stop),
      whole_(selection_.include.empty() || selection_.includes(archive)) {}

bool Members::next() {
    const std::string& archive = reader_.file().name();
    while (reader_.next()) {
        const std::string& path = reader_.path();
        const bool taken = (whole_ && io::hasImageExtension(path)) || selection_.includes(path) ||
                           !reader_.header().damage.empty();
        anyImage_ = anyImage_ || taken;
        const bool missed = !taken && whole_ && passedOver_.empty() && io::hasVideoExtension(path);
        if ((taken || missed) && !selection_.excludes(path, archive.size() + 1)) {
            if (taken) {
                return true;
            }
            passedOver_ = path;
        }
    }
    if (!anyImage_) {
        throw FileError(archive,
                        whole_ ? "the archive holds no file with an image extension; check "
                                 "it, or name its files with --include"
                               : "the archive holds no file that --include matches; widen it");
    }
    return false;
}

bool holdsImages(const std::string& path) {
    try {
        return io::hasArchiveExtension(path) && Members(path, {}).next();
    } catch (const FileError&) {
        return false;
    }
}

void MemberIndex::add(std::size_t entry, std::size_t number, const io::ArchiveReader& reader) {
    const io::MemberHeader& header = reader.header();
    places_.resize(entry);
    places_.push_back({number, header.link || !header.damage.empty() ? std::nullopt : header.offset,
                       header.size.value_or(0), reader.file().status().modifiedNanoseconds});
}

void MemberIndex::expect(std::size_t entry) {
    const std::lock_guard lock(mutex_);
    ++places_[entry].expected;
}

io::InputFile MemberIndex::keeping(Place& place, io::InputFile content) {
    if (place.expected > 0) {
        place.size = content.size();
        place.aside = aside_.put(io::readFile(content));
    }
    return content;
}

io::InputFile MemberIndex::read(std::size_t entry, const std::string& archive,
                                const std::string& path) {
    Place& place = places_[entry];
    if (io::fileStatus(archive).modifiedNanoseconds != place.archiveModified) {
        throw FileError(archive, "the archive has changed or gone; open it again");
    }
    if (place.offset) {
        return io::InputFile(archive).part(path, *place.offset, place.size);
    }
    const std::lock_guard lock(mutex_);
    place.expected = std::max(place.expected - 1, 0);
    if (const std::optional<std::uint64_t> at = std::exchange(place.aside, std::nullopt)) {
        io::Buffer bytes(place.size);
        if (aside_.take(*at, bytes.data(), bytes.size())) {
            return keeping(place, {path, std::move(bytes)});
        }
    }
    try {
        if (!open_ || openEntry_ != entry - place.number || passed_ > place.number) {
            open_.emplace(archive, selection_);
            openEntry_ = entry - place.number;
            passed_ = 0;
        }
        for (; passed_ <= place.number; ++passed_) {
            if (!open_->next()) {
                throw FileError(archive, "the archive has changed; open it again");
            }
            Place& passed = places_[openEntry_ + passed_];
            try {
                if (&passed != &place && passed.expected > 0 && !passed.aside) {
                    keeping(passed, open_->reader().content());
                }
            } catch (const io::BadMember&) {
                continue; // It fails in its turn.
            }
        }
        return keeping(place, open_->reader().content());
    } catch (const FileError&) {
        open_.reset();
        throw;
    }
}

} // namespace txs::engine
