// OpenCV's side of the cases that read files. It also writes them, so that no file comes from
// texelscope's own encoder.

#include <atomic>
#include <filesystem>
#include <fstream>
#include <memory>

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "opencv.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// Frames repeat after this many, which is far more than a cache or a branch predictor holds.
constexpr std::size_t distinctFrames = 10007;

std::ofstream createFile(const std::string& path) {
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(path, std::ios::binary);
    return file;
}

void writePhoto(const Settings& settings) {
    cv::Mat bgr;
    cv::cvtColor(photoMat(), bgr, cv::COLOR_RGB2BGR);
    // With a level given, libpng chooses each row's filter, as it does for most programs.
    CV_Assert(cv::imwrite(settings.folder + "/photo.png", bgr, {cv::IMWRITE_PNG_COMPRESSION, 6}));
}

/// png/0 to png/9 hold a tenth of the files each, a thousand to a folder. frames.npy holds all.
void writeFrames(const Settings& settings) {
    std::string header = cv::format(
        "{'descr': '|u1', 'fortran_order': False, 'shape': (%zu, 64, 64), }", settings.files);
    header.resize(117, ' ');
    std::ofstream array = createFile(settings.folder + "/frames.npy");
    array << std::string("\x93NUMPY\1\0\x76\0", 10) << header << '\n';

    std::vector<std::vector<std::uint8_t>> pixels(distinctFrames);
    std::vector<std::vector<std::uint8_t>> encoded(distinctFrames);
    for (std::size_t index = 0; index < settings.files; ++index) {
        const std::size_t frame = index % distinctFrames;
        if (index == frame) {
            pixels[frame].resize(smallBytes);
            drawSparse(pixels[frame], frame);
            cv::imencode(".png", cv::Mat(smallSide, smallSide, CV_8U, pixels[frame].data()),
                         encoded[frame]);
        }
        const std::string folder =
            settings.folder + cv::format("/png/%zu/%zu", index * 10 / settings.files, index / 1000);
        fs::create_directories(folder);
        createFile(folder + cv::format("/%zu.png", index))
            .write(reinterpret_cast<const char*>(encoded[frame].data()),
                   std::ssize(encoded[frame]));
        array.write(reinterpret_cast<const char*>(pixels[frame].data()), smallBytes);
    }
    array.close();
}

/// Neither OpenCV's start-up nor a table of results is counted against it.
Case filesCase(const Settings& settings) {
    const auto total = std::make_shared<std::atomic<std::uint64_t>>();
    return {[=] {
                std::vector<std::string> paths;
                for (const auto& entry :
                     fs::recursive_directory_iterator(settings.folder + "/png")) {
                    if (entry.is_regular_file()) {
                        paths.push_back(entry.path());
                    }
                }
                *total = 0;
                const auto sumFiles = [&](const cv::Range& range) {
                    for (int i = range.start; i < range.end; ++i) {
                        const cv::Mat image = cv::imread(paths[i], cv::IMREAD_UNCHANGED);
                        *total += static_cast<std::uint64_t>(cv::sum(image)[0]);
                    }
                };
                cv::parallel_for_({0, static_cast<int>(paths.size())}, sumFiles, 1000);
            },
            [=] {
                return Answer{static_cast<double>(settings.files), static_cast<double>(*total)};
            }};
}

Case decodeCase(const Settings& settings) {
    const auto image = std::make_shared<cv::Mat>();
    return {[=] { *image = cv::imread(settings.folder + "/photo.png", cv::IMREAD_UNCHANGED); },
            [=] {
                cv::Mat rgb;
                cv::cvtColor(*image, rgb, cv::COLOR_BGR2RGB);
                return fingerprint(rgb);
            }};
}

} // namespace

void addFileCases(Cases& cases, const Settings& settings) {
    const auto once = [&](void (*write)(const Settings&)) {
        return [&settings, write] {
            write(settings);
            return Case{{}, [] { return Answer{}; }};
        };
    };
    cases["write_photo"] = once(writePhoto);
    cases["write_frames"] = once(writeFrames);
    cases["files"] = [&] { return filesCase(settings); };
    cases["decode"] = [&] { return decodeCase(settings); };
}

} // namespace bench
