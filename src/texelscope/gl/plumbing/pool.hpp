#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "gl/plumbing/errors.hpp"

namespace txs::gl {

/// Lends GL objects and reuses those that come back. A loan may end on any thread, since only the
/// pool deletes, on its own. The objects die with the pool, on loan or not.
template <typename Key, typename Object> class Pool {
public:
    Pool() = default;
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;
    ~Pool() {
        for (Entry& entry : entries_) {
            *entry.object = {};
        }
    }

    template <typename Make> std::shared_ptr<const Object> borrow(const Key& key, Make&& make) {
        ++loans_;
        for (Entry& entry : entries_) {
            if (entry.key == key && entry.loan.expired()) {
                return lend(entry);
            }
        }
        dropIdle(loansBeforeStale);
        auto object = std::make_shared<Object>();
        try {
            *object = make();
        } catch (const OutOfMemory&) {
            dropIdle(0);
            *object = make();
        }
        return lend(entries_.emplace_back(Entry{key, std::move(object), {}, 0}));
    }

private:
    /// More than one frame's worth, so that a steady loop allocates nothing.
    static constexpr std::uint64_t loansBeforeStale = 24;

    struct Entry {
        Key key;
        std::shared_ptr<Object> object;
        std::weak_ptr<const Object> loan;
        std::uint64_t lastLoan;
    };

    std::shared_ptr<const Object> lend(Entry& entry) {
        std::shared_ptr<const Object> loan(entry.object.get(),
                                           [keep = entry.object](const Object*) {});
        entry.loan = loan;
        entry.lastLoan = loans_;
        return loan;
    }

    void dropIdle(std::uint64_t age) {
        std::erase_if(entries_, [&](Entry& entry) {
            const bool idle = entry.loan.expired() && entry.lastLoan + age < loans_;
            if (idle) {
                *entry.object = {};
            }
            return idle;
        });
    }

    std::vector<Entry> entries_;
    std::uint64_t loans_ = 0;
};

} // namespace txs::gl
