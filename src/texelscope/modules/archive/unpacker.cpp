#include "io/archive/unpacker.hpp"

#include <clocale>
#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <utility>

#include <archive.h>
#include <archive_entry.h>

#include "byte_stream.hpp"

namespace txs::io {
namespace {

constexpr la_int64_t tarBlock = 512;

/// libarchive gives names in the thread's locale, and drops those that "C" cannot hold.
class Utf8Names {
public:
    Utf8Names() : before_(::uselocale(utf8())) {}
    ~Utf8Names() { ::uselocale(before_); }
    Utf8Names(const Utf8Names&) = delete;
    Utf8Names& operator=(const Utf8Names&) = delete;

private:
    static locale_t utf8() {
        static auto* const locale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        return locale;
    }

    locale_t before_;
};

class LibraryUnpacker final : public Unpacker {
public:
    explicit LibraryUnpacker(ArchiveBytes bytes)
        : stream_(std::move(bytes)),
          zip_(stream_.startsWith("PK\3\4") || stream_.startsWith("PK\5\6")) {
        const Utf8Names names;
        if (open(zip_ ? archive_read_support_format_zip_seekable : supportTar)) {
            return;
        }
        // A cut zip has lost its directory, but each member has a header too.
        lostDirectory_ = zip_;
        if (!zip_ || !open(archive_read_support_format_zip_streamable)) {
            throw Error("not a tar or zip archive, or cut short (" + cause() + "); copy it again");
        }
    }

    std::optional<MemberHeader> next() override {
        const Utf8Names names;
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
            return true;
        }
        if (status != ARCHIVE_EOF) {
            failBroken(cause());
        }
        // libarchive takes a tar that is cut between two members for a whole one.
        if (lostDirectory_ || stream_.cut() || (!zip_ && position() - before < tarBlock)) {
            failBroken("its end is missing");
        }
        return false;
    }

    MemberHeader headerOf(archive_entry* entry, bool link) {
        const char* name = archive_entry_pathname(entry);
        if (!name) {
            failBroken("a member's name is not valid UTF-8");
        }
        MemberHeader header{.name = name, .link = link};
        if (archive_entry_size_is_set(entry) != 0) {
            header.size = static_cast<std::uint64_t>(archive_entry_size(entry));
        }
        const bool plain = !zip_ && !stream_.gzipped() && archive_filter_count(archive_.get()) == 1;
        if (plain && header.size && archive_entry_sparse_count(entry) == 0) {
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
