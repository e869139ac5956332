#include "cpu/projection.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/huge_pages.hpp"
#include "cpu/row_kernels.hpp"

namespace txs::cpu {
namespace {

using device::ProjectionKind;

/// A band's totals stay in the cache while each frame is added to them.
constexpr std::size_t projectionBandBytes = std::size_t{16} << 10;

template <typename Total>
void startTotals(std::vector<Total>& totals, std::size_t count, Total value = {}) {
    totals.reserve(count);
    preferHugePages(totals.data(), count * sizeof(Total));
    totals.assign(count, value);
}

template <typename Sample> class TypedProjection final : public device::Projection {
public:
    TypedProjection(const device::ProjectionQuery& query, ThreadPool& pool, Timeline* timeline)
        : query_(query), pool_(pool), timeline_(timeline),
          samples_(query.format.bytes() / sizeof(Sample)) {
        if (extreme()) {
            startTotals(extremes_, samples_, beaten());
            return;
        }
        startTotals(sums_, samples_);
        startTotals(spreads_, query.kind == ProjectionKind::Deviation ? samples_ : 0);
        startTotals(lacking_, floats ? samples_ : 0);
    }

    void add(std::span<const Layer> layers) override {
        if (frames_ + layers.size() > std::numeric_limits<std::uint32_t>::max()) {
            throw Error("a projection takes under 2^32 frames; project them in parts");
        }
        const ImageFormat& format = query_.format;
        const CpuStage stage(timeline_, StageKind::Reduce, layers.size() * format.bytes(),
                             "projection");
        std::vector<Image> gaps;
        for (const Layer& layer : layers) {
            gaps.push_back(gapsOf(layer));
        }
        const auto height = static_cast<std::size_t>(format.height);
        const std::size_t length = samples_ / height;
        const std::size_t rows = std::max<std::size_t>(projectionBandBytes / format.rowBytes(), 1);
        pool_.forEach(divideRoundingUp(height, rows), [&](std::size_t band) {
            const std::size_t end = std::min(height, (band + 1) * rows);
            for (std::size_t layer = 0; layer < layers.size(); ++layer) {
                const ImageView pixels = layers[layer].pixels;
                const std::size_t atOnce = pixels.contiguous() ? end - band * rows : 1;
                for (std::size_t y = band * rows; y < end; y += atOnce) {
                    const Sample* run = pixels.row<Sample>(static_cast<int>(y));
                    if (gaps[layer].empty()) {
                        addRun(run, y * length, atOnce * length, frames_ + layer);
                    } else {
                        addAround(gaps[layer].samples<std::uint8_t>().data(), run, y * length,
                                  atOnce * length, frames_ + layer);
                    }
                }
            }
        });
        frames_ += layers.size();
    }

    [[nodiscard]] Image result() const override {
        Image image(query_.resultFormat());
        if (extreme() && image.format() == query_.format) {
            std::ranges::copy(extremes_, image.samples<Sample>().begin());
            return image;
        }
        const auto fill = [&]<typename Figure>(std::span<Figure> figures) {
            for (std::size_t at = 0; at < samples_; ++at) {
                figures[at] = static_cast<Figure>(figureAt(at));
            }
        };
        image.format().type == SampleType::F32 ? fill(image.samples<float>())
                                               : fill(image.samples<double>());
        return image;
    }

private:
    static constexpr bool floats = !std::is_integral_v<Sample>;
    using Real = std::conditional_t<sizeof(Sample) == 8, double, float>;
    /// Their squares add up exactly in 64 bits.
    static constexpr bool narrow = !floats && sizeof(Sample) <= 2;
    using Sum =
        std::conditional_t<narrow, std::int64_t,
                           std::conditional_t<floats || sizeof(Sample) == 4, double, __int128_t>>;
    /// The sum of squares or, since that would cancel when the mean is large, of squared distances
    /// from the mean.
    using Spread = std::conditional_t<narrow, std::uint64_t, double>;

    [[nodiscard]] bool extreme() const {
        return query_.kind == ProjectionKind::Maximum || query_.kind == ProjectionKind::Minimum;
    }

    /// Every sample takes its place as an extreme.
    [[nodiscard]] Sample beaten() const {
        if constexpr (floats) {
            return static_cast<Sample>(NAN);
        } else {
            using Limits = std::numeric_limits<Sample>;
            return query_.kind == ProjectionKind::Maximum ? Limits::min() : Limits::max();
        }
    }

    /// 1 for each missing sample. Empty if there is none.
    Image gapsOf(const Layer& layer) {
        query_.gaps = query_.gaps || layer.missing != nullptr;
        if (layer.missing == nullptr || layer.missing->empty()) {
            return {};
        }
        lacking_.resize(samples_);
        Image gaps = Image::zeros(query_.format.retyped(SampleType::U8));
        layer.missing->paint(gaps.view(), 1.0);
        return gaps;
    }

    void addAround(const std::uint8_t* gaps, const Sample* run, std::size_t at, std::size_t length,
                   std::uint64_t frames) {
        const std::uint8_t* first = gaps + at;
        for (std::size_t i = 0; i < length;) {
            const auto end =
                static_cast<std::size_t>(std::find(first + i, first + length, 1) - first);
            addRun(run + i, at + i, end - i, frames);
            for (i = end; i < length && first[i] != 0; ++i) {
                ++lacking_[at + i];
            }
        }
    }

    /// `frames` came before this one.
    void addRun(const Sample* run, std::size_t at, std::size_t length, std::uint64_t frames) {
        if (extreme()) {
            addExtremes(run, extremes_.data() + at, length);
            return;
        }
        if (!spreads_.empty()) {
            addSpread(run, at, length, frames);
        }
        Sum* __restrict sums = sums_.data() + at;
        if constexpr (floats) {
            std::uint32_t* __restrict lacking = lacking_.data() + at;
            for (std::size_t i = 0; i < length; ++i) {
                const Real value = run[i];
                sums[i] += std::isnan(value) ? Real{} : value;
                lacking[i] += std::isnan(value) ? 1U : 0U;
            }
        } else {
            for (std::size_t i = 0; i < length; ++i) {
                sums[i] += run[i];
            }
        }
    }

    void addExtremes(const Sample* run, Sample* __restrict kept, std::size_t length) const {
        const bool greatest = query_.kind == ProjectionKind::Maximum;
        if (isKernelType(query_.format.type)) {
            keepExtremes(query_.format.type, kept, run, length, greatest);
            return;
        }
        const auto keep = [&](auto beats) {
            for (std::size_t i = 0; i < length; ++i) {
                if constexpr (floats) {
                    const Real old = kept[i];
                    kept[i] = beats(Real{run[i]}, old) || std::isnan(old) ? run[i] : kept[i];
                } else {
                    kept[i] = beats(run[i], kept[i]) ? run[i] : kept[i];
                }
            }
        };
        greatest ? keep(std::greater()) : keep(std::less());
    }

    void addSpread(const Sample* run, std::size_t at, std::size_t length, std::uint64_t frames) {
        Spread* __restrict spreads = spreads_.data() + at;
        if constexpr (narrow) {
            for (std::size_t i = 0; i < length; ++i) {
                // The product wraps to the right square for a negative sample too.
                const auto value = static_cast<std::uint32_t>(std::int32_t{run[i]});
                spreads[i] += static_cast<std::uint32_t>(value * value);
            }
        } else {
            const Sum* __restrict sums = sums_.data() + at;
            const std::uint32_t* lacking = lacking_.empty() ? nullptr : lacking_.data() + at;
            for (std::size_t i = 0; i < length; ++i) {
                // Welford's step.
                const auto before = static_cast<std::int64_t>(frames) - (lacking ? lacking[i] : 0);
                const auto value = static_cast<Sum>(run[i]);
                const auto gap = static_cast<double>(value * static_cast<Sum>(before) - sums[i]);
                const auto count = static_cast<double>(before);
                const double step = gap * gap / (count * (count + 1));
                spreads[i] += std::isnan(step) ? 0 : step;
            }
        }
    }

    [[nodiscard]] double figureAt(std::size_t at) const {
        const std::uint64_t count = frames_ - (lacking_.empty() ? 0 : lacking_[at]);
        if (count == 0) {
            return NAN;
        }
        if (extreme()) {
            return static_cast<double>(extremes_[at]);
        }
        const auto sum = static_cast<double>(sums_[at]);
        const auto all = static_cast<double>(count);
        if (query_.kind != ProjectionKind::Deviation) {
            return query_.kind == ProjectionKind::Mean ? sum / all : sum;
        }
        auto spread = static_cast<double>(spreads_[at]);
        if constexpr (narrow) {
            const __int128_t whole = sums_[at];
            spread = static_cast<double>(__int128_t{spreads_[at]} * count - whole * whole) / all;
        }
        return all > query_.ddof && std::isfinite(sum) ? std::sqrt(spread / (all - query_.ddof))
                                                       : NAN;
    }

    device::ProjectionQuery query_;
    ThreadPool& pool_;
    Timeline* timeline_;
    std::size_t samples_;
    std::uint64_t frames_ = 0;
    std::vector<Sample> extremes_;
    std::vector<Sum> sums_;
    std::vector<Spread> spreads_;
    /// How many frames had no value there. Empty while none can have lacked one.
    std::vector<std::uint32_t> lacking_;
};

} // namespace

std::unique_ptr<device::Projection> makeProjection(const device::ProjectionQuery& query,
                                                   ThreadPool& pool, Timeline* timeline) {
    return withAnySampleType(
        query.format.type, [&]<typename Sample>(Sample) -> std::unique_ptr<device::Projection> {
            return std::make_unique<TypedProjection<Sample>>(query, pool, timeline);
        });
}

} // namespace txs::cpu
