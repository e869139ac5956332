// Filters on frames that are on a card: batches, layouts, and results over their own source.

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "cuda_card.hpp"

namespace library_test {
namespace {

class CudaFilters : public OnCard {
protected:
    static constexpr int frames = 3;

    /// The frames lie under each other.
    static cv::Mat batchOf(cv::Size size, int type) {
        cv::Mat all(frames * size.height, size.width, type);
        cv::RNG(7).fill(all, cv::RNG::UNIFORM, 0, CV_MAT_DEPTH(type) == CV_16U ? 65536 : 256);
        return all;
    }

    ts::MutableCudaView putBatch(const cv::Mat& all, ts::Channels channels) {
        ts::MutableCudaView view = put(all, channels);
        view.format.height /= frames;
        view.frames = frames;
        return view;
    }

    static cv::Mat frameOf(const cv::Mat& all, int frame) {
        return all.rowRange(frame * all.rows / frames, (frame + 1) * all.rows / frames).clone();
    }
};

// Widths that are whole vectors take other loads and stores than those that are not.
TEST_F(CudaFilters, WriteBgrFramesAsPlanesOfFloats) {
    for (const cv::Size size : {cv::Size(48, 9), cv::Size(37, 5)}) {
        for (const bool flipped : {false, true}) {
            const cv::Mat all = batchOf(size, CV_8UC3);
            const cv::Mat blank(frames * 3 * size.height, size.width, CV_32F, cv::Scalar(9));
            const ts::MutableCudaView planes{
                {size.width, size.height, ts::Channels::Rgb, ts::SampleType::F32},
                put(blank),
                0,
                ts::Layout::Planar,
                frames};
            ts::FilterChain chain{"invert", "normalize:mean=0.25/0.5/0.75,std=0.5"};
            if (flipped) {
                chain.insert(chain.begin(), "flip:axis=x");
            }
            cuda().filter(putBatch(all, ts::Channels::Bgr), chain, planes);
            const cv::Mat found = fetch(planes.data, blank.size(), CV_32F);
            for (int plane = 0; plane < 3 * frames; ++plane) {
                cv::Mat expected;
                cv::extractChannel(~frameOf(all, plane / 3), expected, 2 - plane % 3);
                expected.convertTo(expected, CV_32F, 2 / 255.0, -0.5 * (1 + plane % 3));
                if (flipped) {
                    cv::flip(expected, expected, 1);
                }
                EXPECT_LT(
                    largestDifference(
                        found.rowRange(plane * size.height, (plane + 1) * size.height), expected),
                    1e-6)
                    << size << plane;
            }
        }
    }
}

TEST_F(CudaFilters, TakeWholeVectorsOfEveryTypeAndChannelCount) {
    using enum ts::Channels;
    for (const int depth : {CV_8U, CV_16U, CV_32F}) {
        for (const auto& [channels, count] :
             {std::pair{Grey, 1}, {GreyAlpha, 2}, {Rgb, 3}, {Bgra, 4}}) {
            const cv::Mat all = batchOf({40, 70}, CV_MAKETYPE(depth, count));
            const ts::MutableCudaView view = putBatch(all, channels);
            cuda().filter(view, {"scale:factor=0.25", "add:with=input"}, view);
            cv::Mat quarter;
            all.convertTo(quarter, depth, 0.25);
            cv::Mat expected = all + quarter;
            if (count % 2 == 0) {
                cv::mixChannels(all, expected, {count - 1, count - 1});
            }
            EXPECT_EQ(largestDifference(fetch(view, all.type()), expected), 0) << depth << count;
        }
    }
}

TEST_F(CudaFilters, WriteAWindowsResultOverItsSource) {
    const cv::Mat all = batchOf({70, 21}, CV_16U);
    const ts::MutableCudaView view = putBatch(all, ts::Channels::Grey);
    cuda().filter(view, {"median", "invert"}, view);
    const cv::Mat found = fetch(view, CV_16U);
    for (int frame = 0; frame < frames; ++frame) {
        cv::Mat wider;
        cv::copyMakeBorder(frameOf(all, frame), wider, 1, 1, 1, 1, cv::BORDER_REFLECT_101);
        cv::medianBlur(wider, wider, 3);
        EXPECT_EQ(largestDifference(frameOf(found, frame), ~wider(cv::Rect(1, 1, 70, 21))), 0);
    }
}

TEST_F(CudaFilters, ReadTheFrameBeforeAsItWas) {
    const cv::Mat all = batchOf({64, 40}, CV_8U);
    const ts::MutableCudaView view = putBatch(all, ts::Channels::Grey);
    cuda().filter(view, {"invert", "difference:with=previous"}, view);
    const cv::Mat found = fetch(view, CV_8U);
    for (int frame = 0; frame < frames; ++frame) {
        cv::Mat expected;
        cv::absdiff(frameOf(all, frame), frameOf(all, std::max(frame - 1, 0)), expected);
        EXPECT_EQ(largestDifference(frameOf(found, frame), expected), 0) << frame;
    }
}

} // namespace
} // namespace library_test
