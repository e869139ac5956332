#include "devices.hpp"

#include <cmath>
#include <map>

#include "cpu/device.hpp"
#include "cuda/device.hpp"
#include "cuda/kind.hpp"
#include "device/trip.hpp"
#include "filters/catalogue.hpp"
#include "gl/device.hpp"
#include "gl/plumbing/context.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace txs::test {
namespace {

constexpr int loweredTextureLimit = 128;

/// Released before the process exits, while the driver is still loaded.
class SharedGl : public testing::Environment {
public:
    void requireContext() {
        if (!context_) {
            context_.emplace();
        }
    }
    std::shared_ptr<gl::Device> device(int textureLimit) {
        requireContext();
        std::shared_ptr<gl::Device>& device = devices_[textureLimit];
        if (!device) {
            // One of the two takes a card's code paths, even on a software driver.
            device = std::make_shared<gl::Device>(device::Options{
                .threads = 3, .textureLimit = textureLimit, .tuneForCard = textureLimit != 0});
        }
        return device;
    }
    void TearDown() override {
        devices_.clear();
        context_.reset();
    }

private:
    std::optional<gl::HeadlessContext> context_;
    std::map<int, std::shared_ptr<gl::Device>> devices_;
};

auto* const sharedGl = static_cast<SharedGl*>(testing::AddGlobalTestEnvironment(new SharedGl));

bool hasCudaCard() {
    try {
        const std::vector<device::Listing> cards = cuda::kind().list();
        return !cards.empty() && cards.front().usable;
    } catch (const DeviceError&) {
        return false;
    }
}

std::shared_ptr<device::Device> openCuda(CudaPlace place) {
    const device::Options options{.threads = 3};
    if (place == CudaPlace::Card) {
        // Opening a card takes a good part of a second.
        static const auto context = cuda::Context::primary(cuda::Driver::system(), 0);
        return std::make_shared<cuda::Device>(options, context);
    }
    static const cuda::Driver onHost(buildPath("tests/cuda_on_host/libcuda.so.1"));
    return std::make_shared<cuda::Device>(options, cuda::Context::primary(onHost, 0));
}

} // namespace

std::string TestDevice::name() const {
    if (cuda != CudaPlace::None) {
        return cuda == CudaPlace::Card ? "cuda_card" : "cuda_on_host";
    }
    if (isGl()) {
        return textureLimit == 0 ? "gl_whole" : "gl_tiled";
    }
    return "cpu_" + std::string(toString(*simd));
}

std::vector<Stage> TestDevice::stages() const {
    return isGl() ? std::vector{Stage::Compute, Stage::Fragment} : std::vector{Stage::Compute};
}

std::vector<SumMethod> TestDevice::exactMethods(SampleType type) const {
    if (!isGl()) {
        return {SumMethod::Reduce};
    }
    if (type == SampleType::F32) {
        return {SumMethod::Reduce, SumMethod::Pyramid};
    }
    return {SumMethod::Reduce, SumMethod::Atomic, SumMethod::Pyramid};
}

std::shared_ptr<device::Device> TestDevice::open() const {
    if (cuda != CudaPlace::None) {
        return openCuda(cuda);
    }
    if (isGl()) {
        return sharedGl->device(textureLimit);
    }
    cpu::useSimdTarget(*simd);
    return std::make_shared<cpu::Device>(device::Options{.threads = 3});
}

void Trip::apply(const Recipe& recipe) {
    frame = device::apply(*device, frame, masks, filters::planRecipe(recipe, frame.format()));
}

std::ostream& operator<<(std::ostream& stream, const TestDevice& device) {
    return stream << device.name();
}

std::vector<TestDevice> glDevices() {
    return {{}, {.textureLimit = loweredTextureLimit}};
}

std::vector<TestDevice> allDevices() {
    std::vector<TestDevice> devices;
    for (const cpu::SimdTarget target : cpu::supportedSimdTargets()) {
        devices.push_back({.simd = target});
    }
    for (const TestDevice& device : glDevices()) {
        devices.push_back(device);
    }
    devices.push_back({.cuda = CudaPlace::OnHost});
    if (static const bool found = hasCudaCard(); found) {
        devices.push_back({.cuda = CudaPlace::Card});
    }
    return devices;
}

std::vector<TestDevice> devicesThatCan(const device::Abilities& needed) {
    std::vector<TestDevice> devices = allDevices();
    std::erase_if(devices, [&](const TestDevice& device) {
        const device::Kind kind = device.simd     ? cpu::kind()
                                  : device.isGl() ? gl::kind()
                                                  : cuda::kind();
        return !kind.can.covers(needed);
    });
    return devices;
}

void requireGlContext() {
    sharedGl->requireContext();
}

std::vector<ImageFormat> TestDevice::formats(Size size) const {
    std::vector<ImageFormat> all;
    for (const SampleType type : {SampleType::U8, SampleType::U16, SampleType::F32}) {
        for (const int channels : {1, 2, 3, 4, 6}) {
            if (textureLimit == 0 || (channels + static_cast<int>(type)) % 3 == 0) {
                all.push_back({size.width, size.height, channels, type, channels > 4});
            }
        }
    }
    return all;
}

std::vector<ImageFormat> TestDevice::smallFormats() const {
    constexpr int past = loweredTextureLimit + 1;
    std::vector<ImageFormat> formats;
    for (const Size size : {Size{1, 1}, {1, past}, {past, 1}, {2, 3}, {33, 31}, {past + 2, 7}}) {
        for (const ImageFormat& format : this->formats(size)) {
            formats.push_back(format);
        }
    }
    // Four data channels, of which the last is not alpha.
    formats.push_back({33, 31, 4, SampleType::U16, true});
    return formats;
}

std::vector<ImageFormat> largeFormats() {
    return {{1021, 769, 3, SampleType::U8},
            {1021, 769, 2, SampleType::U16},
            {1021, 769, 1, SampleType::F32}};
}

std::vector<Region> assortedRegions(Size frame) {
    const auto ring = [&](Ring shares) {
        for (Point& point : shares) {
            point = {point.x * frame.width, point.y * frame.height};
        }
        return shares;
    };
    Region holed = Region::polygon(ring({{0.1, 0.1}, {0.9, 0.15}, {0.85, 0.9}, {0.05, 0.8}}));
    holed.parts[0].rings.push_back(ring({{0.3, 0.3}, {0.7, 0.3}, {0.7, 0.7}, {0.3, 0.7}}));
    Region twoParts = Region::polygon(ring({{0, 0}, {0.5, 0.1}, {0.2, 0.6}}), FillRule::Center);
    twoParts.parts.push_back({.rings = {ring({{0.1, 0.1}, {0.6, 0.5}, {0.1, 0.5}})}});

    auto stripes = std::make_shared<SpanMask>();
    for (int y = -2; y < frame.height + 2; y += 3) {
        stripes->spans.push_back({y, -4, 1 + (y + 2) % 5});
        stripes->spans.push_back({y, frame.width / 2 + 7, frame.width + 9});
    }
    return {holed,
            Region::polygon(ring({{0.4, 0.4}, {0.6, 0.4}, {0.5, 0.6}}), FillRule::Coco),
            twoParts,
            Region::polygon(ring({{0.7, -0.5}, {1.5, 1.5}, {0.8, 1.2}, {1.2, 0.1}})),
            Region::polygon(ring({{2, 2}, {3, 2}, {3, 3}})),
            Region{.parts = {{.bitmap = stripes}}},
            Region::polygon({{frame.width - 1.0, frame.height - 1.0}})};
}

Image floatsWithHoles(Size size, int channels, bool infinities) {
    Image image = randomImage({size.width, size.height, channels, SampleType::F32}, 11);
    const std::span<float> samples = image.samples<float>();
    for (std::size_t i = 0; i < samples.size(); i += 401) {
        samples[i] = i % 2 == 0 ? NAN : -NAN;
    }
    for (std::size_t i = 200; infinities && i < samples.size(); i += 601) {
        samples[i] = i % 2 == 0 ? INFINITY : -INFINITY;
    }
    return image;
}

} // namespace txs::test
