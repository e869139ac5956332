#include <algorithm>
#include <exception>
#include <iterator>
#include <span>
#include <utility>

#include "core/thread_pool.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/geojson/geojson.hpp"
#include "io/regions/json_scan.hpp"

namespace txs::io::region_io::geojson {
namespace {

/// Its tree then stays in the processor's cache.
constexpr std::uint64_t featureBatchBytes = 64 << 10;
constexpr std::size_t featureBatchesAtOnce = 128;

struct FeatureBatch {
    std::size_t first = 0;
    std::size_t end = 0;
    Draft draft{};
    std::exception_ptr failure{};
    /// The failure is in its JSON.
    bool unparsed = true;
};

/// The next ones, from that feature on.
std::vector<FeatureBatch> featureBatchesFrom(std::size_t first, std::span<const ByteRange> items) {
    std::vector<FeatureBatch> batches;
    while (first < items.size() && batches.size() < featureBatchesAtOnce) {
        std::size_t end = first + 1;
        while (end < items.size() && items[end].offset - items[first].offset < featureBatchBytes) {
            ++end;
        }
        batches.push_back({std::exchange(first, end), end});
    }
    return batches;
}

void joinFeatureBatch(Draft& whole, Draft& part) {
    constexpr std::size_t mostUnread = 20;
    whole.charge(part.vertices);
    std::ranges::move(part.regions, std::back_inserter(whole.regions));
    std::ranges::move(part.marks, std::back_inserter(whole.marks));
    whole.withoutArea += part.withoutArea;
    whole.from.readOnly = whole.from.readOnly || part.from.readOnly;
    for (const std::string& key : part.from.unread) {
        if (whole.from.unread.size() < mostUnread) {
            whole.from.unread.insert(key);
        }
    }
}

} // namespace

Draft readFeatures(const Content& file, const JsonItems& features, int threads,
                   void (*add)(JsonValue, std::size_t, Draft&)) {
    const std::vector<ByteRange>& items = features.items;
    const auto read = [&](FeatureBatch& batch) {
        const std::uint64_t start = items[batch.first].offset;
        const ByteRange& last = items[batch.end - 1];
        const JsonDocument json('[' + file.text({start, last.offset + last.size - start}) + ']');
        batch.unparsed = false;
        batch.draft.regions.reserve(batch.end - batch.first);
        std::size_t number = batch.first;
        for (const JsonValue feature : json.root()) {
            within("feature", ++number, [&] { add(feature, number, batch.draft); });
        }
    };
    Draft whole;
    // A file of empty objects must not claim many times its size.
    constexpr std::uint64_t leastFeatureBytes = 50;
    whole.regions.reserve(std::min(items.size(), features.whole.size / leastFeatureBytes));
    ThreadPool pool(features.whole.size > featureBatchBytes * featureBatchesAtOnce ? threads : 1);
    for (std::size_t next = 0; next < items.size();) {
        std::vector<FeatureBatch> batches = featureBatchesFrom(next, items);
        next = batches.back().end;
        pool.forEach(batches.size(), [&](std::size_t index) {
            try {
                read(batches[index]);
            } catch (const Error&) {
                // The first in the file is told of, whichever was met first.
                batches[index].failure = std::current_exception();
            }
        });
        for (FeatureBatch& batch : batches) {
            if (batch.failure && batch.unparsed) {
                // That says on which line of the file it is.
                scanJson(file, false);
            }
            if (batch.failure) {
                std::rethrow_exception(batch.failure);
            }
            joinFeatureBatch(whole, batch.draft);
        }
    }
    return whole;
}

} // namespace txs::io::region_io::geojson
