#include "sink.hpp"
#include "source.hpp"

extern "C" [[gnu::visibility("default")]] const void* texelscopeModule() {
    using namespace txs::io;
    video::LogWatch::takeOverLog();
    static const VideoModule module{[](VideoInput input) -> std::unique_ptr<VideoSource> {
                                        return std::make_unique<video::Source>(std::move(input));
                                    },
                                    video::createSink};
    return &module;
}
