// Figures of a model's masks that stay on the card.

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "cuda_card.hpp"

namespace library_test {
namespace {

using testing::HasSubstr;

class CudaMasks : public OnCard {
protected:
    /// Several tiles high, and no whole number of words wide.
    const cv::Size size{333, 410};

    /// Discs, and then an empty mask.
    [[nodiscard]] std::vector<cv::Mat> discs(int count, int seed) const {
        cv::RNG random(seed);
        std::vector<cv::Mat> masks;
        for (int index = 0; index <= count; ++index) {
            cv::Mat& mask = masks.emplace_back(cv::Mat::zeros(size, CV_8U));
            const cv::Point center(random.uniform(0, size.width), random.uniform(0, size.height));
            cv::circle(mask, center, random.uniform(40, 260), index < count ? 200 : 0, cv::FILLED);
        }
        return masks;
    }

    ts::CudaView putAll(const std::vector<cv::Mat>& masks) {
        cv::Mat all;
        cv::vconcat(masks, all);
        ts::MutableCudaView view = put(all, ts::Channels::Grey);
        view.format.height = masks.front().rows;
        view.frames = masks.size();
        return view;
    }

    template <typename Record> Record* room(int count) {
        return reinterpret_cast<Record*>(put(cv::Mat(count, sizeof(Record), CV_8U, 99)));
    }
};

TEST_F(CudaMasks, HaveOpenCvsAreasAndBoxes) {
    const std::vector<cv::Mat> masks = discs(4, 1);
    auto* results = room<ts::Extent>(5);
    cuda().extents(putAll(masks), results, 5);
    const cv::Mat found = fetch(results, {sizeof(ts::Extent), 5}, CV_8U);
    for (int index = 0; index < 5; ++index) {
        const ts::Extent& extent = *found.ptr<ts::Extent>(index);
        EXPECT_EQ(extent.area, cv::countNonZero(masks[index]));
        EXPECT_EQ(cv::Rect(extent.x, extent.y, extent.width, extent.height),
                  cv::boundingRect(masks[index]));
    }
}

TEST_F(CudaMasks, OfLogitsOverlapAsTheirEnlargementsDo) {
    const std::vector<cv::Mat> truth = discs(3, 2);
    std::vector<cv::Mat> logits;
    for (const cv::Mat& mask : discs(2, 3)) {
        cv::Mat small;
        cv::resize(mask, small, {111, 82}, 0, 0, cv::INTER_NEAREST);
        // No blend of thirds and fifths of these is near the level.
        small.convertTo(logits.emplace_back(), CV_32F, 1 / 200.0, -0.5);
    }
    auto* results = room<double>(12);
    cuda().iou(putAll(logits), putAll(truth), results, 12);
    const cv::Mat found = fetch(results, {4, 3}, CV_64F);
    for (int pair = 0; pair < 12; ++pair) {
        cv::Mat large;
        cv::resize(logits[pair / 4], large, size, 0, 0, cv::INTER_LINEAR);
        const cv::Mat ours = large > 0;
        const cv::Mat theirs = truth[pair % 4] > 0;
        EXPECT_EQ(found.at<double>(pair), 1.0 * cv::countNonZero(ours & theirs) /
                                              std::max(cv::countNonZero(ours | theirs), 1))
            << pair;
    }
    EXPECT_GT(cv::countNonZero(found), 2);
}

TEST_F(CudaMasks, BecomeTheRegionsThatTheCpuFinds) {
    const std::vector<cv::Mat> masks = discs(2, 4);
    const ts::RegionSet found = cuda().regionsFromMasks(putAll(masks));
    for (std::size_t index = 0; index < masks.size(); ++index) {
        EXPECT_EQ(
            ts::encodeRle(found).at(index),
            ts::encodeRle(ts::Cpu().regionsFromMasks(viewOf(masks[index], ts::Channels::Grey)))
                .at(0));
    }
}

TEST_F(CudaMasks, AreRefusedWithNoRoomOrOnTheHost) {
    const std::vector<cv::Mat> masks = discs(1, 5);
    const ts::CudaView view = putAll(masks);
    EXPECT_THAT([&] { cuda().iou(view, view, room<double>(3), 3); },
                testing::ThrowsMessage<ts::Error>(HasSubstr("4 results, and room for 3")));
    EXPECT_THAT(
        [&] { cuda().extents(viewOf(masks[0], ts::Channels::Grey), room<ts::Extent>(1), 1); },
        testing::ThrowsMessage<ts::Error>(HasSubstr("must be on the card")));
}

} // namespace
} // namespace library_test
