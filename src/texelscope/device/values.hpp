#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/image.hpp"
#include "core/reorder.hpp"

// What a device takes and gives. Copies share the original. Any thread may copy or drop one, even
// after its device has gone, but only the device that made it can use it.

namespace txs::device {

/// A device's own form of a value.
struct Storage {
    virtual ~Storage() = default;
};

class Opaque {
public:
    Opaque() = default;
    explicit Opaque(std::shared_ptr<const Storage> storage) : storage_(std::move(storage)) {}

    explicit operator bool() const { return storage_ != nullptr; }
    /// Whether one is a copy of the other.
    bool operator==(const Opaque&) const = default;

    // For devices.
    [[nodiscard]] bool shared() const { return storage_.use_count() > 1; }
    template <typename Own> [[nodiscard]] const Own* find() const {
        return dynamic_cast<const Own*>(storage_.get());
    }
    template <typename Own> [[nodiscard]] const Own& as() const {
        const Own* own = find<Own>();
        return own != nullptr ? *own : throw Error("a value was made by another kind of device");
    }

private:
    std::shared_ptr<const Storage> storage_;
};

/// One frame's pixels, wherever its device keeps them.
class Frame : public Opaque {
public:
    Frame() = default;
    Frame(const ImageFormat& format, std::shared_ptr<const Storage> storage, Reorder order = {})
        : Opaque(std::move(storage)), format_(format), order_(order) {}

    [[nodiscard]] const ImageFormat& format() const { return format_; }
    /// How a library caller's frame differs from RGB, top first. Filters see true colours and masks
    /// count from the top, but fill values and figures follow the stored order of the channels.
    [[nodiscard]] Reorder order() const { return order_; }

private:
    ImageFormat format_;
    Reorder order_;
};

/// One region's pixels on frames of one size.
class Mask : public Opaque {
public:
    using Opaque::Opaque;
};

/// A list of masks, which may come from several calls.
class Masks {
public:
    Masks() = default;
    Masks(Size frame, std::vector<Mask> masks) : list_(std::make_shared<List>()) {
        list_->frame = frame;
        list_->masks = std::move(masks);
    }

    [[nodiscard]] Size frame() const { return list_ ? list_->frame : Size{}; }
    [[nodiscard]] std::span<const Mask> each() const {
        return list_ ? list_->masks : std::span<const Mask>();
    }

    /// For devices: something worked out from the whole list, such as its union, made once.
    template <typename Own, typename Make> const Own& derived(const Make& make) const {
        if (!list_) {
            throw Error("no regions have been rasterized");
        }
        std::call_once(list_->deriving, [&] { list_->derived = Opaque(make()); });
        return list_->derived.as<Own>();
    }

private:
    struct List {
        Size frame;
        std::vector<Mask> masks;
        std::once_flag deriving;
        Opaque derived;
    };
    std::shared_ptr<List> list_;
};

/// A result that a device may still be working on. Its frame may be changed or dropped meanwhile.
/// Ask for it while the device lives.
template <typename Result> class Pending {
public:
    Pending(Result result) : result_(std::move(result)) {}
    Pending(std::function<bool()> isReady, std::function<Result()> collect)
        : ready_(std::move(isReady)), collect_(std::move(collect)) {}

    /// The result was there from the start, so it can be moved out at no cost.
    [[nodiscard]] bool immediate() const { return !collect_; }
    /// Never waits for the device's work.
    [[nodiscard]] bool ready() const { return !ready_ || ready_(); }
    /// Waits until the result is there.
    Result get() const& { return collect_ ? collect_() : result_; }
    Result get() && { return collect_ ? collect_() : std::move(result_); }

    /// The same result, in another form.
    template <typename Convert> [[nodiscard]] auto then(Convert convert) && {
        using Next = Pending<decltype(convert(std::move(result_)))>;
        if (!collect_) {
            return Next(convert(std::move(result_)));
        }
        return Next(std::move(ready_),
                    [convert, collect = std::move(collect_)] { return convert(collect()); });
    }

private:
    Result result_{};
    std::function<bool()> ready_;
    std::function<Result()> collect_;
};

} // namespace txs::device
