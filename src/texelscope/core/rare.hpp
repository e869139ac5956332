#pragma once

#include <memory>
#include <utility>

namespace txs {

/// A value that nearly always is the default one, and then takes only a pointer's room.
template <typename Value> class Rare {
public:
    Rare() = default;
    Rare(Value value) : value_(std::make_unique<Value>(std::move(value))) {}
    Rare(const Rare& other) : value_(other.value_ ? std::make_unique<Value>(*other) : nullptr) {}
    Rare(Rare&&) noexcept = default;
    Rare& operator=(const Rare& other) {
        value_ = Rare(other).value_;
        return *this;
    }
    Rare& operator=(Rare&&) noexcept = default;
    ~Rare() = default;

    const Value& operator*() const { return value_ ? *value_ : usual; }
    const Value* operator->() const { return &**this; }
    Value& edit() {
        if (!value_) {
            value_ = std::make_unique<Value>();
        }
        return *value_;
    }
    bool operator==(const Rare& other) const { return value_ == other.value_ || **this == *other; }

private:
    static inline const Value usual{};

    std::unique_ptr<Value> value_;
};

} // namespace txs
