#pragma once

#include "core/survey.hpp"
#include "device/device.hpp"
#include "engine/picture/picture.hpp"
#include "measures/findings.hpp"

namespace txs::engine {

/// Of a picture that has `windows`. The host outlives it.
class TiledSurvey final : public Survey {
public:
    TiledSurvey(Picture picture, device::Device& host)
        : picture_(std::move(picture)), host_(host) {}

    [[nodiscard]] Statistics sums() const override;
    [[nodiscard]] Tallies percentiles(std::span<const double> percents) const override;
    void forEachPart(const TakePart& take) const override;

private:
    [[nodiscard]] measures::Findings find(const std::vector<std::string>& columns) const;

    Picture picture_;
    device::Device& host_;
};

} // namespace txs::engine
