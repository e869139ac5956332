#include "io/archive/archive_reader.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/limits.hpp"
#include "io/module.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

/// Up to here, a copy from the block in hand is cheaper than reading in place.
constexpr std::uint64_t smallMemberBytes = std::uint64_t{256} << 10;
/// Unpacking it twice takes a few milliseconds.
constexpr std::uint64_t smallArchiveBytes = std::uint64_t{1} << 20;

const ArchiveModule& archiveModule() {
    static const auto* const module =
        static_cast<const ArchiveModule*>(loadModule("archive", "libarchive13"));
    return *module;
}

/// False if a part of the name is hidden.
bool appendMemberName(std::string& path, std::string_view name) {
    const std::size_t before = path.size();
    while (!name.empty()) {
        const std::string_view part = name.substr(0, name.find('/'));
        name.remove_prefix(std::min(part.size() + 1, name.size()));
        if (part.empty() || part == ".") {
            continue;
        }
        if (part.starts_with('.') && part != "..") {
            return false;
        }
        path.append(1, '/').append(part);
    }
    return path.size() > before;
}

} // namespace

bool hasArchiveExtension(std::string_view path) {
    constexpr std::array<std::string_view, 8> extensions{".tar",  ".tar.gz", ".tgz",     ".tar.zst",
                                                         ".tzst", ".tar.xz", ".tar.bz2", ".zip"};
    return std::any_of(extensions.begin(), extensions.end(), [&](std::string_view extension) {
        return path.size() > extension.size() &&
               sameWord(path.substr(path.size() - extension.size()), extension);
    });
}

ArchiveReader::ArchiveReader(InputFile file, const std::atomic<bool>* stop)
    : file_(std::move(file)), stop_(stop) {
    try {
        unpacker_ = openUnpacker();
    } catch (const Error&) {
        rethrowWithName();
    }
}

std::unique_ptr<Unpacker> ArchiveReader::openUnpacker() {
    const auto read = [this](std::uint64_t offset, std::size_t count, void* into) {
        if (stop_ && *stop_) {
            throw Error("stopped");
        }
        file_.read(offset, count, into);
        reached_ = offset;
    };
    return archiveModule().open({file_.size(), read});
}

void ArchiveReader::countVersions() {
    const std::uint64_t reached = reached_;
    repeats_ = unpacker_->repeats();
    if (repeats_ == Repeats::OnlyUnpackingTells && file_.size() < smallArchiveBytes) {
        repeats_ = Repeats::Perhaps;
    }
    try {
        for (const auto ahead = repeats_ == Repeats::Perhaps ? openUnpacker() : nullptr;
             const std::optional<MemberHeader> header = ahead ? ahead->next() : std::nullopt;) {
            if (std::string name; appendMemberName(name, header->name)) {
                ++versions_[{header->part, name}];
            }
        }
    } catch (const Error&) {
        // The pass itself comes to the same damage, after the members before it.
    }
    std::erase_if(versions_, [](const auto& entry) { return entry.second == 1; });
    reached_ = reached;
}

bool ArchiveReader::isCurrent() {
    repeated_ = repeats_ == Repeats::OnlyUnpackingTells &&
                !seen_.insert(std::hash<std::string>{}(path_) + header_.part).second;
    const auto found = versions_.empty()
                           ? versions_.end()
                           : versions_.find({header_.part, path_.substr(file_.name().size())});
    return found == versions_.end() || --found->second == 0;
}

bool ArchiveReader::next() try {
    while (const std::optional<MemberHeader> header = unpacker_->next()) {
        header_ = *header;
        path_ = file_.name();
        if (!repeats_) {
            countVersions();
        }
        if (appendMemberName(path_, header_.name) && isCurrent()) {
            return true;
        }
    }
    return false;
} catch (const Error&) {
    rethrowWithName();
}

InputFile ArchiveReader::content() try {
    if (!header_.damage.empty()) {
        throw BadMember(std::string(header_.damage));
    }
    if (repeated_) {
        throw BadMember(
            "an older version of it came earlier, and was taken; decompress the tar, in "
            "which only the newest then counts");
    }
    if (header_.link) {
        throw BadMember("a link, which is not followed in an archive; pack the file itself, as tar "
                        "does with --dereference --hard-dereference");
    }
    const std::uint64_t size = header_.size.value_or(0);
    if (!header_.offset || size <= smallMemberBytes) {
        return unpack();
    }
    if (size > file_.size() - std::min(*header_.offset, file_.size())) {
        throw Error("the archive is cut short; copy it again");
    }
    return file_.part(path_, *header_.offset, size);
} catch (const Error&) {
    rethrowWithName();
}

InputFile ArchiveReader::unpack() {
    if (header_.size > limits::zipEntryBytes) {
        failPastLimit();
    }
    Buffer bytes(header_.size.value_or(0));
    std::size_t filled = 0;
    // The claimed size is only a claim, and the checksum is checked by reading to the end.
    for (std::uint8_t further = 0;;) {
        const bool full = filled == bytes.size();
        const std::size_t got = full
                                    ? unpacker_->read(&further, 1)
                                    : unpacker_->read(bytes.data() + filled, bytes.size() - filled);
        if (got == 0) {
            break;
        }
        if (full) {
            if (filled == limits::zipEntryBytes) {
                failPastLimit();
            }
            Buffer larger(std::min(2 * filled + 4096, limits::zipEntryBytes));
            *std::copy_n(bytes.data(), filled, larger.data()) = further;
            bytes = std::move(larger);
        }
        filled += got;
    }
    return {path_, filled == bytes.size() ? std::move(bytes)
                                          : Buffer::copyOf(bytes.view().substr(0, filled))};
}

double ArchiveReader::share() const {
    return static_cast<double>(reached_) / static_cast<double>(file_.size());
}

void ArchiveReader::failPastLimit() const {
    throw BadMember(
        fmt::format("it unpacks to over the limit of {} MiB for a member; unpack it, or "
                    "put it in a plain tar, which has no limit",
                    limits::zipEntryBytes >> 20));
}

void ArchiveReader::rethrowWithName() const {
    try {
        throw;
    } catch (const FileError&) {
        throw;
    } catch (const BadMember& bad) {
        throw BadMember(path_ + ": " + bad.what());
    } catch (const Error& error) {
        throw FileError(file_.name(), error.what());
    }
}

} // namespace txs::io
