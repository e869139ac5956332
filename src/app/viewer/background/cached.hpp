#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace txs::viewer {

/// A result as the window's thread may hold it.
template <typename Value> std::shared_ptr<const Value> share(Value value) {
    return std::make_shared<const Value>(std::move(value));
}

/// A stage's result, and what it was made from. A later stage puts this one's revision in its own
/// key, and so keeps no old result alive.
template <typename Key, typename Value> class Cached {
public:
    [[nodiscard]] bool holds(const Key& key) const { return key_ == key; }

    /// Makes the value anew unless it is of this key. True if it did. If `make` throws, the old
    /// value stays.
    template <typename Make> bool update(const Key& key, Make&& make) {
        if (holds(key)) {
            return false;
        }
        value_ = std::forward<Make>(make)();
        key_ = key;
        ++revision_;
        return true;
    }

    void clear() { *this = Cached(revision_ + 1); }

    [[nodiscard]] std::uint64_t revision() const { return revision_; }
    const Value& operator*() const { return value_; }
    const Value* operator->() const { return &value_; }

    Cached() = default;

private:
    explicit Cached(std::uint64_t revision) : revision_(revision) {}

    std::optional<Key> key_;
    Value value_{};
    std::uint64_t revision_ = 0;
};

} // namespace txs::viewer
