#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "io/regions/region_file.hpp"

namespace txs::io::region_io {

/// The last few answers of a source, so that frames of one image get one pointer while a batch of
/// a million images keeps no more than these.
template <typename Value> class RecentAnswers {
public:
    using Pointer = std::shared_ptr<Value>;

    /// `make` runs outside the lock, so that threads read different files at once.
    template <typename Make> Pointer get(std::string name, std::optional<Size> size, Make&& make) {
        Entry entry{std::move(name), size, nullptr};
        if (Pointer known = touch(entry)) {
            return known;
        }
        if constexpr (std::is_abstract_v<Value>) {
            entry.set = make();
        } else {
            entry.set = std::make_shared<Value>(make());
        }
        return touch(entry);
    }

private:
    struct Entry {
        std::string name;
        std::optional<Size> size;
        Pointer set;
    };

    /// Moves the entry to the front, adding it if it has a set and is new.
    Pointer touch(const Entry& wanted) {
        constexpr std::size_t capacity = 16;
        const std::lock_guard lock(mutex_);
        const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
            return entry.size == wanted.size && entry.name == wanted.name;
        });
        if (found != entries_.end()) {
            std::rotate(entries_.begin(), found, found + 1);
            return entries_.front().set;
        }
        if (wanted.set) {
            entries_.insert(entries_.begin(), wanted);
            entries_.resize(std::min(entries_.size(), capacity));
        }
        return wanted.set;
    }

    std::mutex mutex_;
    std::vector<Entry> entries_;
};

using SetCache = RecentAnswers<const RegionSet>;

} // namespace txs::io::region_io
