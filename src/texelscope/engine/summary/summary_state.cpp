#include "engine/summary/summary_state.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "engine/job/identity.hpp"
#include "io/file.hpp"
#include "io/json.hpp"
#include "io/paths.hpp"
#include "io/resume_record.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

using io::Json;

constexpr std::string_view stateFormatName = "texelscope summary";
constexpr std::string_view checksumKey = "\"checksum\"";
constexpr std::size_t markDigits = 16;

/// As text, since other readers of JSON would round it.
Json wholeToJson(__int128_t value) {
    return fmt::format("{}", value);
}

Json sampleToJson(Number value) {
    return value.fitsDouble() && std::abs(value) < 0x1p53 ? Json(double{value})
                                                          : Json(toString(value));
}

/// Of all that precedes it, less white space, so that neither line ends nor indents matter.
std::string checksumBefore(std::string_view text, std::size_t end) {
    std::string dense(text.substr(0, end));
    dense.erase(0, dense.find('{'));
    std::erase_if(dense, [](char letter) {
        return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
    });
    return fmt::format("{:08x}", io::checksum(0, dense));
}

Json termsToJson(const ExactSum& sum) {
    return Json::listOf(sum.terms(), [](double term) { return term; });
}

/// Each value, and then its count.
std::string valuesToText(const ValueCounts& values) {
    std::string text;
    for (const auto& [value, count] : values.entries) {
        fmt::format_to(std::back_inserter(text), "{}{}:{}", text.empty() ? "" : ",", value, count);
    }
    return text;
}

Json channelToJson(const PooledChannel& channel, SampleType type) {
    const bool floats = isFloating(type);
    return Json::object(
        {{"count", wholeToJson(channel.count)},
         {"nonzero", wholeToJson(channel.nonzero)},
         {"sum", floats ? termsToJson(channel.floatSum) : wholeToJson(channel.integerSum)},
         {"squares",
          floats ? termsToJson(channel.floatSquares) : Json(toString(channel.integerSquares))},
         {"min", channel.count > 0 ? sampleToJson(channel.min) : Json()},
         {"max", channel.count > 0 ? sampleToJson(channel.max) : Json()},
         {"values", valuesToText(channel.values)}});
}

Json groupToJson(const std::pair<const Summary::Key, Summary::Group>& entry) {
    const Summary::Key& key = entry.first;
    return Json::object(
        {{"region", key.region},
         {"type", toString(key.type)},
         {"data_channels", key.dataChannels},
         {"frames", wholeToJson(entry.second.frames)},
         {"channels", Json::listOf(entry.second.channels, [&](const PooledChannel& channel) {
              return channelToJson(channel, key.type);
          })}});
}

Json partToJson(const SummaryState::Part& part) {
    return Json::object({{"list", wholeToJson(part.list)},
                         {"shard", part.shard},
                         {"shards", part.shards},
                         {"failed", part.inputsFailed}});
}

void requireOfState(bool holds, std::string_view what) {
    if (!holds) {
        throw Error(fmt::format("{} cannot be right", what));
    }
}

template <typename Whole> Whole wholeFromJson(const io::JsonObject& object, std::string_view key) {
    const std::string text = object.required(key).text();
    const bool negative = static_cast<Whole>(-1) < 1 && text.starts_with('-');
    const std::string_view digits = std::string_view(text).substr(negative ? 1 : 0);
    requireOfState(!digits.empty(), key);
    Whole value = 0;
    for (const char digit : digits) {
        requireOfState(io::isDigit(digit) && !__builtin_mul_overflow(value, 10, &value) &&
                           !__builtin_add_overflow(value, digit - '0', &value),
                       key);
    }
    return negative ? -value : value;
}

ExactSum termsFromJson(io::JsonValue terms) {
    ExactSum sum;
    for (const io::JsonValue term : terms) {
        // Past any total that is kept, and far from overflowing.
        requireOfState(std::abs(term.number()) < 1e303, "a sum");
        sum.add(term.number());
    }
    return sum;
}

ValueCounts valuesFromText(std::string_view text, const PooledChannel& channel) {
    ValueCounts values;
    std::uint64_t left = channel.count;
    const char* end = text.data() + text.size();
    for (const char* at = text.data(); at != end; at += at != end ? 1 : 0) {
        ValueCounts::Entry entry;
        at = std::from_chars(at, end, entry.value).ptr;
        requireOfState(at != end && *at == ':', "values");
        at = std::from_chars(at + 1, end, entry.count).ptr;
        requireOfState(entry.count > 0 && entry.count <= left && (at == end || *at == ',') &&
                           (values.entries.empty() ? Number(double{entry.value}) == channel.min
                                                   : entry.value > values.entries.back().value),
                       "values");
        left -= entry.count;
        values.entries.push_back(entry);
    }
    requireOfState(text.empty() ||
                       (left == 0 && Number(double{values.entries.back().value}) == channel.max),
                   "values");
    return values;
}

PooledChannel channelFromJson(const io::JsonObject& object, SampleType type) {
    PooledChannel channel{wholeFromJson<std::uint64_t>(object, "count"),
                          wholeFromJson<std::uint64_t>(object, "nonzero")};
    requireOfState(channel.nonzero <= channel.count, "nonzero");
    if (channel.count > 0) {
        channel.min = Number::parse(object.required("min").text()).value_or(NAN);
        channel.max = Number::parse(object.required("max").text()).value_or(NAN);
        requireOfState(channel.min <= channel.max, "min or max");
    }
    if (object.has("values")) {
        channel.values = valuesFromText(object.required("values").text(), channel);
    }
    if (isFloating(type)) {
        channel.floatSum = termsFromJson(object.required("sum"));
        channel.floatSquares = termsFromJson(object.required("squares"));
        return channel;
    }
    channel.integerSum = wholeFromJson<__int128_t>(object, "sum");
    const std::optional<Wide256> squares = Wide256::parse(object.required("squares").text());
    requireOfState(squares.has_value(), "squares");
    channel.integerSquares = *squares;
    requireOfState(channel.count == 0 ||
                       (channel.min >= lowestSample(type) && channel.max <= highestSample(type)),
                   "min or max");
    requireOfState(channel.count < std::uint64_t{1} << 62, "count");
    const __int128_t least = channel.count > 0 ? channel.min.whole() : 0;
    const __int128_t most = channel.count > 0 ? channel.max.whole() : 0;
    const __int128_t sum = channel.integerSum;
    requireOfState(sum >= least * channel.count && sum <= most * channel.count, "sum");
    const Wide256 count(channel.count);
    requireOfState(*squares <= Wide256::square(std::max(most, -least)) * count &&
                       *squares * count >= Wide256::square(sum),
                   "squares");
    return channel;
}

void addGroupFromJson(const io::JsonObject& object, Summary& summary) {
    Summary::Key key{object.required("region").text()};
    const std::optional<SampleType> type = parseSampleType(object.required("type").text());
    requireOfState(type.has_value(), "type");
    key.type = *type;
    key.dataChannels = object.required("data_channels").boolean(false);
    Summary::Group group{wholeFromJson<std::uint64_t>(object, "frames")};
    for (const io::JsonValue channel : object.required("channels")) {
        group.channels.push_back(channelFromJson(io::JsonObject(channel), key.type));
    }
    key.channels = static_cast<int>(group.channels.size());
    requireOfState(key.channels > 0 && (key.dataChannels || key.channels <= 4), "channels");
    requireOfState(summary.groups.emplace(std::move(key), std::move(group)).second, "groups");
}

SummaryState stateFromJson(const io::JsonObject& root) {
    SummaryState state;
    state.summary.hasNonzero = root.required("has_nonzero").boolean(false);
    for (const io::JsonValue group : root.required("groups")) {
        addGroupFromJson(io::JsonObject(group), state.summary);
    }
    for (const io::JsonValue setting : root.required("settings")) {
        state.settings.push_back(setting.text());
    }
    if (root.required("version").integer() == 1) {
        state.settings = respelt(state.settings);
    }
    for (const io::JsonValue item : root.required("parts")) {
        const auto field = [part = io::JsonObject(item)](std::string_view key) {
            return wholeFromJson<std::uint64_t>(part, key);
        };
        state.parts.push_back({field("list"), field("shard"), field("shards"), field("failed")});
        requireOfState(field("shard") < field("shards"), "shard");
    }
    const std::string marks = root.required("marks").text();
    requireOfState(marks.size() % markDigits == 0, "marks");
    for (const char* at = marks.data(); at != marks.data() + marks.size(); at += markDigits) {
        const auto read = std::from_chars(at, at + markDigits, state.marks.emplace_back(), 16);
        requireOfState(read.ptr == at + markDigits, "marks");
    }
    requireOfState(std::ranges::is_sorted(state.marks), "marks");
    return state;
}

std::string describeSettings(const std::vector<std::string>& settings) {
    std::string text;
    for (const std::string& setting : settings) {
        text.append(text.empty() ? "" : " ").append(setting);
    }
    return text.empty() ? "no options" : "'" + text + "'";
}

} // namespace

void SummaryState::add(const SummaryState& other) {
    if (settings != other.settings) {
        throw Error(fmt::format("it was made with {}, and the parts before it with {}; merge only "
                                "parts that were made alike",
                                describeSettings(other.settings), describeSettings(settings)));
    }
    for (const Part& theirs : other.parts) {
        for (const Part& ours : parts) {
            const std::uint64_t common = std::gcd(ours.shards, theirs.shards);
            if (ours.list == theirs.list && std::max(ours.shards, theirs.shards) > 1 &&
                ours.shard % common == theirs.shard % common) {
                throw Error(fmt::format("its shard {}/{} has inputs of shard {}/{}, which an "
                                        "earlier part holds; give each shard once",
                                        theirs.shard, theirs.shards, ours.shard, ours.shards));
            }
        }
    }
    std::vector<std::uint64_t> joined;
    std::ranges::set_intersection(marks, other.marks, std::back_inserter(joined));
    if (!joined.empty()) {
        throw Error(fmt::format("an earlier part holds {} of its frames too; give each part once, "
                                "and each input to one part",
                                joined.size()));
    }
    summary = summary + other.summary;
    std::ranges::merge(marks, other.marks, std::back_inserter(joined));
    marks = std::move(joined);
    parts.insert(parts.end(), other.parts.begin(), other.parts.end());
}

std::vector<std::string> SummaryState::missingShards() const {
    std::map<std::uint64_t, double> shares;
    for (const Part& part : parts) {
        shares[part.list] += 1 / static_cast<double>(part.shards);
    }
    std::vector<std::string> lines;
    for (const auto& [list, share] : shares) {
        if (share < 1 - 1e-10) {
            lines.push_back(fmt::format("some shards are missing, so the table covers about "
                                        "{:.3g}% of their inputs",
                                        100 * share));
        }
    }
    return lines;
}

std::uint64_t SummaryState::inputsFailed() const {
    std::uint64_t failed = 0;
    for (const Part& part : parts) {
        failed += part.inputsFailed;
    }
    return failed;
}

std::uint64_t frameMark(const std::string& path, std::size_t frame,
                        std::span<const ChannelStatistics> figures) {
    // FNV-1a, on the path's bytes and then on words.
    std::uint64_t mark = 0xcbf29ce484222325;
    const auto mix = [&](std::uint64_t word) { mark = (mark ^ word) * 0x100000001b3; };
    for (const char letter : io::absolutePath(path)) {
        mix(static_cast<unsigned char>(letter));
    }
    mix(frame);
    for (const ChannelStatistics& channel : figures) {
        // Not a sum of floats, whose last digits depend on the device.
        mix(channel.count);
        mix(static_cast<std::uint64_t>(channel.integerSum));
        mix(sortKey(static_cast<float>(channel.min)));
        mix(sortKey(static_cast<float>(channel.max)));
    }
    return mark;
}

std::string toText(const SummaryState& state) {
    std::string marks;
    marks.reserve(markDigits * state.marks.size());
    for (const std::uint64_t mark : state.marks) {
        marks += fmt::format("{:016x}", mark);
    }
    std::string text = io::jsonFile(
        {{"format", stateFormatName},
         {"version", summaryStateVersion},
         {"settings", Json::listOf(state.settings, [](const std::string& line) { return line; })},
         {"parts", Json::listOf(state.parts, partToJson)},
         {"has_nonzero", state.summary.hasNonzero},
         {"groups", Json::listOf(state.summary.groups, groupToJson, Json::Layout::LineEach)},
         {"marks", marks},
         {"checksum", "00000000"}});
    return text.replace(text.rfind("00000000"), 8, checksumBefore(text, text.rfind(checksumKey)));
}

SummaryState parseSummaryState(std::string_view text) {
    if (text.find(stateFormatName) == std::string_view::npos) {
        throw Error("this is no summary state; make one with texelscope summary --save");
    }
    int version = 0;
    try {
        const io::JsonDocument document(text);
        const io::JsonObject root(document.root());
        requireOfState(root.required("format").text() == stateFormatName, "format");
        version = root.required("version").integer();
        requireOfState(version > 0, "version");
        if (version <= summaryStateVersion) {
            requireOfState((version == 1 && !root.has("checksum")) ||
                               root.required("checksum").text() ==
                                   checksumBefore(text, text.rfind(checksumKey)),
                           "its checksum");
            return stateFromJson(root);
        }
    } catch (const Error& error) {
        throw Error(fmt::format("the summary state is damaged ({}); save it again", error.what()));
    }
    throw Error(fmt::format("the summary state has version {}, and this program reads up to {}; "
                            "update texelscope",
                            version, summaryStateVersion));
}

SummaryState readSummaryState(const std::string& path) {
    const std::string text = io::readFile(path);
    try {
        return parseSummaryState(text);
    } catch (const Error& error) {
        throw FileError(path, error.what());
    }
}

} // namespace txs::engine
