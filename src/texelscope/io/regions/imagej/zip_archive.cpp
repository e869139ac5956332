#include "io/regions/imagej/zip_archive.hpp"

#include <ctime>
#include <memory>

#include <fmt/core.h>
#include <zip.h>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

using ZipArchive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using ZipSource = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

/// Past one entry's limit, all entries together may be this many times the archive's size.
constexpr std::uint64_t greatestZipRatio = 100;

[[noreturn]] void failZip(std::string_view cause) {
    throw Error(fmt::format(
        "the zip archive is damaged or cannot be read ({}); copy or save it again", cause));
}

ZipSource zipSourceOf(std::string_view bytes) {
    ZipSource source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr),
                     zip_source_free);
    if (!source) {
        throw std::bad_alloc();
    }
    return source;
}

ZipArchive openZip(const ZipSource& source, int flags) {
    zip_error_t error;
    zip_error_init(&error);
    ZipArchive archive(zip_open_from_source(source.get(), flags, &error), zip_discard);
    const std::string cause = archive ? "" : lowerCase(zip_error_strerror(&error));
    zip_error_fini(&error);
    if (!archive) {
        failZip(cause);
    }
    // The archive took over one reference.
    zip_source_keep(source.get());
    return archive;
}

std::string unpack(zip_t* archive, const zip_stat_t& entry) {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(archive, entry.index, 0), zip_fclose);
    if (!file) {
        failZip(lowerCase(zip_strerror(archive)));
    }
    // Asking for more than is stated finds an entry that lies, and has its checksum tested.
    std::string bytes(entry.size + 1, '\0');
    if (zip_fread(file.get(), bytes.data(), bytes.size()) != static_cast<zip_int64_t>(entry.size) ||
        zip_fread(file.get(), &bytes.back(), 1) != 0) {
        failZip(fmt::format("{} does not match its size or checksum", excerpt(entry.name)));
    }
    bytes.pop_back();
    return bytes;
}

} // namespace

std::vector<ZipEntry> unzip(std::string_view bytes, std::string_view extension) {
    const ZipSource source = zipSourceOf(bytes);
    const ZipArchive archive = openZip(source, ZIP_RDONLY);
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive.get(), 0));
    std::vector<zip_stat_t> wanted;
    std::uint64_t total = 0;
    for (zip_uint64_t index = 0; index < count; ++index) {
        zip_stat_t entry;
        if (zip_stat_index(archive.get(), index, 0, &entry) != 0) {
            failZip(lowerCase(zip_strerror(archive.get())));
        }
        if (extensionOf(entry.name) != extension || nameOf(entry.name).starts_with("._")) {
            continue;
        }
        if (entry.size > limits::zipEntryBytes) {
            throw Error(
                fmt::format("the entry {} unpacks to more than the limit of {} MiB; remove it",
                            excerpt(entry.name), limits::zipEntryBytes >> 20));
        }
        total += entry.size;
        if (total > limits::zipEntryBytes && total / greatestZipRatio > bytes.size()) {
            throw Error(fmt::format("it unpacks to more than the limit of {} MiB and {} times its "
                                    "size, as a zip bomb does; save the regions again",
                                    limits::zipEntryBytes >> 20, greatestZipRatio));
        }
        wanted.push_back(entry);
    }
    if (count > 0 && wanted.empty()) {
        throw Error(
            fmt::format("the zip archive holds no {} file; unpack it, or save a spreadsheet "
                        "as CSV",
                        extension));
    }
    std::vector<ZipEntry> entries;
    entries.reserve(wanted.size());
    for (const zip_stat_t& entry : wanted) {
        entries.push_back({entry.name, unpack(archive.get(), entry), entry.index});
    }
    return entries;
}

std::string zipped(const std::vector<ZipEntry>& entries, std::string_view old) {
    if (entries.empty() && !old.empty()) {
        return std::string(old);
    }
    const ZipSource output = zipSourceOf(old);
    ZipArchive archive = openZip(output, old.empty() ? ZIP_TRUNCATE : 0);
    zip_int64_t left = zip_get_num_entries(archive.get(), 0);
    const auto check = [&](bool done) {
        if (!done) {
            throw Error(
                fmt::format("cannot make the zip archive: {}", zip_strerror(archive.get())));
        }
    };
    constexpr std::time_t midsummer2000 = 961'588'800;
    for (const ZipEntry& entry : entries) {
        if (entry.index && entry.bytes.empty()) {
            check(zip_delete(archive.get(), *entry.index) == 0);
            --left;
            continue;
        }
        const ZipSource source = zipSourceOf(entry.bytes);
        zip_uint64_t index = entry.index.value_or(0);
        if (entry.index) {
            check(entry.name == zip_get_name(archive.get(), index, 0) ||
                  zip_file_rename(archive.get(), index, entry.name.c_str(), ZIP_FL_ENC_UTF_8) == 0);
            check(zip_file_replace(archive.get(), index, source.get(), 0) == 0);
        } else {
            const zip_int64_t added =
                zip_file_add(archive.get(), entry.name.c_str(), source.get(), ZIP_FL_ENC_UTF_8);
            check(added >= 0);
            index = static_cast<zip_uint64_t>(added);
            ++left;
        }
        zip_source_keep(source.get());
        zip_file_set_mtime(archive.get(), index, midsummer2000, 0);
    }
    if (left == 0) {
        // libzip writes nothing for an empty archive. This is an end record with no entries.
        return "PK\5\6" + std::string(18, '\0');
    }
    check(zip_close(archive.get()) == 0);
    [[maybe_unused]] const zip_t* freedByClosing = archive.release();

    zip_stat_t whole;
    zip_stat_init(&whole);
    if (zip_source_stat(output.get(), &whole) != 0 || zip_source_open(output.get()) != 0) {
        throw std::bad_alloc();
    }
    std::string bytes(whole.size, '\0');
    zip_source_read(output.get(), bytes.data(), bytes.size());
    return bytes;
}

} // namespace txs::io::region_io
