#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "cuda/driver.hpp"
#include "cuda/kernels/jobs.hpp"

namespace txs::cuda {

#define TXS_ENUMERATOR(name, Job, Memory, resident) name,
enum class Kernel : std::uint8_t { TXS_CUDA_KERNELS(TXS_ENUMERATOR) count };
#undef TXS_ENUMERATOR

/// A CUDA context with the kernels loaded. Any thread may use it.
class Context {
public:
    /// The card's primary context, which the CUDA runtime and so most libraries use.
    static std::shared_ptr<const Context> primary(const Driver& driver, int number);
    /// The one that is current on this thread, which must outlive this.
    static std::shared_ptr<const Context> current(const Driver& driver);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    /// Makes the context current, and then puts back the thread's own.
    class Entered {
    public:
        explicit Entered(const Context& context);
        ~Entered();
        Entered(const Entered&) = delete;
        Entered& operator=(const Entered&) = delete;

    private:
        const Driver* pushedOn_ = nullptr;
    };

    /// For destructors. What cannot be released has gone with the context.
    template <typename Release> void release(const Release& body) const noexcept {
        if (driver_.cuCtxPushCurrent_v2(handle_) == CUDA_SUCCESS) {
            body();
            CUcontext popped = nullptr;
            driver_.cuCtxPopCurrent_v2(&popped);
        }
    }

    [[nodiscard]] const Driver& driver() const { return driver_; }
    [[nodiscard]] const Card& card() const { return card_; }
    [[nodiscard]] CUfunction function(Kernel kernel) const {
        return functions_.at(static_cast<std::size_t>(kernel));
    }

    /// A kernel of another unit of PTX, which the driver compiles when it is first asked for.
    [[nodiscard]] CUfunction function(std::string_view unit, const std::string& name) const;
    /// Null until then.
    [[nodiscard]] CUfunction loaded(const std::string& name) const;

    // A kernel that faults ruins the context for its owner too, so these throw Error beforehand.
    void requireDeviceMemory(const void* memory, std::size_t bytes, std::string_view what) const;
    void requireOwnStream(CUstream stream) const;

private:
    struct Modules;

    Context(const Driver& driver, Card card);
    void loadKernels();

    const Driver& driver_;
    Card card_;
    CUcontext handle_ = nullptr;
    bool retained_ = false;
    std::shared_ptr<Modules> modules_;
    std::array<CUfunction, static_cast<std::size_t>(Kernel::count)> functions_{};
};

/// The number of the card whose memory that is. It needs no context. Throws Error if there is none.
int cardHolding(const Driver& driver, const void* memory);

} // namespace txs::cuda
