#include "io/archive/unpacker.hpp"

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <utility>

#include <archive.h>
#include <archive_entry.h>

#include "byte_stream.hpp"
#include "listing.hpp"

namespace txs::io {
namespace {

constexpr la_int64_t tarBlock = 512;
/// A tar ends in two blocks of zeros, and then as many as fill its last record.
constexpr la_int64_t tarEnd = 2 * tarBlock;
constexpr la_int64_t tarRecord = 20 * tarBlock;

/// Whether a writer would leave so many zeros before that position, with records of the usual size
/// or of a power of two up to 1 MiB.
bool isPadding(la_int64_t zeros, la_int64_t end) {
    const la_int64_t record = std::min<la_int64_t>(end & -end, 1 << 20);
    return zeros < tarEnd + std::max(record, tarRecord);
}

/// libarchive converts names to the thread's locale, and normalises them on the way, so that they
/// miss the label files that share their bytes. One that "C" cannot hold is left as it is stored in
/// a tar, but dropped in a zip, which needs it once its directory is lost.
class NameLocale {
public:
    explicit NameLocale(bool zip) : before_(::uselocale(localeFor(zip))) {}
    ~NameLocale() { ::uselocale(before_); }
    NameLocale(const NameLocale&) = delete;
    NameLocale& operator=(const NameLocale&) = delete;

private:
    static locale_t localeFor(bool zip) {
        static auto* const utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        static auto* const ascii = ::newlocale(LC_CTYPE_MASK, "C", nullptr);
        return zip ? utf8 : ascii;
    }

    locale_t before_;
};

class LibraryUnpacker final : public Unpacker {
public:
    explicit LibraryUnpacker(ArchiveBytes bytes)
        : stream_(std::move(bytes)),
          zip_(stream_.startsWith("PK\3\4") || stream_.startsWith("PK\5\6")) {
        const NameLocale names(zip_);
        if (open(zip_ ? archive_read_support_format_zip_seekable : supportTar)) {
            listing_ = zip_ ? listZip(stream_.stored()) : std::vector<ZipListing>();
            return;
        }
        // A cut zip has lost its directory, but each member has a header too.
        lostDirectory_ = zip_;
        if (!zip_ || !open(archive_read_support_format_zip_streamable)) {
            throw Error("not a tar or zip archive, or cut short (" + cause() + "); copy it again");
        }
    }

    std::optional<MemberHeader> next() override {
        const NameLocale names(zip_);
        for (archive_entry* entry = nullptr; nextEntry(entry);) {
            const auto type = archive_entry_filetype(entry);
            const bool link = type == AE_IFLNK || archive_entry_hardlink(entry) != nullptr;
            if (type == AE_IFREG || link) {
                return headerOf(entry, link);
            }
        }
        return std::nullopt;
    }

    std::size_t read(void* into, std::size_t most) override {
        const la_ssize_t got = archive_read_data(archive_.get(), into, most);
        if (got == ARCHIVE_WARN || got == ARCHIVE_FAILED) {
            throw BadMember("cannot be unpacked (" + cause() + "); pack it again");
        }
        if (got < 0) {
            failBroken(cause());
        }
        return static_cast<std::size_t>(got);
    }

    Repeats repeats() override {
        if (!zip_ && !plainTar()) {
            return Repeats::OnlyUnpackingTells;
        }
        const bool perhaps = zip_ ? namesMayRepeat(listing_) : tarNamesMayRepeat(stream_.stored());
        return perhaps ? Repeats::Perhaps : Repeats::None;
    }

private:
    static int supportTar(archive* reader) {
        archive_read_support_filter_zstd(reader);
        archive_read_support_filter_xz(reader);
        archive_read_support_filter_bzip2(reader);
        archive_read_support_format_tar(reader);
        // To the very end: that is where the checksum is, and `cat` may have joined several.
        return archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
    }

    bool open(int (*support)(archive*)) {
        archive_.reset(archive_read_new());
        if (!archive_) {
            throw std::bad_alloc();
        }
        support(archive_.get());
        archive_read_set_callback_data(archive_.get(), this);
        archive_read_set_read_callback(archive_.get(), readBlock);
        if (!stream_.gzipped()) {
            stream_.seek(0);
            archive_read_set_skip_callback(archive_.get(), skip);
            archive_read_set_seek_callback(archive_.get(), seek);
        }
        return archive_read_open1(archive_.get()) == ARCHIVE_OK;
    }

    bool nextEntry(archive_entry*& entry) {
        if (!zip_ && std::exchange(begun_, true) &&
            archive_read_data_skip(archive_.get()) != ARCHIVE_OK) {
            failBroken(cause());
        }
        const la_int64_t before = position();
        const int status = archive_read_next_header(archive_.get(), &entry);
        if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
            ++entries_;
            if (!zip_) {
                passZeros(entry, before);
            }
            return true;
        }
        if (status != ARCHIVE_EOF) {
            failBroken(cause());
        }
        // libarchive takes a tar that is cut between two members for a whole one.
        if (lostDirectory_ || stream_.cut() || (!zip_ && position() - before < tarBlock)) {
            failBroken("its end is missing");
        }
        if (!zip_ && !isPadding(position() - before, position())) {
            failBroken("its end is all zeros, as after an unfinished download");
        }
        if (entries_ < listing_.size()) {
            failBroken("its directory lists a member that is not there");
        }
        return false;
    }

    /// Of those between the last member, which ended at `before`, and this entry's header.
    void passZeros(archive_entry* entry, la_int64_t before) {
        const bool extended = archive_format(archive_.get()) == ARCHIVE_FORMAT_TAR_PAX_INTERCHANGE;
        const char* name = archive_entry_pathname(entry);
        const auto length = static_cast<la_int64_t>(name ? std::string_view(name).size() : 0);
        const la_int64_t header =
            tarBlock +
            (extended || length >= 100 ? 2 * tarBlock + length / tarBlock * tarBlock : 0);
        const la_int64_t zeros = position() - before - header;
        if (zeros < tarEnd) {
            return;
        }
        ++part_;
        // A long header may hold attributes, so only what can be looked at is called damage.
        char first = 1;
        if (plainTar() && !isPadding(zeros, position() - header)) {
            stream_.stored().read(static_cast<std::uint64_t>(before), 1, &first);
        }
        if (first == 0) {
            failBroken("a part of it is all zeros, as after an unfinished download");
        }
    }

    [[nodiscard]] bool plainTar() const {
        return !zip_ && !stream_.gzipped() && archive_filter_count(archive_.get()) == 1;
    }

    MemberHeader headerOf(archive_entry* entry, bool link) {
        const char* name = archive_entry_pathname(entry);
        MemberHeader header{.name = name ? name : "?", .link = link, .part = part_};
        if (entries_ <= listing_.size()) {
            const ZipListing& listed = listing_[entries_ - 1];
            if (header.name != listed.name && !headerAgrees(stream_.stored(), listed)) {
                header.damage = "the archive has two names for it, so it is damaged; copy it again";
            }
            header.name = listed.name;
        } else if (!name) {
            header.damage = "a member's name is not valid UTF-8; pack it again";
        }
        if (archive_entry_size_is_set(entry) != 0) {
            header.size = static_cast<std::uint64_t>(archive_entry_size(entry));
        }
        if (plainTar() && header.size && archive_entry_sparse_count(entry) == 0) {
            header.offset = static_cast<std::uint64_t>(position());
        }
        return header;
    }

    [[nodiscard]] la_int64_t position() const { return archive_filter_bytes(archive_.get(), 0); }

    /// Rethrows what a read of the file threw.
    [[nodiscard]] std::string cause() const {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
        const char* text = archive_error_string(archive_.get());
        const std::string line = text ? text : "its end is missing";
        return line.substr(0, line.find('\n'));
    }

    [[noreturn]] static void failBroken(const std::string& detail) {
        throw Error("the archive is cut short or damaged (" + detail + "); copy it again");
    }

    static la_ssize_t readBlock(archive*, void* self, const void** block) {
        auto& unpacker = *static_cast<LibraryUnpacker*>(self);
        try {
            const std::span<const std::uint8_t> bytes = unpacker.stream_.next();
            *block = bytes.data();
            return static_cast<la_ssize_t>(bytes.size());
        } catch (...) {
            unpacker.failure_ = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    static la_int64_t skip(archive* reader, void* self, la_int64_t count) {
        const auto from =
            static_cast<la_int64_t>(static_cast<LibraryUnpacker*>(self)->stream_.offset());
        return seek(reader, self, count, SEEK_CUR) - from;
    }

    static la_int64_t seek(archive*, void* self, la_int64_t distance, int whence) {
        ByteStream& stream = static_cast<LibraryUnpacker*>(self)->stream_;
        const std::uint64_t base = whence == SEEK_SET   ? 0
                                   : whence == SEEK_CUR ? stream.offset()
                                                        : stream.size();
        stream.seek(base + static_cast<std::uint64_t>(distance));
        return static_cast<la_int64_t>(stream.offset());
    }

    ByteStream stream_;
    bool zip_;
    bool lostDirectory_ = false;
    bool begun_ = false;
    std::vector<ZipListing> listing_;
    /// So far, of any kind.
    std::size_t entries_ = 0;
    std::size_t part_ = 0;
    std::exception_ptr failure_;
    std::unique_ptr<archive, int (*)(archive*)> archive_{nullptr, archive_read_free};
};

} // namespace
} // namespace txs::io

extern "C" [[gnu::visibility("default")]] const void* texelscopeModule() {
    using namespace txs::io;
    static const ArchiveModule module{[](ArchiveBytes bytes) -> std::unique_ptr<Unpacker> {
        return std::make_unique<LibraryUnpacker>(std::move(bytes));
    }};
    return &module;
}
