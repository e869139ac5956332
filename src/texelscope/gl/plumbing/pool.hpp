#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "gl/plumbing/errors.hpp"
#include "gl/plumbing/objects.hpp"

namespace txs::gl {

/// Lends GL objects and reuses those that come back. A loan may end on any thread, since only the
/// pool deletes, on its own. The objects die with the pool, on loan or not.
template <typename Key, typename Object> class Pool {
public:
    using Loan = std::shared_ptr<const Object>;

    /// An idle object goes when another must be made, once so many loans have passed it over. That
    /// is more than one frame's worth, so that a steady loop allocates nothing.
    explicit Pool(std::uint64_t loansBeforeStale = 24) : loansBeforeStale_(loansBeforeStale) {}
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool() {
        for (Entry& entry : entries_) {
            *entry.object = {};
        }
    }

    /// Queued work may still use it, so only passes may write it.
    template <typename Make> Loan borrow(const Key& key, Make&& make) {
        ++loans_;
        for (Entry& entry : entries_) {
            if (entry.key == key && entry.loan.expired()) {
                return lend(entry);
            }
        }
        return lendNew(key, make);
    }

    /// No queued work uses it (nv-update-overtakes-read): it is new, or has passed the fence of a
    /// `markReturned`.
    template <typename Make> Loan borrowPastFence(const Key& key, std::size_t bytes, Make&& make) {
        ++loans_;
        const auto fits = [&](const Entry& entry) { return entry.key == key && entry.returned; };
        const bool enough =
            static_cast<std::size_t>(std::ranges::count_if(entries_, fits)) * bytes >= enoughBytes;
        const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
            return fits(entry) && (enough || entry.returned->reached());
        });
        if (found == entries_.end()) {
            return lendNew(key, make);
        }
        found->returned->wait();
        // So that the one that was lent longest ago comes first.
        std::rotate(found, found + 1, entries_.end());
        return lend(entries_.back());
    }

    /// Gives the loans that have ended a fence, which follows all the work that used them.
    void markReturned(const std::shared_ptr<const Fence>& fence) {
        for (Entry& entry : entries_) {
            if (entry.awaitsFence()) {
                entry.returned = fence;
            }
        }
    }
    [[nodiscard]] bool awaitsFence(const Key& key) const {
        return std::ranges::any_of(
            entries_, [&](const Entry& entry) { return entry.key == key && entry.awaitsFence(); });
    }

    /// Past this much in flight, the GPU is far behind, and more objects would not help.
    static constexpr std::size_t enoughBytes = std::size_t{64} << 20U;

private:
    struct Entry {
        Key key;
        std::shared_ptr<Object> object;
        std::weak_ptr<const Object> loan{};
        std::uint64_t lastLoan = 0;
        /// The first fence after the loan's end.
        std::shared_ptr<const Fence> returned{};

        [[nodiscard]] bool awaitsFence() const { return !returned && loan.expired(); }
    };

    Loan lend(Entry& entry) {
        Loan loan(entry.object.get(), [keep = entry.object](const Object*) {});
        entry.loan = loan;
        entry.lastLoan = loans_;
        entry.returned.reset();
        return loan;
    }

    template <typename Make> Loan lendNew(const Key& key, Make& make) {
        // Those of its own key only wait for their fences.
        dropIdle([&](const Entry& entry) {
            return entry.key != key && loans_ - entry.lastLoan > loansBeforeStale_;
        });
        auto object = std::make_shared<Object>();
        try {
            *object = make();
        } catch (const OutOfMemory&) {
            dropIdle([](const Entry&) { return true; });
            *object = make();
        }
        return lend(entries_.emplace_back(Entry{key, std::move(object)}));
    }

    template <typename Unwanted> void dropIdle(const Unwanted& unwanted) {
        std::erase_if(entries_, [&](Entry& entry) {
            const bool dropped = entry.loan.expired() && unwanted(entry);
            if (dropped) {
                *entry.object = {};
            }
            return dropped;
        });
    }

    std::uint64_t loansBeforeStale_;
    std::vector<Entry> entries_;
    std::uint64_t loans_ = 0;
};

} // namespace txs::gl
