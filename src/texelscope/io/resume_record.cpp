#include "io/resume_record.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include <fmt/core.h>
#include <libdeflate.h>

namespace txs::io {
namespace {

constexpr std::size_t longestLogLine = std::size_t{16} << 10;

/// Removes all up to and including the next number. A line is checked by writing it again.
std::uint64_t takeFigure(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
    std::uint64_t value = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return value;
}

std::optional<ResumeRecord> readFirstVersion(std::string_view text) {
    std::string expected = "texelscope resume 1\n";
    std::string_view rest = text.substr(expected.size());
    const auto field = [&](std::string_view name) {
        const std::uint64_t value = takeFigure(rest);
        expected += fmt::format("{} {:020}\n", name, value);
        return value;
    };
    ResumeRecord record{.version = 1,
                        .identity = {field("options"), field("regions"), field("inputs")},
                        .device = field("gl"),
                        .checkpoint = {.tableBytes = field("bytes"),
                                       .tableChecksum = field("checksum"),
                                       .input = field("input"),
                                       .frame = field("frame"),
                                       .inputsFailed = field("failed")}};
    record.checkpoint.inputsDone = record.checkpoint.input;
    expected += fmt::format("record {:020}\n", checksum(0, expected));
    return expected == text ? std::optional(record) : std::nullopt;
}

/// With its line break. Empty at the end, and for one that is cut short.
std::string_view logLineAt(FileWindow& window, std::uint64_t offset, std::uint64_t size) {
    const std::size_t most = std::min<std::uint64_t>(longestLogLine, size - offset);
    const std::string_view text(reinterpret_cast<const char*>(window.at(offset, most)), most);
    return text.substr(0, text.find('\n') + 1);
}

} // namespace

std::uint64_t checksum(std::uint64_t before, std::string_view text) {
    return text.empty()
               ? before
               : libdeflate_crc32(static_cast<std::uint32_t>(before), text.data(), text.size());
}

std::uint64_t stampOf(const FileStatus& file) {
    const std::array<std::int64_t, 3> facts{static_cast<std::int64_t>(file.bytes),
                                            file.modifiedNanoseconds, file.changedNanoseconds};
    return checksum(0, {reinterpret_cast<const char*>(facts.data()), sizeof facts});
}

std::string recordStart(const RunIdentity& identity, std::uint64_t device) {
    return fmt::format("texelscope resume 2\nrun {} {} {} {}\n", identity.options, identity.regions,
                       identity.inputs, device);
}

void appendFileLine(std::string& log, std::string_view path, std::uint64_t stamp) {
    log.append("file ").append(std::to_string(stamp)).append(1, ' ').append(path);
    // No path holds a zero, so it can stand for a line break.
    std::replace(log.end() - static_cast<std::ptrdiff_t>(path.size()), log.end(), '\n', '\0');
    log += '\n';
}

std::string checkpointLine(const Checkpoint& at, std::uint64_t logChecksum) {
    const std::string line =
        fmt::format("done {} {} {} {} {} {} {} {} ", at.tableBytes, at.tableChecksum, at.input,
                    at.frame, at.member, at.surplus, at.inputsDone, at.inputsFailed);
    return fmt::format("{}{}\n", line, checksum(logChecksum, line));
}

std::optional<ResumeRecord>
readResumeRecord(const InputFile& file,
                 const std::function<std::uint64_t(const std::string&)>& stampNow) {
    if (file.head().starts_with("texelscope resume 1\n")) {
        return readFirstVersion(file.head());
    }
    std::string_view rest = file.head().substr(file.head().find('\n') + 1);
    const auto figure = [&] { return takeFigure(rest); };
    ResumeRecord record{.identity = {figure(), figure(), figure()}, .device = figure()};
    const std::string start = recordStart(record.identity, record.device);
    if (!file.head().starts_with(start)) {
        return std::nullopt;
    }
    std::uint64_t offset = record.logBytes = start.size();
    std::uint64_t sum = record.logChecksum = checksum(0, start);
    std::string changed;
    FileWindow window(file, std::size_t{1} << 20);
    while (!(rest = logLineAt(window, offset, file.size())).empty()) {
        const std::string_view line = rest;
        const std::uint64_t before = std::exchange(sum, checksum(sum, line));
        offset += line.size();
        if (line.starts_with("file ")) {
            const std::uint64_t stamp = figure();
            std::string path(rest.size() > 2 ? rest.substr(1, rest.size() - 2) : "");
            std::replace(path.begin(), path.end(), '\0', '\n');
            if (changed.empty() && stampNow(path) != stamp) {
                changed = std::move(path);
            }
            continue;
        }
        const Checkpoint next{figure(), figure(), figure(), figure(),
                              figure(), figure(), figure(), figure()};
        if (line != checkpointLine(next, before)) {
            break;
        }
        if (!changed.empty()) {
            record.changed = std::move(changed);
            break;
        }
        record.checkpoint = next;
        record.logBytes = offset;
        record.logChecksum = sum;
    }
    return record;
}

} // namespace txs::io
